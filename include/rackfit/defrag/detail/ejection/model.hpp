#pragma once

/// \file
/// A problem as the ejection search sees it: nodes are bits, and jobs are items under limits.
///
/// The bounds count nodes. This model names them, so it knows selectors, holds, spans and bonds,
/// and can tell in a few instructions whether an item fits in a bin.

#include <cstdint>
#include <optional>
#include <ranges>
#include <vector>

#include <rackfit/core/small_vector.hpp>
#include <rackfit/defrag/detail/problem/problem.hpp>

namespace rackfit::detail::defrag {

/// Some nodes of one bin, its first as bit 0.
struct spot {
    std::uint32_t bin = 0;
    std::uint64_t nodes = 0;
};

/// What lies in one bin. While a job stays, its *homes* lie where it is. Once it moves, its other
/// items need spots.
struct item {
    std::uint32_t party = 0;
    std::uint32_t size = 1;  ///< For a home, that of the items of its role.
    std::uint32_t role = 0;  ///< Among `ejection_model::roles`.
    spot home{};             ///< No nodes, unless it is a home.
    small_vector<std::uint32_t, 2> limits{};
};

using number_range = std::ranges::iota_view<std::uint32_t, std::uint32_t>;

/// What the items of one role share.
struct item_role {
    std::uint32_t usable = 0;           ///< Among `ejection_model::usable`.
    std::uint32_t per_bin = unlimited;  ///< Items.
    number_range items{};
};

/// Items that may lie in only so many of the domains of a level.
struct item_limit {
    level_id level{};
    std::uint32_t most = 1;
    std::vector<std::uint32_t> items{};
};

/// Those that are displaced together: one job, all the tenants of one node, or the waiting jobs.
struct party {
    std::vector<std::uint32_t> occupants{};
    action_set may{action::move};
    per_action<std::int64_t> price{};
    std::vector<std::uint32_t> quotas{};  ///< With one entry for each job that counts against it.
    number_range roles{};
    number_range homes{};
    number_range items{};
    /// The items keep all its rules. Otherwise they only set room aside, and `solve` places it.
    bool is_exact = true;
};

struct ejection_model {
    const problem* given = nullptr;
    std::vector<party> parties{};  ///< The first is that of the waiting jobs.
    /// By occupant. One that has none stays.
    std::vector<std::optional<std::uint32_t>> party_of{};
    std::vector<item_role> roles{};
    std::vector<item> items{};
    std::vector<item_limit> limits{};
    std::vector<std::vector<std::uint64_t>> usable{};    ///< By bin, once every party has left.
    std::vector<std::vector<std::uint32_t>> homes_in{};  ///< By bin.
    std::vector<std::uint64_t> lived_in{};               ///< By bin, the nodes of those homes.
    std::int64_t node_price = 1;  ///< What displacing one node typically costs.

    /// Makes every displacement all but free.
    void level_prices() noexcept {
        for (party& each : parties) each.price = {{0, 1, 1}};
    }

    [[nodiscard]] std::uint32_t bins() const noexcept { return size32(lived_in); }

    [[nodiscard]] node_range nodes_of(std::uint32_t bin) const noexcept {
        return given->shape->nodes(given->bins()[bin]);
    }

    [[nodiscard]] domain_id domain_of(std::uint32_t bin, level_id level) const noexcept {
        return given->shape->domain_of(nodes_of(bin)[0], level);
    }

    [[nodiscard]] number_range bins_of(domain_id domain) const noexcept {
        const node_range nodes = given->shape->nodes(domain);
        return number_range{given->bin_of(nodes[0]), given->bin_of(nodes[nodes.size() - 1]) + 1};
    }

    [[nodiscard]] const std::vector<std::uint64_t>& usable_by(const item& each) const noexcept {
        return usable[roles[each.role].usable];
    }

    /// What becomes of one of a party's jobs: of tenants that move, those that may not are evicted.
    [[nodiscard]] action action_of(std::uint32_t occupant, action of_party) const noexcept {
        return of_party == action::move && !given->allowed[occupant].has(action::move)
                   ? action::evict
                   : of_party;
    }
};

}  // namespace rackfit::detail::defrag
