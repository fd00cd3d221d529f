#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/bounds/relaxation.hpp>
#include <rackfit/defrag/detail/search/search.hpp>

namespace rackfit::detail::defrag {

/// Spares as many jobs of a choice that fits as it can, the dearest first, and turns an eviction
/// into a move where that costs no more. Only displaces that `is_suspect` takes are tried.
template <std::predicate<displacement> IsSuspect>
[[nodiscard]] choice trimmed(search& shared, choice displaced, IsSuspect is_suspect, meter& work) {
    const problem& given = shared.given();
    const auto cost = [&](displacement each) {
        return given.occupants[each.occupant].cost[each.what];
    };
    choice suspects = displaced;
    std::erase_if(suspects, [&](displacement each) {
        return !given.allowed[each.occupant].has(action::stay) || !is_suspect(each);
    });
    std::ranges::sort(suspects, {},
                      [&](displacement each) { return std::pair{-cost(each), each}; });
    // The batch grows while it can be spared, so a few needed jobs among many take few trials.
    for (std::size_t first = 0, batch = 1; first < suspects.size() && !work.spent();) {
        batch = std::min(batch, suspects.size() - first);
        const auto begin = suspects.begin() + static_cast<std::ptrdiff_t>(first);
        choice spared{begin, begin + static_cast<std::ptrdiff_t>(batch)};
        std::ranges::sort(spared);
        choice trial;
        std::ranges::set_difference(displaced, spared, std::back_inserter(trial));
        const bool fits = shared.fits(trial, work) == fit::yes &&
                          (given.shrinkings.empty() || shared.permits(trial));
        if (fits) displaced = std::move(trial);
        if (fits || batch == 1) first += batch;
        batch = fits ? 2 * batch : (batch + 1) / 2;
    }
    for (displacement& each : displaced) {
        if (each.what != action::evict || !given.allowed[each.occupant].has(action::move) ||
            cost({each.occupant, action::move}) > cost(each)) {
            continue;
        }
        each.what = action::move;
        if (shared.fits(displaced, work) != fit::yes) each.what = action::evict;
    }
    return without_overlap(given, std::move(displaced));
}

/// Clears the cheapest slots without a thought for where their jobs will go. If these then do not
/// fit, it tries two remedies, and keeps the cheaper: sparing the largest of them, and displacing
/// ever more jobs besides. It guarantees nothing about the cost.
class greedy_search {
public:
    /// Both must outlive it.
    greedy_search(search& shared, meter& work)
        : search_{&shared}, work_{&work}, relaxed_{strongest_relaxation(shared.given(), work)} {}

    void run() {
        allowed_actions allowed = given().allowed;
        const std::optional<choice> first = cheapest_clearing(allowed, true);
        if (!first || offer(*first)) return;
        constexpr int most_tries = 24;
        std::optional<choice> next = first;
        for (int tries = 0; tries < most_tries && keep_largest(*next, allowed); ++tries) {
            next = cheapest_clearing(allowed, false);
            if (!next || offer(*next)) break;
        }
        if (!search_->is_closed()) widen(*first);
    }

private:
    [[nodiscard]] const problem& given() const noexcept { return search_->given(); }

    [[nodiscard]] std::optional<choice> cheapest_clearing(allowed_actions& allowed, bool is_bound) {
        const auto bound =
            relaxed_.focus(allowed, *work_) ? relaxed_.evaluate(*work_) : unreachable;
        if (!bound) return relaxed_.open().decided;
        if (is_bound) {
            search_->raise_bound(*bound == unreachable ? search_->ceiling()
                                                       : relaxed_.prices().scale().cost(*bound));
        }
        return *bound == unreachable ? std::nullopt : std::optional{relaxed_.rounded_up()};
    }

    /// True if the choice fits.
    bool offer(const choice& displaced) {
        if (search_->fits(displaced, *work_) != fit::yes) return false;
        search_->propose(displaced, *work_);
        search_->propose(
            trimmed(*search_, displaced, [](displacement) { return true; }, *work_), *work_);
        return true;
    }

    /// Forbids moving the job that has the largest item, or else portion. False if all of them must
    /// move.
    bool keep_largest(const choice& displaced, allowed_actions& allowed) const {
        std::optional<std::uint32_t> largest;
        std::pair<std::uint32_t, std::uint32_t> size;
        for (const auto [job, what] : displaced) {
            if (what != action::move || !allowed[job].is_open()) continue;
            const std::optional<portion>& part = given().roles_of(job).front().request.portion;
            const std::pair own{
                std::ranges::max(given().pieces_of(job), {}, &piece::item_size).item_size,
                part ? part->gpus * part->gpu_share : 0};
            if (!largest || own > size) {
                largest = job;
                size = own;
            }
        }
        if (largest) allowed[*largest].erase(action::move);
        return largest.has_value();
    }

    /// The jobs that could go back where they are, the cheapest for each node first.
    [[nodiscard]] choice helpers() const {
        std::vector<std::pair<std::int64_t, displacement>> ranked;
        for (std::uint32_t job = 0; job < given().occupants.size(); ++job) {
            std::int64_t freed = 0;
            std::int64_t needed = 0;
            for (const piece& each : given().pieces_of(job)) {
                freed += each.freed;
                needed += std::int64_t{each.item_size} * each.items;
            }
            for (const action what : displacing_actions) {
                if (!given().allowed[job].has(what) || (what == action::move && needed > freed))
                    continue;
                const std::int64_t cost = given().occupants[job].cost[what];
                ranked.emplace_back(cost * 1024 / std::max<std::int64_t>(freed, 1),
                                    displacement{job, what});
            }
        }
        std::ranges::sort(ranked);
        choice order;
        for (const auto& entry : ranked) order.push_back(entry.second);
        return order;
    }

    void widen(const choice& start) {
        const choice order = helpers();
        std::vector<action> actions(given().occupants.size());
        for (const auto [job, what] : start) actions[job] = what;
        for (std::size_t taken = 0; taken < order.size() && !work_->spent();) {
            for (const std::size_t end = std::min(2 * taken + 1, order.size()); taken < end;
                 ++taken) {
                actions[order[taken].occupant] =
                    std::max(actions[order[taken].occupant], order[taken].what);
            }
            if (offer(choice_of(actions))) return;
        }
    }

    search* search_;
    meter* work_;
    relaxation relaxed_;
};

}  // namespace rackfit::detail::defrag
