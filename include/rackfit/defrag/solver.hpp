#pragma once

/// \file
/// The ways to choose whom to disturb. Solvers in a chain share their best plan and their bound,
/// and one is skipped if those before it have settled the matter.

#include <concepts>
#include <cstdint>
#include <limits>
#include <utility>

#include <rackfit/defrag/detail/ejection/annealing.hpp>
#include <rackfit/defrag/detail/search/branch_and_bound.hpp>
#include <rackfit/defrag/detail/search/greedy.hpp>
#include <rackfit/defrag/search.hpp>

namespace rackfit {

/// `greedy_solver`, `exact_solver`, `ejection_solver`, a `chain`, or a host's own callable.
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

/// Simulated annealing over ejection chains: a job takes the room of others, which are then housed
/// in turn. It finds cheap plans where the exact search is slow, and proves nothing. It passes if a
/// waiting job takes portions, is exclusive or balanced or has caps, or if jobs may shrink.
struct ejection_solver {
    /// The most of the budget that it may use. It stops sooner once it has long found nothing.
    std::uint64_t work = std::numeric_limits<std::uint64_t>::max();

    /// For the planner to call: a host only names the solver in its options.
    void operator()(defrag_search& search) const {
        using namespace detail::defrag;
        detail::meter share{search.shared_->work(), work};
        const price_scale scale{search.given()};
        if (const auto model = model_reader{search.given(), scale}.read(share))
            annealing{*model}.advance(*search.shared_, work, share);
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
