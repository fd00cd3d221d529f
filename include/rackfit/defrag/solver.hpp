#pragma once

/// \file
/// The ways to choose whom to disturb. Solvers in a chain share their best plan and their bound,
/// and one is skipped if those before it have settled the matter.

#include <concepts>
#include <cstdint>
#include <limits>
#include <utility>

#include <rackfit/defrag/detail/search/branch_and_bound.hpp>
#include <rackfit/defrag/detail/search/greedy.hpp>
#include <rackfit/defrag/search.hpp>

namespace rackfit {

/// `greedy_solver`, `exact_solver`, a `chain`, or a host's own callable.
template <class Solver>
concept defrag_solver =
    std::copy_constructible<Solver> && std::invocable<const Solver&, defrag_search&>;

/// Clears the cheapest slots, and displaces more jobs until those moved fit. It takes a few passes
/// over the jobs. Its plan may be needlessly dear, and it may find none where one exists.
struct greedy_solver {
    /// The most of the budget that it may use.
    std::uint64_t work = std::numeric_limits<std::uint64_t>::max();

    /// For the planner to call: a host only names the solver in its options.
    void operator()(defrag_search& search) const {
        detail::meter share{search.shared_->work(), work};
        detail::defrag::greedy_search{*search.shared_, share}.run();
    }
};

/// Branch and bound on a Lagrangian relaxation. Given the work, it finds the cheapest plan or
/// proves that there is none; cut short, it leaves its best plan and a true lower bound.
struct exact_solver {
    /// The most of the budget that it may use.
    std::uint64_t work = std::numeric_limits<std::uint64_t>::max();

    /// For the planner to call: a host only names the solver in its options.
    void operator()(defrag_search& search) const {
        detail::meter share{search.shared_->work(), work};
        detail::defrag::branch_and_bound{*search.shared_, share}.run();
    }
};

/// A solver that runs each of `solvers` in turn.
template <defrag_solver... Solvers>
[[nodiscard]] auto chain(Solvers... solvers) {
    return [... solvers = std::move(solvers)](defrag_search& search) {
        ((search.is_closed() ? void() : void(solvers(search))), ...);
    };
}

}  // namespace rackfit
