#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <vector>

#include <rackfit/repair/detail/draft.hpp>

namespace rackfit::detail {

/// How good an outcome is; the greater in lexicographic order is the better. For each priority
/// from the highest, the jobs that can run and those of them that keep their size; then the slices
/// mended, the fewest evictions and the fewest moves.
template <indexed_occupancy Cluster>
[[nodiscard]] std::vector<std::int64_t> merit_of(const draft<Cluster>& plan) {
    const auto is_dropped = [](const wound& each) { return each.mended == rung::shrink; };
    std::vector<std::int64_t> merit;
    for (std::size_t at = 0; at < plan.patients.size(); ++at) {
        const auto& sick = plan.patients[at];
        if (at == 0 || sick.job->terms.priority != plan.patients[at - 1].job->terms.priority) {
            merit.resize(merit.size() + 2);
        }
        if (!plan.can_run(sick)) continue;
        ++merit[merit.size() - 2];
        if (std::ranges::none_of(plan.wounds_of(sick), is_dropped)) ++merit.back();
    }
    merit.push_back(std::ranges::count_if(
        plan.wounds, [&](const wound& each) { return each.mended && !is_dropped(each); }));
    merit.push_back(-std::ssize(plan.evictions));
    merit.push_back(-std::ranges::count(plan.wounds, std::optional{rung::move}, &wound::mended));
    return merit;
}

/// Every wound is mended, and none by shrinking.
template <indexed_occupancy Cluster>
[[nodiscard]] bool is_intact(const draft<Cluster>& plan) {
    return std::ranges::all_of(plan.wounds, [&](const wound& each) {
        return !plan.is_open(each) && each.mended != rung::shrink;
    });
}

}  // namespace rackfit::detail
