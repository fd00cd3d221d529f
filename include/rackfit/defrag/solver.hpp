#pragma once

/// \file
/// The ways to choose whom to disturb. Solvers in a chain share their best plan and their bound,
/// and one is skipped if those before it have settled the matter.

#include <concepts>
#include <cstdint>
#include <limits>
#include <utility>

#include <rackfit/defrag/detail/branch_and_bound.hpp>
#include <rackfit/defrag/detail/greedy.hpp>

namespace rackfit {

/// `greedy_solver`, `exact_solver`, or a `chain` of them.
template <class Solver>
concept defrag_solver =
    std::copy_constructible<Solver> && std::invocable<const Solver&, detail::defrag::search&>;

/// Clears the cheapest slots, and lifts more jobs until those moved fit. It takes a few passes over
/// the jobs. Its plan may be needlessly dear, and it may find none where one exists.
struct greedy_solver {
    /// The most of the budget that it may use.
    std::uint64_t work = std::numeric_limits<std::uint64_t>::max();

    /// For the planner to call: a host only names the solver in its options.
    void operator()(detail::defrag::search& shared) const {
        detail::meter share{shared.work(), work};
        if (!shared.is_closed()) detail::defrag::greedy_search{shared, share}.run();
    }
};

/// Branch and bound on a Lagrangian relaxation. Given the work, it finds the cheapest plan or
/// proves that there is none; cut short, it leaves its best plan and a true lower bound.
struct exact_solver {
    /// The most of the budget that it may use.
    std::uint64_t work = std::numeric_limits<std::uint64_t>::max();

    /// For the planner to call: a host only names the solver in its options.
    void operator()(detail::defrag::search& shared) const {
        detail::meter share{shared.work(), work};
        if (!shared.is_closed()) detail::defrag::branch_and_bound{shared, share}.run();
    }
};

/// A solver that runs each of `solvers` in turn.
template <defrag_solver... Solvers>
[[nodiscard]] auto chain(Solvers... solvers) {
    return [... solvers = std::move(solvers)](detail::defrag::search& shared) {
        (solvers(shared), ...);
    };
}

namespace detail::defrag {

/// A short exact search settles nearly every problem. For the others, the greedy one makes sure of
/// a plan before the exact one spends the rest of the budget.
inline void solve_by_default(search& shared) {
    const std::uint64_t budget = shared.work().left();
    chain(exact_solver{budget / 16}, greedy_solver{budget / 4}, exact_solver{})(shared);
}

}  // namespace detail::defrag
}  // namespace rackfit
