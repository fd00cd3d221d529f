#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/core/detail/strong_components.hpp>
#include <rackfit/defrag/detail/steps/blockers.hpp>
#include <rackfit/defrag/plan.hpp>
#include <rackfit/rules/detail/host/job_reader.hpp>

namespace rackfit::detail::defrag {

struct scheduled {
    step_kind kind;
    std::uint32_t change;
    std::vector<std::uint32_t> after;
    std::uint32_t wave = 0;
};

/// Orders changes into steps, by playing them out.
///
/// Whatever can go, goes. When nothing can, the jobs that wait form cycles, and one job is stopped
/// in each that waits for no other. An owner has `permits` permits, and each disturbed job occupies
/// one from its first step to its last; a step waits for the one that left its permit.
class sequencer {
public:
    /// The view has the jobs where they start. The changes must outlive this.
    sequencer(const state_view& view, std::span<const change> changes, std::uint32_t permits)
        : changes_{changes}, vacated_by_(changes.size()) {
        const departures leaving{view, changes};
        for (std::uint32_t number = 0; number < changes.size(); ++number) {
            blockers_.push_back(leaving.blockers_of(number));
            waiting_.push_back(number);
            const auto owner = changes[number].owner;
            if (!owner) continue;
            if (*owner >= owners_.size()) owners_.resize(*owner + 1, {.unused = permits});
            if (changes[number].is_stopped)
                owners_[*owner].unused = excess(owners_[*owner].unused, 1U);
        }
    }

    /// The steps, wave by wave. Nothing if the permits are too few to break some cycle.
    [[nodiscard]] std::optional<std::vector<scheduled>> run() {
        while (!waiting_.empty()) {
            const std::uint32_t first = size32(steps_);
            std::erase_if(waiting_, [&](std::uint32_t number) { return try_to_complete(number); });
            if (first == steps_.size()) break_cycles();
            if (first == steps_.size()) return std::nullopt;
            for (std::uint32_t at = first; at < steps_.size(); ++at) take_effect(at);
        }
        return in_waves();
    }

private:
    struct permits_left {
        std::uint32_t unused = 0;
        std::vector<std::uint32_t> left_by{};
    };

    [[nodiscard]] bool is_vacated(std::uint32_t number) const noexcept {
        return vacated_by_[number].has_value();
    }

    [[nodiscard]] bool is_stopped(std::uint32_t number) const noexcept {
        return changes_[number].is_stopped || is_vacated(number);
    }

    /// The steps, so far, that clear the way for the change.
    void add_clearing(std::uint32_t number, std::vector<std::uint32_t>& after) const {
        for (const std::uint32_t other : blockers_[number]) {
            if (is_vacated(other)) after.push_back(*vacated_by_[other]);
        }
    }

    bool take_permit(std::uint32_t number, std::vector<std::uint32_t>& after) {
        const auto owner = changes_[number].owner;
        if (!owner || is_stopped(number)) return true;
        permits_left& permits = owners_[*owner];
        if (permits.unused > 0) {
            --permits.unused;
            return true;
        }
        if (permits.left_by.empty()) return false;
        after.push_back(permits.left_by.front());
        permits.left_by.erase(permits.left_by.begin());
        return true;
    }

    bool try_to_complete(std::uint32_t number) {
        std::vector<std::uint32_t> after;
        if (!std::ranges::all_of(blockers_[number],
                                 [&](std::uint32_t n) { return is_vacated(n); }) ||
            !take_permit(number, after)) {
            return false;
        }
        add_clearing(number, after);
        if (is_vacated(number)) after.push_back(*vacated_by_[number]);
        steps_.push_back({last_step_of(number), number, std::move(after)});
        return true;
    }

    [[nodiscard]] step_kind last_step_of(std::uint32_t number) const noexcept {
        if (changes_[number].shrinks) return step_kind::shrink;
        if (changes_[number].to->empty()) return step_kind::evict;
        return is_stopped(number) ? step_kind::resume : step_kind::move;
    }

    void take_effect(std::uint32_t at) {
        const std::uint32_t number = steps_[at].change;
        if (!is_vacated(number)) vacated_by_[number] = at;
        const auto owner = changes_[number].owner;
        if (owner && steps_[at].kind != step_kind::stop) owners_[*owner].left_by.push_back(at);
    }

    void break_cycles() {
        adjacency waits_for(changes_.size());
        for (const std::uint32_t number : waiting_) {
            for (const std::uint32_t other : blockers_[number]) {
                if (!is_vacated(other)) waits_for[number].push_back(other);
            }
        }
        const std::vector<std::uint32_t> component = strong_components(waits_for);
        std::vector<std::vector<std::uint32_t>> members(changes_.size());
        for (const std::uint32_t number : waiting_) members[component[number]].push_back(number);
        for (std::vector<std::uint32_t>& cycle : members) {
            const auto waits_only_within = [&](std::uint32_t number) {
                const std::vector<std::uint32_t>& others = waits_for[number];
                return !others.empty() && std::ranges::all_of(others, [&](std::uint32_t other) {
                    return component[other] == component[number];
                });
            };
            if (std::ranges::all_of(cycle, waits_only_within)) stop_one_of(cycle);
        }
    }

    /// The smallest job is stopped. The stop waits for all that the cycle does, so that the job is
    /// not down for longer.
    void stop_one_of(std::vector<std::uint32_t>& cycle) {
        std::vector<std::uint32_t> after;
        for (const std::uint32_t number : cycle) add_clearing(number, after);
        std::ranges::sort(cycle, {}, [&](std::uint32_t n) {
            return std::pair{all_nodes(*changes_[n].from).size(), n};
        });
        for (const std::uint32_t number : cycle) {
            if (!take_permit(number, after)) continue;
            steps_.push_back({step_kind::stop, number, std::move(after)});
            return;
        }
    }

    /// Puts each step in the first wave that it can be in.
    [[nodiscard]] std::vector<scheduled> in_waves() {
        for (scheduled& each : steps_) {
            for (const std::uint32_t at : each.after)
                each.wave = std::max(each.wave, steps_[at].wave + 1);
        }
        std::vector<std::uint32_t> order(steps_.size());
        std::iota(order.begin(), order.end(), 0U);
        std::ranges::sort(order, {},
                          [&](std::uint32_t at) { return std::pair{steps_[at].wave, at}; });
        std::vector<std::uint32_t> place(steps_.size());
        std::vector<scheduled> sorted;
        sorted.reserve(steps_.size());
        for (const std::uint32_t at : order) {
            place[at] = size32(sorted);
            std::vector<std::uint32_t>& after = sorted.emplace_back(std::move(steps_[at])).after;
            for (std::uint32_t& earlier : after) earlier = place[earlier];
            sort_unique(after);
        }
        return sorted;
    }

    std::span<const change> changes_;
    std::vector<std::vector<std::uint32_t>> blockers_;
    std::vector<std::optional<std::uint32_t>> vacated_by_;  ///< The step that left its old nodes.
    std::vector<permits_left> owners_;
    std::vector<std::uint32_t> waiting_;
    std::vector<scheduled> steps_;
};

}  // namespace rackfit::detail::defrag
