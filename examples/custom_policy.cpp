// What a host can bring: a filter of nodes, a score for racks, a cost of moving a job, and a rule
// for when a search stops.

#include <chrono>
#include <cstdint>
#include <iostream>
#include <vector>

#include <rackfit/defrag/plan_defrag.hpp>
#include <rackfit/rackfit.hpp>

namespace {

/// A score only breaks ties, so the job still gets the fewest racks.
bool place_on_the_coolest_racks() {
    const rackfit::cluster cluster{rackfit::nvl72(4)};
    const rackfit::tree& tree = cluster.tree();
    const std::vector<int> coolant_celsius{41, 33, 38, 30};

    // It is asked about domains of every level, and the least score wins.
    const auto coolest = [&](const rackfit::candidate& each) {
        if (each.level != tree.leaf_level()) return 0;
        return coolant_celsius[to_index(each.domain) - tree.leaves().first()];
    };
    const auto has_image = [](const std::uint64_t* /*job*/, const rackfit::request& /*role*/,
                              rackfit::node_id node) { return to_index(node) != 18; };
    const rackfit::host_policy policy{
        .filter = has_image, .domain_score = rackfit::prefer(coolest, rackfit::best_fit{})};
    const auto placed = place(cluster, {.nodes = 32, .slice = 16}, policy);
    if (!placed || placed->nodes[0] != rackfit::node_id{19}) return false;

    const auto racks = domains_touched(tree, placed->nodes, tree.leaf_level());
    for (const auto rack : racks) std::cout << cluster.topology().path_name(rack) << '\n';
    return racks == std::vector{tree.leaves()[1], tree.leaves()[3]};
}

/// Each of two racks has a job, and one must go. By its nodes, the smaller would.
bool move_the_smallest_checkpoint() {
    rackfit::cluster cluster{rackfit::nvl72(2)};
    const std::vector<std::int64_t> checkpoint_gigabytes{900, 40};
    for (const std::uint32_t job : {0U, 1U}) {
        const auto placed =
            place(cluster, {.nodes = 2 + job, .slice = 2 + job}, rackfit::most_free{});
        if (!placed || !cluster.commit(job, *placed, {.movable = true})) return false;
    }
    const auto gigabytes = [&](const rackfit::job& job, rackfit::disruption /*how*/) {
        return checkpoint_gigabytes[job.id];
    };

    // The library has no clock. A search that is stopped gives the best plan that it has.
    using clock = std::chrono::steady_clock;
    const auto is_late = [end = clock::now() + std::chrono::minutes{1}] {
        return clock::now() > end;
    };

    const auto plan = plan_defrag(cluster, rackfit::request{.nodes = 18, .slice = 18}, gigabytes,
                                  {.budget = {.stop = is_late}});
    if (!plan) return false;
    std::cout << "job " << plan->steps[0].job << " moves, with " << plan->cost << " GB\n";
    return plan->steps[0].job == 1;
}

}  // namespace

int main() {
    return place_on_the_coolest_racks() && move_the_smallest_checkpoint() ? 0 : 1;
}
