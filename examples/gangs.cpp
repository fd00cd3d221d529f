// A serving gang, a batch of waiting jobs, and a job of half a GPU, on one cluster.

#include <cstdint>
#include <iostream>
#include <vector>

#include <rackfit/place/batch.hpp>
#include <rackfit/place/gang.hpp>
#include <rackfit/rackfit.hpp>

int main() {
    rackfit::cluster cluster{rackfit::nvl72(8, {.domains_per_block = 2})};
    std::uint64_t next_job = 1;

    const rackfit::request prefill{.nodes = 4, .slice = 4};
    const rackfit::request decode{.nodes = 12, .slice = 12};
    const auto roles =
        place(cluster,
              rackfit::gang{.roles = {prefill, decode}, .replicas = 5, .replica_within = "block"});
    if (!roles || !cluster.commit(next_job++, *roles)) return 1;
    std::cout << "the gang has " << roles->size() << " roles\n";

    const std::vector<rackfit::waiting_job> waiting{
        {rackfit::request{.nodes = 48, .slice = 16}, 100},
        {rackfit::request{.nodes = 36, .slice = 18}, 80},
        {rackfit::request{.nodes = 16, .slice = 8}, 30}};
    const auto chosen = place_batch(cluster, waiting);
    if (!chosen) return 1;
    std::cout << "the batch is worth " << chosen->value << ", of at most " << chosen->upper_bound
              << '\n';
    for (const rackfit::role_list& job : chosen->jobs) {
        if (!job.empty() && !cluster.commit(next_job++, job)) return 1;
    }

    const auto notebook =
        place(cluster, {.portion = rackfit::portion{.gpus = 1, .gpu_share = 500}});
    if (!notebook || !cluster.commit(next_job, *notebook)) return 1;
    std::cout << "half a GPU of " << cluster.topology().label(notebook->nodes[0]) << '\n';
}
