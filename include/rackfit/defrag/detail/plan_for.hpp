#pragma once

/// \file
/// From a goal to its plan or its refusal.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <utility>

#include <rackfit/defrag/detail/explain.hpp>
#include <rackfit/defrag/detail/steps/write_plan.hpp>

namespace rackfit::detail::defrag {

/// Checks the options, and reads the jobs.
[[nodiscard]] inline result<> prepare(job_reader& jobs, const defrag_options& options) {
    if (auto valid = validate(options); !valid) return valid;
    return jobs.read_all();
}

[[nodiscard]] inline numbered_plan bounded(numbered_plan made, std::int64_t bound) {
    made.lower_bound = bound;
    made.optimal = made.cost == bound;
    return made;
}

[[nodiscard]] inline result<numbered_plan, refusal> plan_for(const state_view& view,
                                                             job_reader& jobs,
                                                             const objective& target,
                                                             const defrag_options& options) {
    if (auto ready = prepare(jobs, options); !ready) return ready.error();
    problem_reader reader{view, jobs, target, options};
    auto given = reader.read();
    if (!given) return given.error();
    meter work{options.budget};
    const verdict decided = decide(*given, options, work);
    if (!decided.displaced) {
        if (!decided.is_proved)
            return error{status::unknown,
                         text("no plan was found within the budget, and none costs less than ",
                              decided.bound)};
        if (!target.wants_reason) return error{status::blocked, {}};
        return explain_failure(*given, reader, options, work);
    }
    auto made = write_plan(*given, *decided.displaced, options);
    if (!made) {
        // Without cycles, one job at a time is enough. The first bound holds for all plans, so it
        // stands.
        given->is_direct = true;
        const verdict direct = decide(*given, options, work);
        if (direct.displaced) made = write_plan(*given, *direct.displaced, options);
    }
    if (!made) {
        return error{status::unknown,
                     "no plan was found that keeps the limit on an owner's jobs at once"};
    }
    made->drained = target.drained;
    return bounded(std::move(*made), decided.bound);
}

/// The most slices that the limits allow, by a binary search in which any plan will do.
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
        const choice best = most_slices(work);
        if (reached_ == at_start_)
            return numbered_plan{.optimal = is_greatest_, .time = options_->now};
        ask_for(reached_);
        const verdict decided = decide(*problem_, *options_, work, seek::cheapest, best);
        auto made = write_plan(*problem_, *decided.displaced, *options_);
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
    [[nodiscard]] choice most_slices(meter& work) {
        std::uint32_t most =
            slices_in(*problem_->shape, free_after(optimistic_choice(problem_->allowed)), slice_);
        choice best;
        while (reached_ < most) {
            const std::uint32_t slices = most - (most - reached_) / 2;
            ask_for(slices);
            meter share{
                work,
                work.left() / (static_cast<std::uint64_t>(std::bit_width(most - reached_)) + 1)};
            verdict found = decide(*problem_, *options_, share, seek::any);
            if (found.displaced) {
                reached_ = slices;
                best = std::move(*found.displaced);
            } else {
                most = slices - 1;
                is_greatest_ = found.is_proved;
            }
        }
        is_greatest_ = is_greatest_ && !problem_->is_direct;
        return best;
    }

    problem* problem_;
    const defrag_options* options_;
    std::uint32_t slice_;
    node_set idle_;
    std::uint32_t at_start_;
    std::uint32_t reached_;
    bool is_greatest_ = true;
};

[[nodiscard]] inline result<numbered_plan, refusal> plan_for(const state_view& view,
                                                             job_reader& jobs, consolidate goal,
                                                             defrag_options options) {
    constexpr std::int64_t hour = 3600;
    if (goal.slice == 0 || goal.slice > max_nodes)
        return invalid("slice: must be 1 to ", max_nodes);
    if (auto ready = prepare(jobs, options); !ready) return ready.error();
    options.evict_below.reset();
    options.limits.window = options.limits.window.value_or(hour);
    const objective nothing;
    auto given = problem_reader{view, jobs, nothing, options}.read();
    if (!given) return given.error();
    meter work{options.budget};
    for (const bool is_direct : {false, true}) {
        given->is_direct = is_direct;
        if (auto made = consolidation{*given, goal.slice, options}.run(work))
            return std::move(*made);
    }
    return numbered_plan{.optimal = false, .time = options.now};
}

}  // namespace rackfit::detail::defrag
