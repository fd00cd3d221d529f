#pragma once

/// \file
/// rackfit for a scheduler that is written in C: placement of whole nodes, and defragmentation.
///
/// A node is named by its index in the list that `rackfit_create` was given. No call keeps a
/// pointer to its arguments, or lets an exception out. One that does not return `RACKFIT_OK` has
/// changed nothing, and says why in `error` unless that is null. Any number of threads may call
/// `rackfit_place` on a cluster at once; any other call needs the cluster to itself.

// NOLINTBEGIN(modernize-*, performance-enum-size): this is C.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/// How a call ended.
enum rackfit_status {
    RACKFIT_OK,          ///< It has done what it says.
    RACKFIT_BLOCKED,     ///< Proved not to fit now.
    RACKFIT_IMPOSSIBLE,  ///< It would not fit with every node free and healthy.
    RACKFIT_UNKNOWN,     ///< The budget of work ran out.
    RACKFIT_INVALID,     ///< An argument is malformed, or null.
    RACKFIT_CONFLICT,    ///< The cluster is no longer as the placement or the plan needs it.
    RACKFIT_NO_MEMORY,   ///< Memory ran out. The call may be tried again.
};

/// Why a call failed, for a person to read.
struct rackfit_error {
    char message[256];  ///< It ends with a zero, and is cut short if need be.
};

/// What a job needs, and on what terms it may be moved. Zero the members that you do not use.
struct rackfit_job {
    uint64_t id;              ///< Any number of the host's that no running job has.
    uint32_t nodes;           ///< At least 1, and a multiple of `slice`.
    uint32_t slice;           ///< Each run of this many ranks shares a rack: at least 1.
    bool spread;              ///< At most one slice in a rack.
    const char* within;       ///< A level, in one domain of which the whole job lies; or null.
    const char* const* tags;  ///< Those that each of its nodes must have.
    size_t tag_count;         ///< `tags` may be null if this is 0.
    bool movable;             ///< It resumes from a checkpoint, so a plan may move it.
    int64_t cost;             ///< What moving it costs, from 0 to 2^40.
};

/// \name A cluster
/// @{

/// A topology, and the jobs on it.
struct rackfit_cluster;

/// `levels` runs from the widest to the nodes, and the last but one is the rack. `paths` has a
/// label for each level of the first node, then of the second, and so on; a null one is an unknown
/// domain.
enum rackfit_status rackfit_create(const char* const* levels, size_t level_count,
                                   const char* const* paths, size_t node_count,
                                   struct rackfit_cluster** created, struct rackfit_error* error);

/// It destroys the cluster's plans too, and ignores null.
void rackfit_destroy(struct rackfit_cluster* cluster);

/// A node that has failed, or is drained, takes no new job. The job that it has keeps it.
enum rackfit_status rackfit_set_down(struct rackfit_cluster* cluster, uint32_t node, bool down,
                                     struct rackfit_error* error);

/// A tag is any text, such as the name of a partition.
enum rackfit_status rackfit_set_tag(struct rackfit_cluster* cluster, uint32_t node, const char* tag,
                                    bool present, struct rackfit_error* error);

/// @}
/// \name Jobs
/// `nodes` is an array of `job->nodes` indexes, in the order of the ranks.
/// @{

/// Finds nodes for the job whenever there are any, on the fewest blocks and racks.
enum rackfit_status rackfit_place(const struct rackfit_cluster* cluster,
                                  const struct rackfit_job* job, uint32_t* nodes,
                                  struct rackfit_error* error);

/// Starts the job. It is a conflict if one of the nodes is no longer free.
enum rackfit_status rackfit_commit(struct rackfit_cluster* cluster, const struct rackfit_job* job,
                                   const uint32_t* nodes, struct rackfit_error* error);

/// Records a job that runs already, as after a restart, even on nodes that break its rules.
enum rackfit_status rackfit_adopt(struct rackfit_cluster* cluster, const struct rackfit_job* job,
                                  const uint32_t* nodes, struct rackfit_error* error);

/// Ends the job, if there is one.
enum rackfit_status rackfit_release(struct rackfit_cluster* cluster, uint64_t job,
                                    struct rackfit_error* error);

/// @}
/// \name Making room
/// A plan lasts until `rackfit_finish` or `rackfit_abandon` succeeds.
/// @{

/// A plan that is being carried out.
struct rackfit_plan;

/// What the host does in a step.
enum rackfit_step_kind {
    RACKFIT_MOVE,    ///< Start the job on `nodes`, and then end it on those that it leaves.
    RACKFIT_STOP,    ///< End it for now, since others need its nodes first. There are no `nodes`.
    RACKFIT_RESUME,  ///< Start a job that was stopped, on `nodes`.
};

/// One thing for the host to do, and then to report.
struct rackfit_step {
    enum rackfit_step_kind kind;  ///< What to do.
    uint64_t job;                 ///< To whom.
    const uint32_t* nodes;        ///< Where it is to run, in the order of the ranks.
    size_t node_count;            ///< 0 for a stop.
};

/// How the host fared with a step.
enum rackfit_outcome {
    RACKFIT_DONE,      ///< The job is on its new nodes, or has stopped.
    RACKFIT_FAILED,    ///< The job's new nodes are not tried again.
    RACKFIT_DECLINED,  ///< The job is not disturbed again.
};

/// Finds the cheapest way to fit the job by moving at most `max_moves` others, and keeps every
/// other job off the nodes that this needs.
enum rackfit_status rackfit_take_plan(struct rackfit_cluster* cluster,
                                      const struct rackfit_job* job, uint32_t max_moves,
                                      struct rackfit_plan** taken, struct rackfit_error* error);

/// The steps that may start now, or none at the end. They last until the next such call, or the end
/// of the plan. On a conflict, report the steps that are under way, and then replan.
enum rackfit_status rackfit_next_steps(struct rackfit_plan* plan, const struct rackfit_step** steps,
                                       size_t* count, struct rackfit_error* error);

/// Records how a step went. After any outcome but done, the next steps are a conflict: replan.
enum rackfit_status rackfit_report(struct rackfit_plan* plan, const struct rackfit_step* step,
                                   enum rackfit_outcome outcome, struct rackfit_error* error);

/// Plans the rest again, for the same racks. The moves so far count against `max_moves`.
enum rackfit_status rackfit_replan(struct rackfit_plan* plan, struct rackfit_error* error);

/// Once no steps are left, starts the job that the plan was for, and gives its `nodes`.
enum rackfit_status rackfit_finish(struct rackfit_plan* plan, uint32_t* nodes,
                                   struct rackfit_error* error);

/// Gives the plan up. The jobs that are stopped are released, for the host to queue again.
enum rackfit_status rackfit_abandon(struct rackfit_plan* plan, struct rackfit_error* error);

/// @}

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size)
