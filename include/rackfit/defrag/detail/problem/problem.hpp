#pragma once

/// \file
/// Defragmentation, reduced to numbers.
///
/// The domains of one level are *bins*. To *displace* a job is to move or evict it, which adds to
/// the room of the bins that it lies in; a moved job must be placed again, as *items* that each
/// need one bin. The solvers choose whom to displace, and this is all that they see of the state.

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory_resource>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/problem/objective.hpp>
#include <rackfit/defrag/detail/problem/table.hpp>
#include <rackfit/rules/detail/joint/size_counts.hpp>

namespace rackfit::detail::defrag {

enum class action : std::uint8_t { stay, move, evict };

inline constexpr std::array all_actions{action::stay, action::move, action::evict};
inline constexpr std::array displacing_actions{action::move, action::evict};

[[nodiscard]] constexpr action action_for(disruption how) noexcept {
    return how == disruption::move ? action::move : action::evict;
}

template <class T>
struct per_action {
    std::array<T, all_actions.size()> values{};

    constexpr T& operator[](action what) noexcept { return values[static_cast<std::size_t>(what)]; }
    constexpr const T& operator[](action what) const noexcept {
        return values[static_cast<std::size_t>(what)];
    }
};

class action_set {
public:
    constexpr action_set() = default;
    constexpr explicit action_set(action only) noexcept { insert(only); }

    constexpr void insert(action what) noexcept { bits_ |= mask(what); }

    constexpr void erase(action what) noexcept { bits_ &= static_cast<std::uint8_t>(~mask(what)); }

    [[nodiscard]] constexpr bool has(action what) const noexcept {
        return (bits_ & mask(what)) != 0;
    }
    [[nodiscard]] constexpr bool empty() const noexcept { return bits_ == 0; }
    [[nodiscard]] constexpr bool is_open() const noexcept { return (bits_ & (bits_ - 1)) != 0; }

    /// The mildest. \pre `!empty()`
    [[nodiscard]] constexpr action first() const noexcept {
        return static_cast<action>(std::countr_zero(bits_));
    }

    friend constexpr bool operator==(action_set, action_set) = default;

private:
    static constexpr std::uint8_t mask(action what) noexcept {
        return static_cast<std::uint8_t>(1U << static_cast<unsigned>(what));
    }

    std::uint8_t bits_ = 0;
};

/// What may still become of each occupant.
using allowed_actions = std::vector<action_set>;

struct displacement {
    std::uint32_t occupant;
    action what;

    friend auto operator<=>(const displacement&, const displacement&) = default;
};

/// The occupants that are displaced, in ascending order. The others stay.
using choice = std::vector<displacement>;

/// The choice that gives each occupant its action.
[[nodiscard]] inline choice choice_of(std::span<const action> actions) {
    choice displaced;
    for (std::uint32_t number = 0; number < actions.size(); ++number) {
        if (actions[number] != action::stay) displaced.push_back({number, actions[number]});
    }
    return displaced;
}

/// What displacing a job does to one bin.
struct piece {
    std::uint32_t occupant = 0;
    std::uint32_t bin = 0;
    std::uint32_t freed = 0;  ///< Never too few; too many if another job has a claim as well.
    std::uint32_t item_size = 0;
    std::uint32_t items = 0;
    bool is_part =
        false;  ///< It stands for the job's ranks on one `shared_node`, which says what they free.
};

/// A part-used node, of whose tenants some may be displaced.
struct shared_node {
    node_id node;
    std::uint32_t bin;
    small_vector<std::uint32_t, 4> pieces{};  ///< One for each of those.
    bool can_be_freed = false;  ///< If they all go, some job could use the whole node.
};

/// What an elastic job gives up in one go.
struct shrinking {
    std::vector<std::pair<std::uint32_t, std::uint32_t>>
        pieces{};       ///< Each a role, and a number: see `drop_pieces`.
    role_list roles{};  ///< All that this may free.
};

/// A job that may be displaced; or a `shrinking` of one, whose eviction takes only that.
struct occupant {
    job_number job = 0;
    bool is_stopped = false;  ///< By an earlier plan, in which it has paid.
    per_action<std::int64_t> cost{};
    std::uint32_t first_piece = 0;
    std::uint32_t last_piece = 0;

    std::uint32_t whole = 0;  ///< The first occupant of the same job, which alone may move.
    std::optional<std::uint32_t> shrinking{};

    /// The quotas that displacing it counts against.
    small_vector<std::uint32_t, 2> quotas{};
};

struct problem {
    std::pmr::memory_resource* memory;  ///< For each `table`, here and in the solvers.
    state_view view;                    ///< With the nodes that the plan must keep off cordoned.
    const job_reader* jobs = nullptr;
    const tree* shape = nullptr;
    seconds now{};
    const hold* own_hold = nullptr;
    std::vector<demand> demands{};
    bool is_gang = false;
    std::map<job_number, const node_set*> regions{};
    level_id bin_level{};

    /// \name What the bounds know of the nodes
    /// @{
    node_set in_service{};  ///< Some job could use them, if others left.
    node_set idle{};        ///< Some job could use them as they are.
    node_set reserve{};
    node_set spare{};
    bool is_uniform = true;  ///< Plain jobs all see the same nodes, and no domain is fenced.
    /// @}

    table<occupant> occupants{memory};
    allowed_actions allowed{};
    std::vector<defrag::shrinking> shrinkings{};

    std::vector<std::uint32_t> rooms{};
    table<piece> pieces{memory};          ///< Occupant by occupant.
    table<std::uint32_t> by_bin{memory};  ///< The numbers of the pieces, bin by bin.
    table<shared_node> shared{memory};    ///< In ascending order.
    std::vector<std::uint32_t> quotas{};  ///< The most jobs that may be displaced, of each.
    std::uint32_t job_quotas = 0;         ///< The first so many are limits, which count a job once.
    std::int64_t cost_limit = 0;          ///< At most what displacing everybody costs.

    /// Moved jobs take only nodes that are idle or their own, so none waits for another.
    bool is_direct = false;

    [[nodiscard]] domain_range bins() const noexcept { return shape->domains(bin_level); }

    [[nodiscard]] std::uint32_t bin_of(node_id node) const noexcept {
        return to_index(shape->domain_of(node, bin_level)) - bins().first();
    }

    [[nodiscard]] std::uint32_t largest_bin() const noexcept {
        return shape->largest_domain(bin_level);
    }

    [[nodiscard]] std::span<const piece> pieces_of(std::uint32_t number) const noexcept {
        const occupant& job = occupants[number];
        return std::span{pieces}.subspan(job.first_piece, job.last_piece - job.first_piece);
    }

    /// What displacing the occupant frees at most.
    [[nodiscard]] const role_list& roles_of(std::uint32_t number) const {
        const occupant& each = occupants[number];
        return each.shrinking && each.whole != number ? peek_roles_of(number)
                                                      : jobs->roles(each.job);
    }

    /// The same, as `job_reader::peek_roles`.
    [[nodiscard]] const role_list& peek_roles_of(std::uint32_t number) const {
        const occupant& each = occupants[number];
        if (each.shrinking && each.whole != number) return shrinkings[*each.shrinking].roles;
        return jobs->peek_roles(each.job);
    }

    [[nodiscard]] disruption disruption_of(displacement each) const noexcept {
        if (each.what == action::move) return disruption::move;
        return occupants[each.occupant].shrinking ? disruption::shrink : disruption::eviction;
    }

    [[nodiscard]] access access_of(job_number job) const {
        access of_job = access_for(*jobs, job, now);
        of_job.own_hold = own_hold;
        if (const auto region = regions.find(job); region != regions.end())
            of_job.region = region->second;
        return of_job;
    }

    [[nodiscard]] std::int64_t cost_of(const choice& displaced) const noexcept {
        std::int64_t total = 0;
        for (const auto [number, what] : displaced) total += occupants[number].cost[what];
        return total;
    }

    /// No rooms yet, and the items of the demands. Borrowers and tenants have none, as they can
    /// go where no room is counted.
    [[nodiscard]] size_counts demanded() const {
        size_counts all{largest_bin()};
        for (const demand& each : demands) {
            if (!each.wanted.borrow && !each.wanted.portion)
                all.add_items(each.role.rule, bin_level);
        }
        return all;
    }

    /// Visits the nodes that displacing the job may make usable, for a borrower or for anyone;
    /// but not those that it shares.
    template <std::invocable<node_id> Visit>
    void for_each_freed(const role_list& roles, bool for_borrower, Visit visit) const {
        const auto offer = [&](node_id node) {
            if (in_service.contains(node) && (for_borrower || !reserve.contains(node))) visit(node);
        };
        const auto offer_unless_lent = [&](node_id node) {
            if (node != no_node && (for_borrower || !spare.contains(node))) offer(node);
        };
        for (const placement& role : roles) {
            if (!role.request.portion) std::ranges::for_each(role.nodes, offer_unless_lent);
            std::ranges::for_each(role.spares, offer);
            const auto level = exclusive_level_of(*shape, role.request);
            if (!level) continue;
            for (const domain_id domain : domains_touched(*shape, all_nodes(role), *level)) {
                for (const node_id node : shape->nodes(domain)) {
                    if (!view.is(node, node_flag::running)) offer_unless_lent(node);
                }
            }
        }
    }
};

}  // namespace rackfit::detail::defrag
