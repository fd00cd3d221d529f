#pragma once

/// \file
/// The policy that uses time.
///
/// Room in a rack is worth more the more of it there is, and most when it makes a whole slice. A
/// job destroys some of that worth for as long as it stays, and more of it once its neighbours have
/// left. So each rack is scored by the worth that the job takes from it, summed over the job's stay
/// as the neighbours end one by one. Among neighbours that outlast it, that is best fit; a long job
/// beside short ones pays for keeping the rack from falling empty.
///
/// The weights are those that gave the most goodput in simulation.

#include <algorithm>
#include <cstdint>
#include <utility>

#include <rackfit/model/expected_stay.hpp>
#include <rackfit/rules/detail/host/policy_reader.hpp>

namespace rackfit {
namespace detail {

/// The slice size that needs the most whole room: that with the most nodes, weighted by the size.
/// The first few thousand jobs are sample enough.
template <job_occupancy State>
[[nodiscard]] std::uint32_t dominant_slice(const State& state, std::uint32_t largest) {
    small_vector<std::uint64_t, 32> weights(largest + 1);
    for (std::uint32_t left = 4096; const auto& job : state.jobs()) {
        if (left-- == 0) break;
        for (const placement& role : job.roles) {
            const std::uint32_t unit = role.request.slice + role.request.spares;
            if (unit <= largest) weights[unit] += std::uint64_t{unit} * role.nodes.size();
        }
    }
    const auto heaviest = std::max_element(weights.begin(), weights.end()) - weights.begin();
    return std::max(static_cast<std::uint32_t>(heaviest), 1U);
}

}  // namespace detail

/// Groups jobs that are expected to end together, so that racks fall empty whole. A `pinned` job
/// also prefers racks that other pinned jobs have spoilt for defragmentation already. Above the
/// racks it is best fit. It serves one request on one state, which must outlive it and not change.
///
/// Scoring a rack takes a pass over its nodes. So on more than 256 racks, a job that fits in one
/// chooses among about 256: the first few for each number of free nodes.
template <attributed_occupancy State>
class end_together {
public:
    /// For a job that starts `now`. It reads a sample of the jobs, to learn what slices they want.
    end_together(const State& state, const request& wanted, std::int64_t now, bool pinned = false)
        : state_{&state},
          level_{state.tree().rack_level()},
          size_{state.tree().largest_domain(level_)},
          slice_{detail::dominant_slice(state, state.tree().largest_domain(level_))},
          unit_{std::max(wanted.slice + wanted.spares, 1U)},
          slices_{std::max(wanted.nodes / std::max(wanted.slice, 1U), 1U)},
          stay_{detail::expected_stay(now, wanted.duration)},
          is_pinned_{pinned} {}

    /// The worth that the job would take from the rack; above the racks, the free nodes.
    [[nodiscard]] std::int64_t operator()(const candidate& each) const {
        if (each.level < level_) return each.free;
        const tree& shape = state_->tree();
        const node_range nodes = shape.nodes(shape.domain_of(shape.nodes(each.domain)[0], level_));
        const std::int64_t taken = std::max(std::min(slices_, each.free / unit_) * unit_, 1U);
        std::int64_t idle = 0;
        for (const node_id node : nodes) idle += state_->is_free(node) ? 1 : 0;
        const std::int64_t room = std::max<std::int64_t>(idle, each.free);

        const neighbours others = neighbours_in(nodes);
        std::int64_t score = loss(others, room, taken, false);
        if (is_pinned_) score += loss(others, room, taken, true);
        // Room beside jobs that stay long is better kept for another that does.
        const std::int64_t longest = others.empty() ? 0 : others.back().left;
        return score + whole * longest / (longest + length()) * size_ * 3 / 5;
    }

private:
    struct neighbour {
        std::int64_t left;  ///< Seconds until it is expected to end.
        std::uint32_t nodes;
        bool is_movable;
    };
    using neighbours = small_vector<neighbour, 18>;

    /// Shares of a stay are counted in this many parts.
    static constexpr std::int64_t whole = 1024;

    [[nodiscard]] std::int64_t length() const noexcept { return stay_.until - stay_.from; }

    /// The tenants of a node count as one job, which ends with the last of them.
    [[nodiscard]] neighbour neighbour_on([[maybe_unused]] node_id node,
                                         const basic_job<typename State::job_id>& runner) const {
        neighbour all{0, 0, true};
        const auto add = [&](const auto& job) {
            // Estimates err, so a job that is nearly due, or overdue, is given a quarter more.
            const period stay = rackfit::expected_stay(job);
            all.left = std::max({all.left, stay.until - stay_.from, (stay.until - stay.from) / 4});
            all.is_movable = all.is_movable && job.terms.movable;
        };
        add(runner);
        if constexpr (requires { state_->tenants_on(node); }) {
            for (const auto* tenant : state_->tenants_on(node)) add(*tenant);
        }
        return all;
    }

    /// The jobs on these nodes, the first to end first.
    [[nodiscard]] neighbours neighbours_in(node_range nodes) const {
        neighbours found;
        const basic_job<typename State::job_id>* last = nullptr;
        for (const node_id node : nodes) {
            const auto* job = state_->job_on(node);
            if (job == nullptr) continue;
            if (std::exchange(last, job) != job) found.push_back(neighbour_on(node, *job));
            ++found.back().nodes;
        }
        std::ranges::sort(found, {}, &neighbour::left);
        return found;
    }

    /// In parts of a node, of which there are twice the size of a rack.
    [[nodiscard]] std::int64_t worth(std::int64_t room) const noexcept {
        return 3 * room * room + 2 * size_ * (room - room % slice_);
    }

    /// The worth lost for each node taken, over the stay. Its last seventh is left out, since ends
    /// that near each other cannot be told apart.
    [[nodiscard]] std::int64_t loss(const neighbours& others, std::int64_t room, std::int64_t taken,
                                    bool without_movable) const {
        const std::int64_t horizon = length() - length() / 7;
        const auto rate = [&] { return worth(room) - worth(room - taken); };
        const auto is_gone = [&](const neighbour& one) {
            return without_movable && one.is_movable;
        };
        for (const neighbour& each : others) room += is_gone(each) ? each.nodes : 0;
        std::int64_t total = 0;
        std::int64_t past = 0;
        for (const neighbour& each : others) {
            if (is_gone(each)) continue;
            const std::int64_t share = whole * std::min(each.left, horizon) / horizon;
            total += (share - past) * rate();
            past = share;
            room += each.nodes;
        }
        return (total + (whole - past) * rate()) / taken;
    }

    const State* state_;
    level_id level_;
    std::int64_t size_;
    std::int64_t slice_;
    std::uint32_t unit_;
    std::uint32_t slices_;
    period stay_;
    bool is_pinned_;
};

namespace detail {

template <attributed_occupancy State>
inline constexpr std::uint32_t leaves_scored<end_together<State>> = 256;

}  // namespace detail
}  // namespace rackfit
