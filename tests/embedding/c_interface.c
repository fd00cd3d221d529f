// The C interface under bad arguments, setbacks, and a failure of each allocation in turn.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rackfit.h"

static struct rackfit_error error;
static long allocations_left = -1;  // The one that finds 0 here fails.

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): glibc's own malloc.
void* __libc_malloc(size_t size);

void* malloc(size_t size) {
    return allocations_left-- == 0 ? NULL : __libc_malloc(size);
}

static void check(bool holds, int line) {
    if (holds) return;
    (void)fprintf(stderr, "line %d fails; the last message was: %s\n", line, error.message);
    abort();
}

#define CHECK(condition) check(condition, __LINE__)
#define REFUSES(call, status, text) CHECK((call) == (status) && strstr(error.message, text) != NULL)

// A call that runs out of memory has changed nothing, so it can be made again.
static enum rackfit_status last;
#define GIVES(call, status) \
    CHECK(((last = (call)) == RACKFIT_NO_MEMORY ? (call) : last) == (status))
#define SUCCEEDS(call) GIVES(call, RACKFIT_OK)

static const char* const levels[] = {"rack", "node"};
static const char* const paths[] = {"a", "a1", "a", "a2", "a", "a3", "b", "b1", "b",  "b2",
                                    "b", "b3", "c", "c1", "c", "c2", "c", "c3", NULL, "stray"};
static const struct rackfit_job large = {.id = 9, .nodes = 3, .slice = 3};

// One job is on each rack, and only that on a1 can move.
static struct rackfit_cluster* fragmented(void) {
    struct rackfit_cluster* cluster = NULL;
    SUCCEEDS(rackfit_create(levels, 2, paths, 10, &cluster, &error));
    for (uint32_t node = 0; node < 9; node += 3) {
        const struct rackfit_job job = {.id = node, .nodes = 1, .slice = 1, .movable = node == 0};
        SUCCEEDS(rackfit_commit(cluster, &job, &node, &error));
    }
    return cluster;
}

static void make_room_despite_a_failed_move(void) {
    struct rackfit_cluster* cluster = fragmented();
    struct rackfit_plan* plan = NULL;
    const struct rackfit_step* steps = NULL;
    size_t count = 0;
    uint32_t nodes[3] = {0};
    GIVES(rackfit_place(cluster, &large, nodes, &error), RACKFIT_BLOCKED);
    SUCCEEDS(rackfit_take_plan(cluster, &large, 1, &plan, &error));
    GIVES(rackfit_finish(plan, nodes, &error), RACKFIT_CONFLICT);

    SUCCEEDS(rackfit_next_steps(plan, &steps, &count, &error));
    CHECK(count == 1 && steps->kind == RACKFIT_MOVE && steps->job == 0 && steps->node_count == 1);
    const uint32_t faulty = steps->nodes[0];
    SUCCEEDS(rackfit_report(plan, steps, RACKFIT_FAILED, &error));
    GIVES(rackfit_next_steps(plan, &steps, &count, &error), RACKFIT_CONFLICT);
    SUCCEEDS(rackfit_replan(plan, &error));
    SUCCEEDS(rackfit_next_steps(plan, &steps, &count, &error));
    CHECK(count == 1 && steps->nodes[0] != faulty && steps->nodes[0] > 3);
    SUCCEEDS(rackfit_report(plan, steps, RACKFIT_DONE, &error));

    SUCCEEDS(rackfit_finish(plan, nodes, &error));
    CHECK(nodes[0] == 0 && nodes[1] == 1 && nodes[2] == 2);
    SUCCEEDS(rackfit_release(cluster, large.id, &error));
    SUCCEEDS(rackfit_adopt(cluster, &large, nodes, &error));
    rackfit_destroy(cluster);
}

static void keep_to_tags_health_and_holds(void) {
    struct rackfit_cluster* cluster = fragmented();
    struct rackfit_plan* plan = NULL;
    const char* const tags[] = {"new"};
    const struct rackfit_job job = {.id = 7, .nodes = 1, .slice = 1, .tags = tags, .tag_count = 1};
    uint32_t node = 0;
    GIVES(rackfit_place(cluster, &job, &node, &error), RACKFIT_IMPOSSIBLE);
    SUCCEEDS(rackfit_set_tag(cluster, 2, "new", true, &error));
    SUCCEEDS(rackfit_take_plan(cluster, &large, 1, &plan, &error));
    GIVES(rackfit_place(cluster, &job, &node, &error), RACKFIT_BLOCKED);
    SUCCEEDS(rackfit_abandon(plan, &error));
    SUCCEEDS(rackfit_place(cluster, &job, &node, &error));
    CHECK(node == 2);
    SUCCEEDS(rackfit_set_down(cluster, node, true, &error));
    GIVES(rackfit_commit(cluster, &job, &node, &error), RACKFIT_CONFLICT);
    rackfit_destroy(cluster);
}

// The first node that a job of one node gets, or -1.
static int first_node(const struct rackfit_cluster* cluster, struct rackfit_job job) {
    uint32_t node = 0;
    job.nodes = job.slice = 1;
    last = rackfit_place(cluster, &job, &node, &error);
    if (last == RACKFIT_NO_MEMORY) last = rackfit_place(cluster, &job, &node, &error);
    CHECK(last == RACKFIT_OK || last == RACKFIT_BLOCKED || last == RACKFIT_IMPOSSIBLE);
    return last == RACKFIT_OK ? (int)node : -1;
}

static void keep_to_selectors_and_preferences(void) {
    struct rackfit_cluster* cluster = fragmented();
    const char* const names[] = {"fast", "burn-in"};
    const struct rackfit_names fast = {names, 1};
    const struct rackfit_amount points = {"fast", 5};
    const uint32_t avoided = 7;
    SUCCEEDS(rackfit_set_tag(cluster, 7, "fast", true, &error));
    CHECK(first_node(cluster, (struct rackfit_job){.any_of = fast}) == 7);
    CHECK(first_node(cluster, (struct rackfit_job){.prefer = {&points, 1}}) == 7);
    CHECK(first_node(cluster, (struct rackfit_job){.prefer = {&points, 1}, .none_of = fast}) != 7);
    CHECK(first_node(cluster, (struct rackfit_job){
                                  .any_of = fast, .avoid = &avoided, .avoid_count = 1}) == -1);
    SUCCEEDS(rackfit_set_tag(cluster, 7, "taint=burn-in", true, &error));
    CHECK(first_node(cluster, (struct rackfit_job){.any_of = fast}) == -1);
    const struct rackfit_job tolerant = {.any_of = fast, .tolerates = {names + 1, 1}};
    CHECK(first_node(cluster, tolerant) == 7);
    SUCCEEDS(rackfit_set_cordoned(cluster, 7, true, &error));
    CHECK(first_node(cluster, tolerant) == -1);
    rackfit_destroy(cluster);
}

static void keep_to_caps_and_share_nodes(void) {
    struct rackfit_cluster* cluster = fragmented();
    const struct rackfit_amount one_rack = {"rack", 1};
    uint32_t nodes[3] = {0};
    struct rackfit_job job = {.id = 9, .nodes = 3, .slice = 1, .at_most = {&one_rack, 1}};
    GIVES(rackfit_place(cluster, &job, nodes, &error), RACKFIT_BLOCKED);
    job = (struct rackfit_job){.id = 9, .nodes = 2, .slice = 1, .nodes_per = {&one_rack, 1}};
    SUCCEEDS(rackfit_place(cluster, &job, nodes, &error));
    CHECK(nodes[0] / 3 != nodes[1] / 3);

    SUCCEEDS(rackfit_set_capacity(cluster, 4, &(struct rackfit_resources){.gpus = 4}, &error));
    job = (struct rackfit_job){
        .id = 9, .nodes = 2, .slice = 1, .portion = {.gpus = 2}, .ranks_per_node = 1};
    GIVES(rackfit_place(cluster, &job, nodes, &error), RACKFIT_IMPOSSIBLE);
    job.ranks_per_node = 0;
    SUCCEEDS(rackfit_place(cluster, &job, nodes, &error));
    CHECK(nodes[0] == 4 && nodes[1] == 4);
    SUCCEEDS(rackfit_commit(cluster, &job, nodes, &error));
    job.id = 10;
    GIVES(rackfit_commit(cluster, &job, nodes, &error), RACKFIT_CONFLICT);
    rackfit_destroy(cluster);
}

static void keep_to_reservations(void) {
    struct rackfit_cluster* cluster = fragmented();
    const uint32_t idle[] = {1, 2, 4, 5, 7, 8, 9};
    struct rackfit_hold hold = {
        .name = "team", .nodes = idle, .node_count = 7, .from = 100, .owner = "ann"};
    SUCCEEDS(rackfit_add_hold(cluster, &hold, &error));
    hold.name = "other";
    GIVES(rackfit_add_hold(cluster, &hold, &error), RACKFIT_CONFLICT);
    CHECK(first_node(cluster, (struct rackfit_job){.owner = "bob"}) == -1);
    CHECK(first_node(cluster, (struct rackfit_job){.owner = "ann"}) >= 0);
    SUCCEEDS(rackfit_set_time(cluster, 40, &error));
    CHECK(first_node(cluster, (struct rackfit_job){.duration = 61}) == -1);
    const struct rackfit_job brief = {.id = 9, .nodes = 1, .slice = 1, .duration = 60};
    CHECK(first_node(cluster, brief) >= 0);
    SUCCEEDS(rackfit_commit(cluster, &brief, idle, &error));
    SUCCEEDS(rackfit_release_hold(cluster, "team", &error));
    CHECK(first_node(cluster, (struct rackfit_job){.owner = "bob"}) >= 0);
    rackfit_destroy(cluster);
}

static void refuse_bad_arguments(void) {
    const enum rackfit_status invalid = RACKFIT_INVALID;
    struct rackfit_cluster* cluster = NULL;
    struct rackfit_plan* plan = NULL;
    uint32_t nodes[3] = {0, 1, 10};
    REFUSES(rackfit_create(levels, 0, paths, 9, &cluster, &error), invalid, "levels");
    REFUSES(rackfit_create(levels, 2, paths, 0, &cluster, &error), invalid, "no nodes");
    REFUSES(rackfit_create(levels, 2, NULL, 9, &cluster, &error), invalid, "paths");
    REFUSES(rackfit_create(levels, 2, paths + 1, 9, &cluster, &error), invalid, "twice");
    REFUSES(rackfit_place(cluster, &large, nodes, &error), invalid, "cluster: it is null");
    REFUSES(rackfit_abandon(NULL, &error), invalid, "plan: it is null");
    CHECK(rackfit_release(NULL, 1, NULL) == invalid);
    rackfit_destroy(NULL);

    cluster = fragmented();
    struct rackfit_job job = {.id = 3, .nodes = 3};
    REFUSES(rackfit_place(cluster, &job, nodes, &error), invalid, "slice");
    REFUSES(rackfit_adopt(cluster, &large, nodes, &error), invalid, "no node 10");
    REFUSES(rackfit_set_tag(cluster, 0, NULL, true, &error), invalid, "tag");
    job.slice = 3;
    REFUSES(rackfit_take_plan(cluster, &job, 1, &plan, &error), invalid, "in use");
    CHECK(rackfit_take_plan(cluster, &large, 0, &plan, &error) == RACKFIT_BLOCKED && plan == NULL);
    job.within = "hall";
    REFUSES(rackfit_place(cluster, &job, nodes, &error), invalid, "hall");
    job = (struct rackfit_job){
        .nodes = 1, .slice = 1, .nodes_per = {&(struct rackfit_amount){"rack", -1}, 1}};
    REFUSES(rackfit_place(cluster, &job, nodes, &error), invalid, "nodes_per");
    job = (struct rackfit_job){.nodes = 1, .slice = 1, .none_of = {NULL, 1}};
    REFUSES(rackfit_place(cluster, &job, nodes, &error), invalid, "none_of: it is null");
    REFUSES(rackfit_set_time(cluster, -1, &error), invalid, "now");
    REFUSES(rackfit_set_capacity(cluster, 0, NULL, &error), invalid, "has");
    REFUSES(rackfit_release_hold(cluster, "plan 1", &error), invalid, "plan's hold");

    SUCCEEDS(rackfit_take_plan(cluster, &large, 1, &plan, &error));
    const struct rackfit_step step = {.kind = RACKFIT_MOVE};
    REFUSES(rackfit_report(plan, &step, (enum rackfit_outcome)3, &error), invalid, "outcome");
    rackfit_destroy(cluster);
}

int main(void) {
    printf("rackfit %s\n", rackfit_version());
    refuse_bad_arguments();
    void (*const scenes[])(void) = {make_room_despite_a_failed_move, keep_to_tags_health_and_holds,
                                    keep_to_selectors_and_preferences, keep_to_caps_and_share_nodes,
                                    keep_to_reservations};
    for (size_t scene = 0; scene < sizeof scenes / sizeof *scenes; ++scene) {
        long spared = 0;
        do {
            allocations_left = spared++;
            scenes[scene]();
        } while (allocations_left < 0);
        allocations_left = -1;
        CHECK(spared > 100);
        printf("each of %ld allocations has failed once\n", spared - 1);
    }
}
