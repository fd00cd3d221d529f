// A scheduler in C: it records the jobs that run, finds a large one blocked, and makes room for it.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "rackfit.h"

enum { level_count = 2, node_count = 8 };

static const char* const levels[level_count] = {"rack", "node"};
static const char* const paths[node_count * level_count] = {
    "a", "a1", "b", "b1", "a", "a2", "b", "b2", "a", "a3", "b", "b3", "a", "a4", "b", "b4"};

static void print_nodes(const uint32_t* nodes, size_t count) {
    for (size_t rank = 0; rank < count; ++rank) printf(" %s", paths[nodes[rank] * level_count + 1]);
    printf("\n");
}

static enum rackfit_status carry_out(struct rackfit_plan* plan, struct rackfit_error* error) {
    for (;;) {
        const struct rackfit_step* steps = NULL;
        size_t count = 0;
        enum rackfit_status status = rackfit_next_steps(plan, &steps, &count, error);
        if (status == RACKFIT_OK && count == 0) return status;
        if (status == RACKFIT_CONFLICT) status = rackfit_replan(plan, error);
        for (size_t at = 0; at < count && status == RACKFIT_OK; ++at) {
            // A real scheduler checkpoints the job here, and starts it again.
            printf("%s job %" PRIu64 ":", steps[at].kind == RACKFIT_STOP ? "stop" : "restart",
                   steps[at].job);
            print_nodes(steps[at].nodes, steps[at].node_count);
            status = rackfit_report(plan, &steps[at], RACKFIT_DONE, error);
        }
        if (status != RACKFIT_OK) return status;
    }
}

static enum rackfit_status start(struct rackfit_cluster* cluster, const struct rackfit_job* job,
                                 uint32_t* nodes, struct rackfit_error* error) {
    enum rackfit_status status = rackfit_place(cluster, job, nodes, error);
    if (status == RACKFIT_OK) return rackfit_commit(cluster, job, nodes, error);
    if (status != RACKFIT_BLOCKED) return status;
    printf("job %" PRIu64 " is blocked: %s\n", job->id, error->message);

    struct rackfit_plan* plan = NULL;
    status = rackfit_take_plan(cluster, job, /*max_moves=*/4, &plan, error);
    if (status != RACKFIT_OK) return status;
    status = carry_out(plan, error);
    if (status == RACKFIT_OK) status = rackfit_finish(plan, nodes, error);
    if (status != RACKFIT_OK) rackfit_abandon(plan, NULL);
    return status;
}

int main(void) {
    const struct rackfit_job eval = {.id = 1, .nodes = 2, .slice = 2, .movable = true, .cost = 2};
    const struct rackfit_job database = {.id = 2, .nodes = 2, .slice = 1};
    const struct rackfit_job train = {.id = 3, .nodes = 4, .slice = 4};
    struct rackfit_cluster* cluster = NULL;
    struct rackfit_error error;
    uint32_t nodes[4];

    const bool has_started =
        rackfit_create(levels, level_count, paths, node_count, &cluster, &error) == RACKFIT_OK &&
        rackfit_adopt(cluster, &eval, (uint32_t[]){0, 2}, &error) == RACKFIT_OK &&
        rackfit_adopt(cluster, &database, (uint32_t[]){1, 3}, &error) == RACKFIT_OK &&
        start(cluster, &train, nodes, &error) == RACKFIT_OK;
    rackfit_destroy(cluster);
    if (!has_started) {
        (void)fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    printf("start job %" PRIu64 ":", train.id);
    print_nodes(nodes, train.nodes);
    return EXIT_SUCCESS;
}
