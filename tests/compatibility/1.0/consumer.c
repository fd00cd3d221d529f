// A host in C that was written against rackfit 1.0.0, and must work with every later release. It
// calls every function, and pins the layouts and numbers that a compiled host relies on.

#include <rackfit.h>
#include <stdio.h>
#include <stdlib.h>

static void expect(bool holds, int line) {
    if (holds) return;
    (void)fprintf(stderr, "consumer.c:%d: this held in 1.0.0\n", line);
    abort();
}

#define EXPECT(condition) expect(condition, __LINE__)
#define SUCCEEDS(call) EXPECT((call) == RACKFIT_OK)

struct job_of_1_0 {
    uint64_t id;
    uint32_t nodes, slice;
    bool spread;
    const void *within, *tags;
    size_t tag_count;
    bool movable;
    int64_t cost;
};

struct step_of_1_0 {
    int kind;
    uint64_t job;
    const void* nodes;
    size_t node_count;
};

_Static_assert(offsetof(struct rackfit_job, any_of) == sizeof(struct job_of_1_0) &&
                   sizeof(struct rackfit_step) == sizeof(struct step_of_1_0) &&
                   sizeof(struct rackfit_error) == 256,
               "a structure has changed its size");
_Static_assert(RACKFIT_OK == 0 && RACKFIT_BLOCKED == 1 && RACKFIT_IMPOSSIBLE == 2 &&
                   RACKFIT_UNKNOWN == 3 && RACKFIT_INVALID == 4 && RACKFIT_CONFLICT == 5 &&
                   RACKFIT_NO_MEMORY == 6 && RACKFIT_MOVE == 0 && RACKFIT_STOP == 1 &&
                   RACKFIT_RESUME == 2 && RACKFIT_DONE == 0 && RACKFIT_FAILED == 1 &&
                   RACKFIT_DECLINED == 2,
               "an enumerator has changed its number");

int main(void) {
    const char* const levels[] = {"rack", "node"};
    const char* const paths[] = {"a", "a1", "a", "a2", "b", "b1", "b", "b2"};
    const char* const tags[] = {"new"};
    // Upgraded for 2.0, whose job has more members: they are named.
    const struct rackfit_job eval = {.id = 1, .nodes = 1, .slice = 1, .movable = true, .cost = 3};
    const struct rackfit_job database = {.id = 2,
                                         .nodes = 1,
                                         .slice = 1,
                                         .spread = true,
                                         .within = "rack",
                                         .tags = tags,
                                         .tag_count = 1};
    const struct rackfit_job train = {.id = 3, .nodes = 2, .slice = 2};
    struct rackfit_cluster* cluster = NULL;
    struct rackfit_error error;
    uint32_t nodes[2] = {0};

    SUCCEEDS(rackfit_create(levels, 2, paths, 4, &cluster, &error));
    SUCCEEDS(rackfit_adopt(cluster, &eval, nodes, &error));
    SUCCEEDS(rackfit_set_tag(cluster, 2, "new", true, &error));
    SUCCEEDS(rackfit_set_down(cluster, 2, true, &error));
    EXPECT(rackfit_place(cluster, &database, nodes, &error) == RACKFIT_BLOCKED &&
           error.message[0] != 0);
    SUCCEEDS(rackfit_set_down(cluster, 2, false, NULL));
    SUCCEEDS(rackfit_place(cluster, &database, nodes, &error));
    EXPECT(nodes[0] == 2);
    SUCCEEDS(rackfit_commit(cluster, &database, nodes, &error));

    struct rackfit_plan* plan = NULL;
    const struct rackfit_step* steps = NULL;
    size_t count = 0;
    SUCCEEDS(rackfit_take_plan(cluster, &train, 1, &plan, &error));
    SUCCEEDS(rackfit_abandon(plan, &error));
    SUCCEEDS(rackfit_take_plan(cluster, &train, 1, &plan, &error));
    SUCCEEDS(rackfit_replan(plan, &error));
    SUCCEEDS(rackfit_next_steps(plan, &steps, &count, &error));
    EXPECT(count == 1 && steps->kind == RACKFIT_MOVE && steps->job == 1);
    EXPECT(steps->node_count == 1 && steps->nodes[0] == 3);
    SUCCEEDS(rackfit_report(plan, steps, RACKFIT_DONE, &error));
    SUCCEEDS(rackfit_finish(plan, nodes, &error));
    EXPECT(nodes[0] == 0 && nodes[1] == 1);
    SUCCEEDS(rackfit_release(cluster, 3, &error));
    rackfit_destroy(cluster);
    return EXIT_SUCCESS;
}
