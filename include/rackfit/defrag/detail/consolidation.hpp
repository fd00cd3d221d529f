#pragma once

/// \file
/// The goal of gaining slices, as a series of searches for room.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include <rackfit/defrag/detail/plan_for.hpp>

namespace rackfit::detail::defrag {

/// The most slices that the limits allow, and then the cheapest plan for so many.
///
/// It asks for ever more, in steps that double while any plan is found. Each search gets a fixed
/// amount of work, which grows only when one more slice is beyond it. So a hard target cannot
/// starve the easy ones, and a larger budget goes the same way further. Half the budget is kept
/// for the cheapest plan.
class consolidation {
public:
    /// All arguments must outlive it.
    consolidation(problem& given, std::uint32_t slice, const defrag_options& options)
        : problem_{&given},
          options_{&options},
          slice_{slice},
          idle_{free_after({})},
          at_start_{slices_in(*given.shape, idle_, slice)},
          reached_{at_start_} {}

    /// Nothing if the limit on an owner's jobs at once allows the moves no order.
    [[nodiscard]] std::optional<numbered_plan> run(meter& work) {
        meter half{work, work.left() / 2};
        const solution best = most_slices(half);
        if (reached_ == at_start_)
            return numbered_plan{.optimal = is_greatest_, .time = options_->now};
        ask_for(reached_);
        const verdict decided =
            work.spent() ? verdict{} : decide(*problem_, *options_, work, seek::cheapest, best);
        auto made = write_plan(*problem_, decided.best.value_or(best), *options_, work);
        if (!made) return made;
        made = bounded(std::move(*made), problem_->is_direct ? 0 : decided.bound);
        made->optimal = made->optimal && is_greatest_;
        made->gained = reached_ - at_start_;
        const placement all = std::exchange(made->placements, {}).front();
        const auto is_idle = [&](node_id node) { return idle_.contains(node); };
        drop_pieces(*problem_->shape, made->opened = all, [&](std::uint32_t slice) {
            return std::ranges::all_of(all.slice(slice), is_idle);
        });
        return made;
    }

private:
    void ask_for(std::uint32_t slices) {
        const tree& shape = *problem_->shape;
        request wanted{.nodes = slices * slice_, .slice = slice_};
        if (shape.hierarchy().disconnected) wanted.at_most = {{shape.name(level_id{0}), max_nodes}};
        problem_->demands = {
            demand_for(shape, wanted, {expected_stay(options_->now, std::nullopt)})};
    }

    [[nodiscard]] node_set free_after(const choice& displaced) {
        ask_for(1);
        return *choice_problem{*problem_, displaced}.placing().roles.front().usable;
    }

    /// The gain is proved the greatest if one slice more is proved out of reach.
    [[nodiscard]] solution most_slices(meter& work) {
        std::uint32_t most =
            slices_in(*problem_->shape, free_after(optimistic_choice(problem_->allowed)), slice_);
        solution best;
        std::uint64_t turn = 4 * work_per_choice(*problem_);
        for (std::uint32_t step = 1;
             reached_ < most && work.spend(work_to_read(problem_->view, *problem_->jobs));) {
            step = std::min(step, most - reached_);
            ask_for(reached_ + step);
            meter share{work, turn};
            verdict found = decide(*problem_, *options_, share, seek::any);
            if (found.best) {
                best = std::move(*found.best);
                reached_ += std::exchange(step, 2 * step);
                continue;
            }
            if (found.is_proved) most = reached_ + step - 1;
            if (!found.is_proved && step == 1) {
                meter longer{work, 8 * turn};
                if (!options_->solver) add_slices_by_annealing(best, most, longer);
                turn = std::min(2 * turn, work.left());
            }
            step = std::max(step / 4, 1U);
        }
        is_greatest_ = reached_ == most && !problem_->is_direct;
        return best;
    }

    /// One slice more is far easier to find from an arrangement with all the others than afresh. So
    /// one annealing goes on through all the targets, and heeds costs only if they are limited.
    void add_slices_by_annealing(solution& best, std::uint32_t most, meter& work) {
        if (annealed_for_ == 0) {
            annealed_for_ = at_start_ + 1;
            ask_for(most);
            const price_scale scale{*problem_};
            model_ = model_reader{*problem_, scale}.read(work);
            if (model_ && !options_->limits.cost) model_->level_prices();
            if (model_) annealing_.emplace(*model_).require(annealed_for_);
        }
        for (; annealing_ && reached_ < most; annealing_->require(++annealed_for_)) {
            ask_for(annealed_for_);
            search shared{*problem_, work, seek::any};
            annealing_->advance(shared, work.left(), work);
            if (!shared.best()) return;
            if (annealed_for_ > reached_) best = *shared.best();
            reached_ = std::max(reached_, annealed_for_);
        }
    }

    problem* problem_;
    const defrag_options* options_;
    std::uint32_t slice_;
    node_set idle_;
    std::uint32_t at_start_;
    std::uint32_t reached_;
    bool is_greatest_ = true;
    std::optional<ejection_model> model_;
    std::optional<annealing> annealing_;
    std::uint32_t annealed_for_ = 0;  ///< Slices.
};

template <class>
result<numbered_plan, refusal> plan_for(const state_view& view, job_reader& jobs, consolidate goal,
                                        defrag_options options, meter& work) {
    constexpr std::int64_t hour = 3600;
    if (goal.slice == 0 || goal.slice > max_nodes)
        return invalid("slice: must be 1 to ", max_nodes);
    if (auto ready = prepare(jobs, options); !ready) return ready.error();
    forbid_evictions(options);
    options.limits.window = options.limits.window.value_or(hour);
    const objective nothing;
    auto given = problem_reader{view, jobs, nothing, options}.read();
    if (!given) return given.error();

    meter again = work.apart(options.budget.work / 4);
    for (const bool is_direct : {false, true}) {
        given->is_direct = is_direct;
        if (auto made = consolidation{*given, goal.slice, options}.run(is_direct ? again : work))
            return std::move(*made);
    }
    return numbered_plan{.optimal = false, .time = options.now};
}

}  // namespace rackfit::detail::defrag
