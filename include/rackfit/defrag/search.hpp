#pragma once

/// \file
/// What a solver sees of a defragmentation, and how it answers. A host's own solver needs nothing
/// else.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <rackfit/defrag/detail/search/search.hpp>

namespace rackfit {

/// One part of a solver's answer.
struct disturbance {
    std::uint32_t candidate = 0;        ///< Below `defrag_search::candidates()`.
    disruption how = disruption::move;  ///< What is to become of it.
};

/// A solver chooses whom to disturb, among the jobs that are *candidates*. This accepts a choice
/// only once it has placed everybody under all their rules, so no solver can cause a plan that does
/// not work.
///
/// One call of a planner may run its solver on several searches, whose costs need not be the
/// host's.
class defrag_search {
public:
    /// The planner makes it.
    explicit defrag_search(detail::defrag::search& shared) noexcept : shared_{&shared} {}

    /// The machines.
    [[nodiscard]] const rackfit::tree& tree() const noexcept { return *given().shape; }

    /// How many there are. Jobs that may not be disturbed are not among them. Where jobs may
    /// shrink, each piece that one may give up is a candidate too.
    [[nodiscard]] std::uint32_t candidates() const noexcept {
        return detail::size32(given().occupants);
    }

    /// Where a candidate lies.
    [[nodiscard]] const role_list& roles(std::uint32_t candidate) const {
        return given().roles_of(candidate);
    }

    /// Whether every choice must have it, as it lies on nodes that are to be drained.
    [[nodiscard]] bool must_leave(std::uint32_t candidate) const noexcept {
        return !given().allowed[candidate].has(detail::defrag::action::stay);
    }

    /// What disturbing it so costs, or nothing if that is not allowed.
    [[nodiscard]] std::optional<std::int64_t> cost(std::uint32_t candidate,
                                                   disruption how) const noexcept {
        const auto what = detail::defrag::action_for(how);
        if (!given().allowed[candidate].has(what) ||
            given().disruption_of({candidate, what}) != how)
            return std::nullopt;
        return given().occupants[candidate].cost[what];
    }

    /// Offers a choice, in any order. `ok` means that it is now the best.
    ///
    /// \return Otherwise `blocked` if it does not reach the goal, passes a limit or is no cheaper
    /// than the best; `unknown` if the work ran out; or `invalid` if it does what is not allowed.
    status propose(std::span<const disturbance> chosen) {
        std::vector<detail::defrag::action> actions(candidates());
        for (const auto [candidate, how] : chosen) {
            if (candidate >= candidates() || !cost(candidate, how)) return status::invalid;
            actions[candidate] = detail::defrag::action_for(how);
        }
        for (std::uint32_t candidate = 0; candidate < candidates(); ++candidate) {
            if (!given().allowed[candidate].has(actions[candidate])) return status::invalid;
        }
        const detail::fit verdict =
            shared_->propose(detail::defrag::choice_of(actions), shared_->work());
        if (verdict == detail::fit::unknown) return status::unknown;
        return verdict == detail::fit::yes ? status::ok : status::blocked;
    }

    /// Only a choice that costs less than this is of use.
    [[nodiscard]] std::int64_t ceiling() const noexcept { return shared_->ceiling(); }

    /// Says that no choice which costs less works. The plan's `lower_bound` is as true as this is.
    void raise_bound(std::int64_t bound) noexcept { shared_->raise_bound(bound); }

    /// Whether the best choice is proved the cheapest, or it is proved that there is none.
    [[nodiscard]] bool is_closed() const noexcept { return shared_->is_closed(); }

    /// Charges the budget for some of the solver's own steps. False if it must stop.
    bool spend(std::uint64_t work) { return shared_->work().spend(work); }

private:
    friend struct greedy_solver;
    friend struct exact_solver;
    friend struct ejection_solver;

    [[nodiscard]] const detail::defrag::problem& given() const noexcept { return shared_->given(); }

    detail::defrag::search* shared_;
};

}  // namespace rackfit
