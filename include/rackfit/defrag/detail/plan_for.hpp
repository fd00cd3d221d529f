#pragma once

/// \file
/// From a goal to its plan or its refusal.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include <rackfit/defrag/detail/entries.hpp>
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

/// What it takes to read a state into a problem.
[[nodiscard]] inline std::uint64_t work_to_read(const state_view& view,
                                                const job_reader& jobs) noexcept {
    return 32 * std::uint64_t{jobs.size()} + 2 * std::uint64_t{view.shape().nodes().size()};
}

/// The same choice among the occupants of a problem in which jobs may shrink.
[[nodiscard]] inline solution evicting_whole(const problem& given, solution known) {
    for (std::uint32_t number = 0; number < given.occupants.size(); ++number) {
        const occupant& rest = given.occupants[number];
        if (rest.whole != number && !rest.shrinking &&
            std::ranges::binary_search(known.displaced, displacement{rest.whole, action::evict}))
            known.displaced.push_back({number, action::evict});
    }
    return known;
}

/// The budget is that of `work`, and not of the options.
template <class>
result<numbered_plan, refusal> plan_for(const state_view& view, job_reader& jobs,
                                        const objective& target, const defrag_options& options,
                                        meter& work) {
    if (auto ready = prepare(jobs, options); !ready) return ready.error();
    work.spend(work_to_read(view, jobs));
    problem_reader reader{view, jobs, target, options};
    auto given = reader.read(options.shrink);
    if (!given) return given.error();
    solution known;
    if (!given->shrinkings.empty()) {
        // Only the exact search shrinks jobs, so it starts from the best plan that shrinks none.
        meter share{work, work.left() / 2};
        const verdict whole =
            decide(*problem_reader{view, jobs, target, options}.read(), options, share);
        if (whole.best) known = evicting_whole(*given, *whole.best);
    }
    const verdict decided = decide(*given, options, work, seek::cheapest, known);
    if (!decided.best) {
        if (!decided.is_proved)
            return error{status::unknown,
                         text("no plan was found within the budget, and none costs less than ",
                              decided.bound)};
        if (!target.wants_reason) return error{status::blocked, {}};
        return explain_failure(*given, reader, options, work);
    }
    auto made = write_plan(*given, *decided.best, options, work);
    if (!made) {
        // Without cycles, one job at a time is enough. The first bound holds for all plans, so it
        // stands.
        given->is_direct = true;
        meter again = work.apart(std::max(work.left(), options.budget.work / 4));
        const verdict direct = decide(*given, options, again);
        if (direct.best) made = write_plan(*given, *direct.best, options, work);
    }
    if (!made) {
        return error{status::unknown,
                     "no plan was found that keeps the limit on an owner's jobs at once"};
    }
    made->drained = target.drained;
    made->reason = target.reason;
    return bounded(std::move(*made), decided.bound);
}

}  // namespace rackfit::detail::defrag
