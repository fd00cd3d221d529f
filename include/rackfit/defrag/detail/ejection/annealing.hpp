#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/ejection/ejection_chain.hpp>
#include <rackfit/defrag/detail/ejection/model_reader.hpp>
#include <rackfit/defrag/detail/search/search.hpp>

namespace rackfit::detail::defrag {

/// Simulated annealing on an `arrangement`.
///
/// A step upsets a little of it, mends that by an ejection chain, and sends home whoever can go. An
/// item that is left unplaced pays a penalty, which rises for as long as any does, so the search
/// passes through arrangements that do not work on its way to cheaper ones that do. It proves
/// nothing.
///
/// Its course does not depend on the budget, so more work never leaves a dearer plan.
class annealing {
public:
    /// The model must outlive it.
    explicit annealing(const ejection_model& model)
        : model_{&model},
          state_{model},
          chain_{model, state_, dice_},
          penalty_{4 * model_->node_price},
          cycle_{steps_per_unplaced * (state_.unplaced().size() + 4)} {}

    annealing(const annealing&) = delete;
    annealing& operator=(const annealing&) = delete;
    ~annealing() = default;

    /// Whether it has gone so long without a better arrangement that none is likely.
    [[nodiscard]] bool has_stalled() const noexcept {
        return steps_ > patience_per_item * model_->items.size() + 4 * improved_at_;
    }

    /// Goes on for about so much work, and proposes the best that it has found.
    void advance(search& shared, std::uint64_t amount, meter& work) {
        std::optional<solution> found;
        for (std::uint64_t done = 0; done < amount && !has_stalled() && !work.spent();) {
            step();
            std::uint64_t spent = std::exchange(work_, 0) + chain_.take_work();
            if (is_best()) {
                best_price_ = state_.price();
                improved_at_ = steps_;
                found.emplace().displaced = state_.to_choice();
                found->guide = state_.guide_for(found->displaced);
                spent += 64 * found->guide.size();
                if (shared.is_enough(found->displaced)) done = amount;
            }
            done += spent;
            work.spend(spent);
        }
        if (found) shared.propose(*found, work);
    }

    /// Goes on as if only so many items were waiting. \pre They are no fewer than are placed.
    void require(std::uint32_t items) {
        state_.require(items);
        best_price_ = std::numeric_limits<std::int64_t>::max();
        improved_at_ = steps_;
    }

    /// Goes on from a choice that another solver made.
    void restart_from(const choice& displaced) {
        std::vector<action> actions(model_->given->occupants.size());
        for (const auto [occupant, what] : displaced) actions[occupant] = what;
        state_ = arrangement{*model_};
        chain_.start();
        for (std::uint32_t number = 1; number < model_->parties.size(); ++number) {
            const party& each = model_->parties[number];
            const action what = actions[each.occupants.front()];
            if (what != state_.action_of(number) && each.may.has(what)) state_.decide(number, what);
            state_.keeps_quotas() ? state_.keep() : state_.undo();
        }
        chain_.run(0);
        state_.keep();
        work_ += 32 * model_->items.size();
    }

private:
    static constexpr std::uint64_t steps_per_unplaced = 200;  // In the first cycle.
    static constexpr std::uint64_t patience_per_item = 2000;
    static constexpr std::uint64_t coldest = 4;  // In sixteenths of the price of a node.
    static constexpr std::uint64_t hottest = 32;
    static constexpr std::uint32_t longest_chain = 6;
    static constexpr std::int64_t steps_to_double = 256;  // Of the penalty, roughly.

    [[nodiscard]] bool is_best() const noexcept {
        return state_.unplaced().empty() && state_.keeps_quotas() && state_.price() < best_price_;
    }

    [[nodiscard]] std::int64_t energy() noexcept {
        work_ += state_.unplaced().size();
        return state_.price() + penalty_ * state_.unplaced_weight() / 32;
    }

    /// A draw from an exponential distribution, whose mean falls over each cycle. Cycles grow
    /// longer.
    [[nodiscard]] std::int64_t tolerance() {
        if (++cooled_ == cycle_) std::tie(cooled_, cycle_) = std::pair{0, cycle_ + cycle_ / 2};
        const auto heat =
            static_cast<std::int64_t>(coldest + hottest * (cycle_ - cooled_) / cycle_);
        const std::int64_t halvings = std::countr_zero(dice_.below(1U << 30U) | 1U << 12U);
        const std::int64_t draw = 8 * halvings + dice_.below(8);
        return model_->node_price * heat * draw / 128;
    }

    void step() {
        ++steps_;
        const std::int64_t before = energy();
        chain_.start();
        upset();
        chain_.run(1 + dice_.below(longest_chain));
        send_home();
        work_ += 100 + 16 * state_.changes().size();
        if (const std::int64_t slack = tolerance();
            state_.keeps_quotas() && (is_best() || energy() <= before + slack)) {
            state_.keep();
        } else {
            state_.undo();
        }
        const std::int64_t change = penalty_ / steps_to_double + 1;
        penalty_ = std::clamp(state_.unplaced().empty() ? penalty_ - change : penalty_ + change,
                              model_->node_price, 1024 * model_->node_price);
    }

    /// One of the moves, each with its chance in eighths.
    void upset() {
        if (!state_.unplaced().empty() && dice_.below(2) == 0) {
            const std::uint32_t number = dice_.one_of(state_.unplaced());
            if (dice_.below(4) == 0) chain_.lift_fellows(number);
            return;
        }
        const std::uint32_t number = dice_.one_of(state_.displaced());
        const party& each = model_->parties[number];
        const std::uint32_t kind = dice_.below(8);
        if (kind < 3 && each.may.has(action::stay)) {
            recall(number);
        } else if (kind == 7) {
            unsettle_any();
        } else if (state_.action_of(number) == action::evict) {
            if (each.may.has(action::move)) chain_.unsettle(number);
        } else if (kind == 6 && each.may.has(action::evict)) {
            state_.decide(number, action::evict);
        } else {
            chain_.upset(each);
        }
    }

    /// Moves a job that is in nobody's way, in case it leaves better holes elsewhere.
    void unsettle_any() {
        const std::uint32_t number = dice_.below(model_->parties.size());
        if (model_->parties[number].may.has(action::move)) state_.decide(number, action::move);
    }

    /// Makes a party stay, and ejects whatever has taken its nodes.
    void recall(std::uint32_t number) {
        for (const std::uint32_t home : model_->parties[number].homes) {
            while (const auto other = intruder(home)) state_.lift(*other);
            chain_.spare(home);
        }
        state_.decide(number, action::stay);
    }

    [[nodiscard]] std::optional<std::uint32_t> intruder(std::uint32_t number) {
        const item& home = model_->items[number];
        work_ += 4;
        for (const std::uint32_t other : state_.residents(home.home.bin)) {
            if ((state_.spot_of(other).nodes & home.home.nodes) != 0 &&
                model_->items[other].party != home.party)
                return other;
        }
        return std::nullopt;
    }

    /// Recalls each party whose nodes this step has left free.
    void send_home() {
        for (std::size_t at = 0, end = state_.changes().size(); at < end; ++at) {
            const spot left = state_.changes()[at].before;
            if (left.nodes == 0) continue;
            for (const std::uint32_t home : model_->homes_in[left.bin]) {
                const std::uint32_t number = model_->items[home].party;
                const party& each = model_->parties[number];
                if ((model_->items[home].home.nodes & left.nodes) != 0 &&
                    state_.action_of(number) != action::stay && each.may.has(action::stay) &&
                    std::ranges::none_of(
                        each.homes, [&](std::uint32_t any) { return intruder(any).has_value(); }))
                    state_.decide(number, action::stay);
            }
        }
    }

    const ejection_model* model_;
    dice dice_;
    arrangement state_;
    ejection_chain chain_;

    std::int64_t penalty_;  ///< For each node of a typical item.
    std::int64_t best_price_ = std::numeric_limits<std::int64_t>::max();
    std::uint64_t cycle_;  ///< Steps, as are the next three.
    std::uint64_t cooled_ = 0;
    std::uint64_t steps_ = 0;
    std::uint64_t improved_at_ = 0;
    std::uint64_t work_ = 0;
};

}  // namespace rackfit::detail::defrag
