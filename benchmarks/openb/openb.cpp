// How much of a cluster's GPUs each policy allocates, on Alibaba's openb trace.
//
//     rackfit-openb FOLDER
//
// The folder has the trace's openb_node_list_gpu_node.csv and openb_pod_list_default.csv. For each
// of ten seeds the pods are shuffled, topped up by sampling to 130% of the GPUs, and never leave.

#include <cstdint>
#include <exception>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/io/detail/text/files.hpp>
#include <rackfit/io/detail/text/table.hpp>
#include <rackfit/place/least_fragmentation.hpp>
#include <rackfit/rackfit.hpp>

namespace {

using namespace rackfit;

/// Reads each row's GPUs, CPU and memory, and its share of a GPU where the file has one.
std::vector<portion> read_rows(const std::filesystem::path& path) {
    const auto bytes =
        io::detail::guarded([&] { return io::detail::plain_text(io::detail::read_file(path)); });
    if (!bytes) io::reject(path.string(), ": ", bytes.error().message());
    io::detail::table rows{*bytes, path.string()};
    const std::size_t gpus = rows.require({"gpu", "num_gpu"});
    const std::size_t cpu = rows.require({"cpu_milli"});
    const std::size_t memory = rows.require({"memory_mib"});
    const auto share = rows.find({"gpu_milli"});
    std::vector<portion> all;
    while (rows.next()) {
        portion& each = all.emplace_back(
            portion{.gpus = static_cast<std::uint32_t>(rows.whole(gpus, 0, max_gpus)),
                    .cpu = rows.whole(cpu, 0, max_resource_amount),
                    .memory = rows.whole(memory, 0, max_resource_amount)});
        if (share && each.gpus > 0)
            each.gpu_share = static_cast<std::uint32_t>(rows.whole(*share, 1, whole_gpu));
    }
    return all;
}

std::int64_t gpu_demand(const portion& each) {
    return std::int64_t{each.gpus} * each.gpu_share;
}

std::vector<portion> arrivals(std::vector<portion> pods, std::int64_t capacity,
                              std::uint32_t seed) {
    std::mt19937 random{seed};
    const std::size_t listed = pods.size();
    for (std::size_t left = listed; left > 1; --left)
        std::swap(pods[left - 1], pods[random() % left]);
    std::int64_t demand = 0;
    for (const portion& each : pods) demand += gpu_demand(each);
    if (demand == 0) io::reject("no pod asks for a GPU");
    while (10 * demand < 13 * capacity) {
        pods.push_back(pods[random() % listed]);
        demand += gpu_demand(pods.back());
    }
    return pods;
}

template <portion_policy Policy>
double percent_allocated(cluster state, const std::vector<portion>& pods, std::int64_t capacity,
                         const Policy& policy) {
    std::int64_t allocated = 0;
    for (const portion& each : pods) {
        const auto placed = place(state, {.portion = each}, policy);
        if (!placed) continue;
        state.commit(state.jobs().size(), *placed).value();
        allocated += gpu_demand(each);
    }
    return 100 * static_cast<double>(allocated) / static_cast<double>(capacity);
}

void compare_policies(const std::filesystem::path& folder) {
    constexpr std::uint32_t seeds = 10;
    const std::vector<portion> nodes = read_rows(folder / "openb_node_list_gpu_node.csv");
    const std::vector<portion> pods = read_rows(folder / "openb_pod_list_default.csv");
    cluster empty{hgx(detail::size32(nodes))};
    std::int64_t capacity = 0;
    for (const node_id node : empty.tree().nodes()) {
        const portion& has = nodes[to_index(node)];
        empty.set_capacity(node, {has.gpus, has.cpu, has.memory}).value();
        capacity += gpu_demand(has);
    }
    std::vector<workload_class> mix;
    mix.reserve(pods.size());
    for (const portion& each : pods) mix.push_back({each});
    const least_fragmentation by_fragmentation{mix};

    std::cout << std::fixed << std::setprecision(2) << "seed  best fit  least fragmentation\n";
    std::pair<double, double> mean;
    for (std::uint32_t seed = 1; seed <= seeds; ++seed) {
        const std::vector<portion> queue = arrivals(pods, capacity, seed);
        const double best_fit = percent_allocated(empty, queue, capacity, tightest_portion{});
        const double least = percent_allocated(empty, queue, capacity, by_fragmentation);
        std::cout << std::setw(4) << seed << "    " << best_fit << "%  " << least << "%\n"
                  << std::flush;
        mean = {mean.first + best_fit / seeds, mean.second + least / seeds};
    }
    std::cout << "mean    " << mean.first << "%  " << mean.second << "%\n";
}

}  // namespace

int main(int argc, char** argv) {
    try {
        if (argc != 2) io::reject("usage: rackfit-openb FOLDER");
        compare_policies(argv[1]);
        return 0;
    } catch (const std::exception& fault) {
        std::cerr << fault.what() << '\n';
        return 2;
    }
}
