#pragma once

/// \file
/// rackfit for a scheduler that is written in C: placement and defragmentation.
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

/// A list of texts. `names` may be null if `count` is 0.
struct rackfit_names {
    const char* const* names;  ///< None is null.
    size_t count;              ///< How many there are.
};

/// A name with a number, as a rule of `rackfit_job` has them.
struct rackfit_amount {
    const char*
        name;        ///< A level; a grouping, whose members are the tags "grouping=member"; a tag.
    int32_t number;  ///< What the rule says of it.
};

/// A list of those. `amounts` may be null if `count` is 0.
struct rackfit_amounts {
    const struct rackfit_amount* amounts;  ///< In any order.
    size_t count;                          ///< How many there are.
};

/// What a node has, or what a rank takes of one.
struct rackfit_resources {
    uint32_t gpus;   ///< Whole ones. The host chooses which.
    int64_t cpu;     ///< In any unit that the host keeps to.
    int64_t memory;  ///< Likewise.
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

    struct rackfit_names any_of;     ///< Tags, of which each of its nodes must have one.
    struct rackfit_names none_of;    ///< Tags that none may have.
    struct rackfit_names tolerates;  ///< The tag "taint=KEY" bars every job that lacks KEY here.
    const uint32_t* avoid;           ///< Nodes that it may not have.
    size_t avoid_count;              ///< `avoid` may be null if this is 0.
    struct rackfit_amounts at_most;  ///< The most domains of each level that it may touch.
    struct rackfit_amounts
        nodes_per;                  ///< The most of its nodes in a domain, or a grouping's member.
    struct rackfit_amounts prefer;  ///< Points for tags, which decide among the least spans.
    bool balanced;                  ///< Its racks differ by at most one slice.
    const char* owner;              ///< It may use the holds of this owner; or null.
    int64_t duration;               ///< Expected seconds, or 0 if unknown.
    int64_t start;                  ///< For `rackfit_adopt`: when it started, or 0 if unknown.

    /// What each rank takes of a node, or all zero for whole nodes. `nodes` and `slice` then count
    /// ranks.
    struct rackfit_resources portion;
    uint32_t ranks_per_node;  ///< With a portion: the most on one node, or 0 for any number.
};

/// The release of the library, such as "2.0.0".
const char* rackfit_version(void);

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

/// A cordoned node is sound, but takes no new job.
enum rackfit_status rackfit_set_cordoned(struct rackfit_cluster* cluster, uint32_t node,
                                         bool cordoned, struct rackfit_error* error);

/// Says what a node has to share. It is a conflict while jobs share it.
enum rackfit_status rackfit_set_capacity(struct rackfit_cluster* cluster, uint32_t node,
                                         const struct rackfit_resources* has,
                                         struct rackfit_error* error);

/// The host's time in seconds, by which later calls judge holds and durations.
enum rackfit_status rackfit_set_time(struct rackfit_cluster* cluster, int64_t now,
                                     struct rackfit_error* error);

/// A reservation. Only its owner's jobs, and those that end before it begins, may use its nodes.
struct rackfit_hold {
    const char* name;       ///< One that no other hold has, and that does not start with "plan ".
    const uint32_t* nodes;  ///< They may be busy.
    size_t node_count;      ///< How many there are.
    int64_t from;           ///< In seconds; 0 for at once.
    int64_t until;          ///< 0 for ever.
    const char* owner;      ///< Or null.
};

/// It is a conflict if another hold has one of the nodes at the same time.
enum rackfit_status rackfit_add_hold(struct rackfit_cluster* cluster,
                                     const struct rackfit_hold* hold, struct rackfit_error* error);

/// Ends the hold, if there is one.
enum rackfit_status rackfit_release_hold(struct rackfit_cluster* cluster, const char* name,
                                         struct rackfit_error* error);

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
