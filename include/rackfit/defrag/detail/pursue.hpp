#pragma once

/// \file
/// From a goal to its plan or its refusal.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/explain.hpp>
#include <rackfit/defrag/detail/planner.hpp>
#include <rackfit/model/detail/resize.hpp>

namespace rackfit::detail::defrag {

template <job_occupancy State>
using plan_result = result<basic_defrag_plan<typename State::job_id>, refusal>;

[[nodiscard]] inline error out_of_work(std::int64_t bound) {
    return {status::unknown,
            text("no plan was found within the budget, and none costs less than ", bound)};
}

template <job_occupancy State, disruption_cost<typename State::job_id> Cost>
[[nodiscard]] plan_result<State> pursue(const State& state,
                                        const aim<typename State::job_id>& target, const Cost& cost,
                                        const defrag_options& options) {
    if (auto valid = validate(options); !valid) return valid.error();
    survey seen{state, target, options};
    if (auto read = seen.read_jobs(cost); !read) return read.error();
    meter work{options.budget};
    const verdict decided = decide(seen.given(), options, work);
    if (!decided.lifted && decided.is_proved)
        return explain_failure(state, seen, target, options, work);
    if (!decided.lifted) return out_of_work(decided.bound);

    auto made = write_plan(seen, decided, options);
    if (!made) {
        // Without cycles, one lane is enough. The first bound holds for all plans, so it stands.
        seen.given().is_direct = true;
        verdict direct = decide(seen.given(), options, work);
        direct.bound = decided.bound;
        if (direct.lifted) made = write_plan(seen, direct, options);
    }
    if (!made) {
        return error{status::unknown,
                     "no plan was found that keeps the limit on an owner's jobs at once"};
    }
    made->drained = target.drained;
    return std::move(*made);
}

/// The most slices that the limits allow, by a binary search in which any plan will do.
class consolidation {
public:
    /// All arguments must outlive it.
    consolidation(problem& given, std::uint32_t slice, const defrag_options& options)
        : problem_{&given},
          options_{&options},
          slice_{slice},
          at_start_{slices_in(*given.shape, given.idle, slice)},
          reached_{at_start_} {}

    [[nodiscard]] std::uint32_t gain() const noexcept { return reached_ - at_start_; }

    /// The cheapest choice for the greatest gain. The problem is left asking for that gain.
    [[nodiscard]] verdict run(meter& work) {
        const site kindest = site_without(*problem_, kindest_choice(problem_->allowed));
        std::uint32_t most = slices_in(*problem_->shape, kindest.ordinary, slice_);
        choice best;
        while (reached_ < most) {
            const std::uint32_t slices = most - (most - reached_) / 2;
            ask_for(slices);
            meter share{
                work,
                work.left() / (static_cast<std::uint64_t>(std::bit_width(most - reached_)) + 1)};
            verdict found = decide(*problem_, *options_, share, seek::any);
            if (found.lifted) {
                reached_ = slices;
                best = std::move(*found.lifted);
            } else {
                most = slices - 1;
                is_greatest_ = found.is_proved;
            }
        }
        if (gain() == 0) return {choice{}};
        ask_for(reached_);
        return decide(*problem_, *options_, work, seek::cheapest, best);
    }

    /// What is proved for one slice more is proved for any number.
    [[nodiscard]] bool is_greatest() const noexcept { return is_greatest_; }

private:
    void ask_for(std::uint32_t slices) {
        const request wanted{.nodes = slices * slice_, .slice = slice_};
        problem_->demands = {{wanted, *resolve(*problem_->shape, wanted), wanted.nodes}};
    }

    problem* problem_;
    const defrag_options* options_;
    std::uint32_t slice_;
    std::uint32_t at_start_;
    std::uint32_t reached_;
    bool is_greatest_ = true;
};

/// The slices of `all` that are not idle already.
[[nodiscard]] inline placement slices_to_open(const tree& shape, placement all,
                                              const node_set& idle) {
    drop_pieces(shape, all, [&, whole = all](std::uint32_t slice) {
        return std::ranges::all_of(whole.slice(slice),
                                   [&](node_id node) { return idle.contains(node); });
    });
    return all;
}

template <job_occupancy State, disruption_cost<typename State::job_id> Cost>
[[nodiscard]] plan_result<State> pursue(const State& state, consolidate goal, const Cost& cost,
                                        defrag_options options) {
    constexpr std::int64_t hour = 3600;
    if (goal.slice == 0 || goal.slice > max_nodes)
        return invalid("slice: must be 1 to ", max_nodes);
    if (auto valid = validate(options); !valid) return valid.error();
    options.evict_below.reset();
    options.limits.window = options.limits.window.value_or(hour);
    const aim<typename State::job_id> nothing;
    survey seen{state, nothing, options};
    if (auto read = seen.read_jobs(cost); !read) return read.error();
    meter work{options.budget};
    for (const bool is_direct : {false, true}) {
        seen.given().is_direct = is_direct;
        consolidation tried{seen.given(), goal.slice, options};
        verdict decided = tried.run(work);
        const bool is_greatest = tried.is_greatest() && !is_direct;
        if (tried.gain() == 0) {
            return basic_defrag_plan<typename State::job_id>{.optimal = is_greatest,
                                                             .time = options.now};
        }
        if (is_direct) decided.bound = 0;
        auto made = write_plan(seen, decided, options);
        if (!made) continue;
        made->opened = slices_to_open(state.tree(), made->placements.front(), seen.given().idle);
        made->placements.clear();
        made->gained = tried.gain();
        made->optimal = made->optimal && is_greatest;
        return std::move(*made);
    }
    return basic_defrag_plan<typename State::job_id>{.optimal = false, .time = options.now};
}

}  // namespace rackfit::detail::defrag
