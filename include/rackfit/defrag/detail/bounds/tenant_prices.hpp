#pragma once

/// \file
/// The prices of clearing a shared node, from the shares of its tenants.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include <rackfit/defrag/detail/bounds/prices.hpp>

namespace rackfit::detail::defrag {

/// A clearing pays for displacing each of its tenants in the cheapest way that is allowed; every
/// other tenant of the node does whatever is cheapest for it. All arguments must outlive it.
class tenant_prices {
public:
    tenant_prices(const problem& given, const prices& shares, const allowed_actions& allowed,
                  const shared_node& shared) noexcept
        : problem_{&given}, shares_{&shares}, allowed_{&allowed}, shared_{&shared} {}

    /// Visits each piece on the node whose job is open, with what becomes of it.
    template <std::invocable<std::uint32_t, action> Visit>
    void for_each_action(const clearing& way, Visit visit) const {
        for (const std::uint32_t piece : shared_->pieces) {
            if (may(piece).is_open()) visit(piece, action_in(way, piece));
        }
    }

    [[nodiscard]] std::int64_t price(const clearing& way) const {
        std::int64_t total = 0;
        for_each_action(way,
                        [&](std::uint32_t piece, action what) { total += share(piece, what); });
        return total;
    }

    /// Visits each such piece with each action that it may have, and the least total that includes
    /// it. `totals` has that of each of the `options`, which number some of the `ways`.
    template <std::invocable<std::uint32_t, action, std::int64_t> Visit>
    void price_actions(std::span<const clearing> ways, std::span<const option> options,
                       std::span<const std::int64_t> totals, Visit visit) const {
        for (const std::uint32_t piece : shared_->pieces) {
            for (const action what : all_actions) {
                if (!may(piece).is_open() || !may(piece).has(what)) continue;
                std::int64_t least = unreachable;
                for (std::size_t at = 0; at < options.size(); ++at) {
                    const clearing& way = ways[options[at].number];
                    if (what == action::stay && way.has(piece)) continue;
                    least = std::min(least, totals[at] - share(piece, action_in(way, piece)) +
                                                share(piece, what));
                }
                visit(piece, what, least);
            }
        }
    }

private:
    [[nodiscard]] action_set may(std::uint32_t piece) const noexcept {
        return (*allowed_)[problem_->pieces[piece].occupant];
    }

    [[nodiscard]] std::int64_t share(std::uint32_t piece, action what) const noexcept {
        return what == action::stay ? 0 : shares_->share(piece, what);
    }

    [[nodiscard]] action action_in(const clearing& way, std::uint32_t piece) const noexcept {
        if (may(piece).has(action::stay) && !way.has(piece)) return action::stay;
        const bool is_evicted = !may(piece).has(action::move) ||
                                (may(piece).has(action::evict) &&
                                 share(piece, action::evict) < share(piece, action::move));
        return is_evicted ? action::evict : action::move;
    }

    const problem* problem_;
    const prices* shares_;
    const allowed_actions* allowed_;
    const shared_node* shared_;
};

}  // namespace rackfit::detail::defrag
