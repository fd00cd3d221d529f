#pragma once

/// \file
/// The one condition that the relaxation keeps exactly: the bins must supply enough *slots*.
///
/// A demand's selector, spread, exclusive use, and one limit on span or one level of groups enter
/// here. Its other rules only make the bound weaker.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory_resource>
#include <optional>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/bounds/portion_supply.hpp>
#include <rackfit/defrag/detail/problem/choice_problem.hpp>

namespace rackfit::detail::defrag {

/// The most cells in the table of a `cover`: 64 MB. Past it the condition is loosened.
inline constexpr std::uint64_t most_cover_cells = std::uint64_t{1} << 23;

struct supply {
    struct bin_terms {
        std::int64_t useful = 0;  ///< Nodes that count towards slots, before any displacing.
        std::int64_t threshold = std::numeric_limits<std::int64_t>::min();  ///< Below it, no slot.
        std::int64_t most = max_nodes;                                      ///< Slots.
        std::uint32_t group = 0;
    };

    /// Slots count only in so many of the domains of a level, and there only in whole lots.
    struct grouping {
        std::vector<bool> is_free{};  ///< By group: the job is there already.
        std::uint32_t limit = 0;
        std::uint32_t lot = 1;
    };

    std::pmr::memory_resource* memory;
    std::int64_t slot = 1;  ///< Nodes.
    std::int64_t need = 0;  ///< Slots.
    table<bin_terms> bins{memory};
    table<per_action<std::int32_t>> useful{memory};  ///< By piece. It is negative for a net loss.
    clearing_table clearings{};
    std::optional<grouping> groups{};

    [[nodiscard]] std::int64_t slots(std::uint32_t bin, std::int64_t nodes) const noexcept {
        if (nodes < bins[bin].threshold) return 0;
        if (nodes < 0) return -divide_up(-nodes, slot);
        // Most counts are below two slots, and a division is the dearest step of a round.
        if (nodes < slot) return 0;
        const std::int64_t whole = nodes < 2 * slot ? 1 : nodes / slot;
        return std::min(whole, bins[bin].most);
    }
};

/// Slots of `slot` nodes for everybody: a moved job takes up those that its own items fill.
[[nodiscard]] inline supply common_supply(const problem& given, std::uint32_t slot) {
    supply made{.memory = given.memory, .slot = slot};
    const size_counts wanted = given.demanded();
    for (std::uint32_t size = slot; size <= wanted.largest(); ++size) {
        made.need += wanted.items[size] * (size / slot);
    }
    made.bins.reserve(given.rooms.size());
    for (const std::uint32_t room : given.rooms) made.bins.push_back({.useful = room});
    made.useful.reserve(given.pieces.size());
    for (const piece& each : given.pieces) {
        const auto freed = static_cast<std::int32_t>(each.freed);
        const auto filled =
            each.item_size < slot ? 0 : round_down(each.item_size, slot) * each.items;
        made.useful.push_back({{0, freed - static_cast<std::int32_t>(filled), freed}});
    }
    made.clearings = whole_clearings(given, [](node_id /*node*/) { return true; });
    return made;
}

/// Adds the narrowest limit on the demand's span, or else its widest group.
inline void add_grouping(const problem& given, const demand& wanted, supply& made) {
    const tree& shape = *given.shape;
    const count_rules& rule = wanted.role.rule;
    std::optional<level_id> level;
    for (const level_id each : shape.levels()) {
        if (each > given.bin_level) break;
        if (rule.is_limited(each, shape) ||
            (rule.most[level_id{0}] == unlimited && rule.quantum[each] == rule.step &&
             rule.step > made.slot)) {
            level = each;
        }
    }
    if (!level) return;
    const domain_range domains = shape.domains(*level);
    const span_tracker touched{shape, rule.most, wanted.role.members};
    const bool is_limited = rule.most[*level] < domains.size();
    supply::grouping groups{
        .limit = is_limited ? touched.left(*level) : 0,
        .lot = std::max(rule.quantum[*level] / static_cast<std::uint32_t>(made.slot), 1U)};
    const auto cells = static_cast<std::uint64_t>(made.need + 1) * (groups.limit + 1);
    if (cells > most_cover_cells / (given.bins().size() + 1)) return;
    for (const domain_id each : domains)
        groups.is_free.push_back(!is_limited || touched.touches(each));
    for (std::uint32_t bin = 0; bin < made.bins.size(); ++bin) {
        domain_id above = given.bins()[bin];
        while (!domains.contains(above)) above = shape.parent(above);
        made.bins[bin].group = to_index(above) - domains.first();
    }
    made.groups = std::move(groups);
}

/// Whether the demand may use every node that any job may.
[[nodiscard]] inline bool sees_common_nodes(const problem& given, const demand& each) {
    return !each.region && !each.wanted.borrow && !given.view.policy().has_filter &&
           availability{given.view, each.wanted, each.allowed}.usable(cause::held) ==
               given.in_service;
}

/// The nodes that one demand may use.
struct demand_nodes {
    demand_nodes(const problem& given, std::uint32_t number)
        : at_hand{*choice_problem{given, {}, cause::fenced}.placing().roles[number].usable} {
        choice_problem optimistic{given, optimistic_choice(given.allowed)};
        const search_space space{optimistic.placing()};
        eligible = joint_draft{space, optimistic.placing().roles}.usable(number);
        if (given.demands[number].wanted.portion) at_hand |= given.view.part_used(at_hand.range());
        at_hand &= eligible;
    }

    node_set at_hand;   ///< As things are.
    node_set eligible;  ///< With everybody displaced.
};

/// Enters what each piece adds to a supply: the `worth` of those of the nodes that it frees.
template <std::invocable<node_id> Worth>
void add_pieces(const problem& given, const demand& wanted, const demand_nodes& nodes, Worth worth,
                supply& made) {
    std::vector<std::int32_t> freed(made.bins.size());
    for (std::uint32_t job = 0; job < given.occupants.size(); ++job) {
        given.for_each_freed(given.peek_roles_of(job), wanted.wanted.borrow, [&](node_id node) {
            if (nodes.eligible.contains(node) && !nodes.at_hand.contains(node))
                freed[given.bin_of(node)] += static_cast<std::int32_t>(worth(node));
        });
        for (const piece& each : given.pieces_of(job)) {
            const std::int32_t useful = each.is_part ? 0 : std::exchange(freed[each.bin], 0);
            made.useful.push_back({{0, useful, useful}});
        }
    }
}

/// Slots for one demand of whole nodes, under its own rules. It takes no account of where moved
/// jobs go.
[[nodiscard]] inline supply own_supply(const problem& given, std::uint32_t number) {
    const demand& wanted = given.demands[number];
    const count_rules& rule = wanted.role.rule;
    const demand_nodes nodes{given, number};

    const std::uint32_t slot = rule.item_size(given.bin_level);
    supply made{.memory = given.memory, .slot = slot, .need = rule.need / slot};
    for (const domain_id bin : given.bins()) {
        const node_range inside = given.shape->nodes(bin);
        std::uint32_t most = nodes.eligible.count(inside);
        supply::bin_terms& terms =
            made.bins.emplace_back(supply::bin_terms{.useful = nodes.at_hand.count(inside)});
        if (rule.exclusive && *rule.exclusive <= given.bin_level) terms.threshold = most;
        if (rule.spread && rule.slice_level <= given.bin_level) most = std::min(most, rule.unit);
        terms.most = std::min(most, rule.cap[given.bin_level]) / slot;
    }
    add_pieces(given, wanted, nodes, [](node_id /*node*/) { return 1; }, made);
    made.clearings =
        whole_clearings(given, [&](node_id node) { return nodes.eligible.contains(node); });
    add_grouping(given, wanted, made);
    return made;
}

/// The same for a demand of portions, in which its ranks are what is useful. Its spares are
/// ignored.
[[nodiscard]] inline supply portion_supply(const problem& given, std::uint32_t number) {
    const demand& wanted = given.demands[number];
    const count_rules& rule = wanted.role.rule;
    const demand_nodes nodes{given, number};
    const std::uint32_t slot = std::max(rule.ranks(rule.item_size(given.bin_level)), 1U);
    const bool is_loose = slot == 1 && rule.unit == 1 && !rule.exclusive &&
                          rule.most[level_id{0}] == unlimited && rule.step == 1;
    const portion_worth worth{given, rule, is_loose && sees_common_nodes(given, wanted)};

    supply made{.memory = given.memory, .slot = slot, .need = rule.ranks(rule.need) / slot};
    made.bins.resize(given.bins().size(), {.most = worth.charges_moves() ? max_nodes : made.need});
    nodes.at_hand.for_each(
        [&](node_id node) { made.bins[given.bin_of(node)].useful += worth.of(node); });
    add_pieces(given, wanted, nodes, [&](node_id node) { return worth.of(node); }, made);
    for (std::size_t at = 0; at < given.pieces.size(); ++at)
        made.useful[at][action::move] -= worth.taken_by_move(given.pieces[at]);
    made.clearings = worth.clearings(nodes.eligible);
    if (rule.unit == rule.slice && !is_loose) add_grouping(given, wanted, made);
    return made;
}

/// The conditions worth trying: slots for each demand that has rules of its own, and of each of
/// the largest sizes that must be placed.
[[nodiscard]] inline std::vector<supply> supplies_for(const problem& given) {
    constexpr std::size_t most_of_a_kind = 4;
    std::vector<supply> all;
    for (std::uint32_t number = 0; number < given.demands.size() && all.size() < most_of_a_kind;
         ++number) {
        const demand& each = given.demands[number];
        if (!each.role.wants_ranks() || (is_packable(*given.shape, each.role, given.bin_level) &&
                                         sees_common_nodes(given, each)))
            continue;
        all.push_back(each.role.rule.portion ? portion_supply(given, number)
                                             : own_supply(given, number));
    }
    histogram sizes = given.demanded().items;
    for (const piece& each : given.pieces) {
        if (!given.allowed[each.occupant].has(action::stay)) sizes[each.item_size] += each.items;
    }
    const std::size_t most = all.size() + most_of_a_kind;
    for (std::uint32_t size = size32(sizes) - 1; size > 0 && all.size() < most; --size) {
        if (sizes[size] > 0 || (size == 1 && all.empty()))
            all.push_back(common_supply(given, size));
    }
    return all;
}

}  // namespace rackfit::detail::defrag
