#pragma once

/// \file
/// The order in which to empty racks, found on bare counts of nodes.
///
/// A job moves only once if all of it goes to racks that are done. Those gain a rack with each wave
/// and lose what moves in, so the order decides whether there is room for each job when its turn
/// comes. A greedy rule plays the whole maintenance many times, with weights drawn at random, and
/// the cheapest play wins.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/core/detail/dice.hpp>
#include <rackfit/core/detail/meter.hpp>
#include <rackfit/core/limits.hpp>
#include <rackfit/core/small_vector.hpp>
#include <rackfit/topology/tree.hpp>

namespace rackfit::detail::waves {

/// Racks by their number of free nodes.
class room_counts {
public:
    explicit room_counts(std::uint32_t largest) : racks_(largest + 1) {}

    void add(std::uint32_t room) { ++racks_[room]; }

    /// Takes nodes from the tightest rack that has them. False if none has.
    bool take(std::uint32_t nodes) {
        for (std::uint32_t room = nodes; room < racks_.size(); ++room) {
            if (racks_[room] == 0) continue;
            --racks_[room];
            ++racks_[room - nodes];
            return true;
        }
        return false;
    }

    /// A free node is worth `base`, and one more for each in its rack.
    [[nodiscard]] std::int64_t worth(std::int64_t base) const noexcept {
        std::int64_t total = 0;
        for (std::int64_t room = 0; const std::uint32_t racks : racks_) {
            total += racks * room * (base + room);
            ++room;
        }
        return total;
    }

    [[nodiscard]] std::uint32_t largest() const noexcept { return size32(racks_) - 1; }

private:
    small_vector<std::uint32_t, 19> racks_;
};

/// The racks that wait are numbered, and their jobs too.
struct counts {
    struct slice {
        std::uint32_t rack;
        std::uint32_t nodes;
    };

    struct job {
        std::int64_t cost = 0;
        std::uint32_t nodes = 0;
        small_vector<slice, 2> slices{};  ///< Those in racks that wait, the largest first.
    };

    struct rack {
        std::uint32_t free = 0;
        bool is_blocked = false;
        small_vector<std::uint32_t, 8> jobs{};  ///< The largest first. Some may have left.
    };

    room_counts done;
    std::vector<rack> racks{};
    std::vector<job> jobs{};  ///< The largest first.
};

struct wave {
    std::vector<std::uint32_t> racks{};
    std::int64_t cost = 0;
};

/// One play of the greedy rule.
class play {
public:
    /// `chance` and `work` must outlive it.
    play(counts start, dice& chance, meter& work)
        : state_{std::move(start)},
          dice_{&chance},
          work_{&work},
          base_{state_.done.largest() * std::int64_t{chance.below(5)} / 2},
          eagerness_{chance.below(7)},
          noise_{1 + chance.below(4)},
          is_moving_(state_.jobs.size()),
          is_closed_(state_.racks.size()) {
        for (std::uint32_t rack = 0; rack < state_.racks.size(); ++rack) {
            if (!state_.racks[rack].is_blocked) waiting_.push_back(rack);
        }
        work.spend(32 * (state_.jobs.size() + state_.racks.size()));
    }

    [[nodiscard]] std::vector<wave> run(std::uint32_t at_once) {
        std::vector<wave> waves;
        while (!waiting_.empty()) {
            wave& next = waves.emplace_back();
            movers_.clear();
            for (room_counts left = state_.done; next.racks.size() < at_once && !waiting_.empty();)
                next.racks.push_back(choose(left));
            carry_out(next);
        }
        return waves;
    }

    /// The cost of the moves that left some of a job in a rack that waits.
    [[nodiscard]] std::int64_t waste() const noexcept { return waste_; }

private:
    /// The most racks that one choice weighs, so that a play is linear in the racks.
    static constexpr std::size_t most_weighed = 128;

    [[nodiscard]] static bool take_all(room_counts& rooms, const counts::job& job) {
        room_counts after = rooms;
        const auto fits = [&](counts::slice each) { return after.take(each.nodes); };
        if (!std::ranges::all_of(job.slices, fits)) return false;
        rooms = std::move(after);
        return true;
    }

    [[nodiscard]] bool is_new_mover(std::uint32_t job, std::uint32_t rack) const {
        return !is_moving_[job] &&
               std::ranges::count(state_.jobs[job].slices, rack, &counts::slice::rack) > 0;
    }

    /// Takes the room that the rack's jobs need. The less is wasted, and then the more room is
    /// left, the greater.
    [[nodiscard]] std::pair<std::int64_t, std::int64_t> weigh(std::uint32_t rack,
                                                              room_counts& left) {
        const std::int64_t node = base_ + left.largest();
        std::int64_t waste = 0;
        std::int64_t bonus = node * dice_->below(noise_);
        std::uint32_t room = state_.racks[rack].free;
        for (const std::uint32_t number : state_.racks[rack].jobs) {
            const counts::job& job = state_.jobs[number];
            const bool is_new = is_new_mover(number, rack);
            const bool is_whole = is_new && take_all(left, job);
            if (is_new && !is_whole) waste += job.cost;
            for (const counts::slice each : job.slices) {
                if (each.rack == rack) room += each.nodes;
                // What it frees in other racks comes back when their turn does.
                if (each.rack != rack && is_whole) bonus += node * each.nodes * eagerness_ / 4;
            }
            work_->spend(40 + 20 * job.slices.size());
        }
        return {-waste, left.worth(base_) + room * (base_ + room) + bonus};
    }

    [[nodiscard]] std::uint32_t choose(room_counts& left) {
        const std::size_t weighed = std::min(waiting_.size(), most_weighed);
        std::optional<std::pair<std::pair<std::int64_t, std::int64_t>, std::size_t>> best;
        for (std::size_t at = 0; at < weighed; ++at) {
            if (weighed < waiting_.size())
                std::swap(waiting_[at], waiting_[at + dice_->below(waiting_.size() - at)]);
            room_counts trial = left;
            best = std::max(best, std::optional{std::pair{weigh(waiting_[at], trial), at}});
        }
        const std::uint32_t rack = std::exchange(waiting_[best->second], waiting_.back());
        waiting_.pop_back();
        std::ignore = weigh(rack, left);
        is_closed_[rack] = true;
        for (const std::uint32_t job : state_.racks[rack].jobs) {
            if (!is_new_mover(job, rack)) continue;
            is_moving_[job] = true;
            movers_.push_back(job);
        }
        return rack;
    }

    void carry_out(wave& next) {
        std::ranges::sort(movers_);
        for (const std::uint32_t number : movers_) {
            counts::job& job = state_.jobs[number];
            next.cost += job.cost;
            is_moving_[number] = false;
            if (!take_all(state_.done, job)) continue;
            for (const counts::slice each : job.slices) state_.racks[each.rack].free += each.nodes;
            job.slices.clear();
        }
        for (const std::uint32_t number : movers_) {
            if (!state_.jobs[number].slices.empty()) move_aside(number);
        }
        for (const std::uint32_t rack : next.racks)
            state_.done.add(std::min(state_.racks[rack].free, state_.done.largest()));
    }

    /// Moves only the slices of this wave. They keep out of the racks that are done if they can, as
    /// the job must move again anyway.
    void move_aside(std::uint32_t number) {
        counts::job& job = state_.jobs[number];
        waste_ += job.cost;
        small_vector<counts::slice, 2> left;
        for (const counts::slice each : job.slices) {
            if (!is_closed_[each.rack]) {
                left.push_back(each);
                continue;
            }
            state_.racks[each.rack].free += each.nodes;
            if (const auto rack = tightest_waiting(each.nodes)) {
                state_.racks[*rack].free -= each.nodes;
                auto& jobs = state_.racks[*rack].jobs;
                if (std::ranges::count(jobs, number) == 0) jobs.push_back(number);
                left.push_back({*rack, each.nodes});
            } else if (!state_.done.take(each.nodes)) {
                // Others would have to make room for it, and their nodes are then lost to this
                // rack.
                state_.racks[each.rack].free -= each.nodes;
                waste_ += max_cost;
            }
        }
        job.slices = std::move(left);
    }

    [[nodiscard]] std::optional<std::uint32_t> tightest_waiting(std::uint32_t nodes) {
        std::optional<std::uint32_t> best;
        for (const std::uint32_t rack : waiting_) {
            const std::uint32_t free = state_.racks[rack].free;
            if (free >= nodes && (!best || free < state_.racks[*best].free)) best = rack;
        }
        work_->spend(waiting_.size());
        return best;
    }

    counts state_;
    dice* dice_;
    meter* work_;
    std::int64_t base_;
    std::int64_t eagerness_;  ///< In quarters.
    std::uint32_t noise_;
    std::vector<bool> is_moving_;
    std::vector<bool> is_closed_;
    std::vector<std::uint32_t> waiting_;
    std::vector<std::uint32_t> movers_;
    std::int64_t waste_ = 0;
};

/// The waves of the cheapest play. The first is played whatever the budget, and one that wastes
/// nothing is the last.
[[nodiscard]] inline std::vector<wave> order_waves(const counts& start, std::uint32_t at_once,
                                                   meter& work) {
    constexpr int most_plays = 200;
    dice chance;
    std::vector<wave> best;
    std::optional<std::int64_t> least;
    for (int plays = 0; !least || (plays < most_plays && least > 0 && !work.spent()); ++plays) {
        play trial{start, chance, work};
        std::vector<wave> waves = trial.run(at_once);
        if (least && trial.waste() >= *least) continue;
        least = trial.waste();
        best = std::move(waves);
    }
    return best;
}

}  // namespace rackfit::detail::waves
