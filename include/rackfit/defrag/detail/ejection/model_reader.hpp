#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/bounds/price_scale.hpp>
#include <rackfit/defrag/detail/ejection/model.hpp>
#include <rackfit/defrag/detail/problem/choice_problem.hpp>

namespace rackfit::detail::defrag {

/// Whether items under limits can say all that the role's rules do.
[[nodiscard]] inline bool has_item_form(const resolved_role& role, level_id bin_level) noexcept {
    const count_rules& rule = role.rule;
    const level_id below = level_below(bin_level);
    return !rule.portion && !rule.exclusive && !rule.balanced && rule.member_caps.empty() &&
           rule.replica_caps.empty() && !rule.is_capped_above(bin_level) &&
           rule.cap[below] == unlimited && rule.quantum[below] == 1 &&
           rule.most[below] == unlimited && (!rule.spread || rule.slice_level == bin_level) &&
           std::ranges::all_of(role.bonds,
                               [&](const resolved_bond& each) { return each.level <= bin_level; });
}

/// Reads a problem into an `ejection_model`, in O(nodes) for each distinct set of usable nodes.
///
/// A job that has no item form stays, or is evicted; if it must move, its items are a guess.
class model_reader {
public:
    /// Both must outlive it, and the problem its model.
    model_reader(const problem& given, const price_scale& scale) : scale_{&scale}, model_{&given} {}

    /// Nothing if a demand has no item form, a bin has more nodes than a word has bits, or jobs may
    /// shrink. Call it once.
    [[nodiscard]] std::optional<ejection_model> read(meter& work) {
        const auto is_modelled = [&](const demand& each) {
            return has_item_form(each.role, given().bin_level);
        };
        if (given().is_direct || !given().shrinkings.empty() || given().largest_bin() > word_bits ||
            given().bin_level == shape().node_level() ||
            !std::ranges::all_of(given().demands, is_modelled) ||
            !work.spend(400 * given().occupants.size() +
                        16 * std::uint64_t{shape().nodes().size()}))
            return std::nullopt;
        form_parties();
        choice_problem emptied{given(), everybody()};
        placing_ = &emptied.placing();
        model_.homes_in.resize(given().bins().size());
        model_.lived_in.resize(given().bins().size());
        for (std::uint32_t number = 0; number < model_.parties.size(); ++number) add_items(number);
        set_node_price();
        if (!work.spend(model_.usable.size() * shape().nodes().size())) return std::nullopt;
        return std::move(model_);
    }

private:
    [[nodiscard]] const problem& given() const noexcept { return *model_.given; }
    [[nodiscard]] const tree& shape() const noexcept { return *given().shape; }

    /// The node, if the job has nothing but a part of that one.
    [[nodiscard]] std::optional<node_id> sole_shared_node(std::uint32_t occupant) const {
        const role_list& roles = given().roles_of(occupant);
        const placement& role = roles.front();
        const bool is_sole =
            roles.size() == 1 && role.request.portion && role.spares.empty() &&
            role.request.exclusive.empty() && !role.request.borrow &&
            std::ranges::count(role.nodes, role.nodes.front()) == std::ssize(role.nodes);
        return is_sole && role.nodes.front() != no_node ? std::optional{role.nodes.front()}
                                                        : std::nullopt;
    }

    void form_parties() {
        model_.parties.emplace_back();
        model_.party_of.resize(given().occupants.size());
        std::map<node_id, std::vector<std::uint32_t>> tenants;
        for (std::uint32_t occupant = 0; occupant < given().occupants.size(); ++occupant) {
            if (const auto node = sole_shared_node(occupant)) {
                tenants[*node].push_back(occupant);
            } else {
                add_job(occupant);
            }
        }
        for (auto& [node, occupants] : tenants) add_tenants(std::move(occupants));
    }

    void add_job(std::uint32_t occupant) {
        party made{.occupants = {occupant}, .may = given().allowed[occupant]};
        bool has_nodes_to_itself = true;
        for (const placement& role : given().roles_of(occupant)) {
            const request& wanted = role.request;
            has_nodes_to_itself = has_nodes_to_itself && !wanted.portion && !wanted.borrow &&
                                  wanted.exclusive.empty();
            made.is_exact =
                made.is_exact && has_item_form(resolve_role(shape(), wanted), given().bin_level);
        }
        if (made.may.has(action::stay) && !made.is_exact) made.may.erase(action::move);
        if (made.may.has(action::stay) && !has_nodes_to_itself) return;
        add_party(std::move(made));
    }

    /// They move to one free node between them, which is never too little.
    void add_tenants(std::vector<std::uint32_t> occupants) {
        party made{.occupants = std::move(occupants), .may = {}, .is_exact = false};
        for (const action what : all_actions) {
            const auto may = [&](std::uint32_t occupant) {
                return given().allowed[occupant].has(what);
            };
            if (what == action::move ? std::ranges::any_of(made.occupants, may)
                                     : std::ranges::all_of(made.occupants, may))
                made.may.insert(what);
        }
        add_party(std::move(made));
    }

    /// Every displacement has a price, so that none is made for nothing.
    void add_party(party made) {
        if (made.may == action_set{action::stay}) return;
        for (const std::uint32_t occupant : made.occupants) {
            const defrag::occupant& job = given().occupants[occupant];
            model_.party_of[occupant] = size32(model_.parties);
            for (const action what : displacing_actions)
                made.price[what] += std::max<std::int64_t>(
                    scale_->price(job.cost[model_.action_of(occupant, what)]), 1);
            made.quotas.insert(made.quotas.end(), job.quotas.begin(), job.quotas.end());
        }
        model_.parties.push_back(std::move(made));
    }

    /// Displaces every party, and notes where each job's roles will be among those to place.
    [[nodiscard]] choice everybody() {
        std::vector<action> actions(given().occupants.size());
        for (const party& each : model_.parties) {
            for (const std::uint32_t occupant : each.occupants)
                actions[occupant] = each.may.has(action::move)
                                        ? model_.action_of(occupant, action::move)
                                        : action::evict;
        }
        first_role_.assign(1, size32(given().demands));
        for (std::uint32_t occupant = 0; occupant < actions.size(); ++occupant)
            first_role_.push_back(first_role_.back() + (actions[occupant] == action::move
                                                            ? size32(given().roles_of(occupant))
                                                            : 0));
        return choice_of(actions);
    }

    [[nodiscard]] std::span<const resolved_role> roles_between(std::uint32_t first,
                                                               std::uint32_t last) const {
        return std::span{placing_->roles}.subspan(first, last - first);
    }

    [[nodiscard]] std::span<const resolved_role> moved_roles(std::uint32_t occupant) const {
        return roles_between(first_role_[occupant], first_role_[occupant + 1]);
    }

    void add_items(std::uint32_t number) {
        party& each = model_.parties[number];
        const std::uint32_t first_role = size32(model_.roles);
        const std::uint32_t first_item = size32(model_.items);
        const bool is_waiting = each.occupants.empty();
        bonds_.clear();
        if (!is_waiting && sole_shared_node(each.occupants.front())) {
            add_node_for_tenants(number);
        } else {
            for (const resolved_role& role : is_waiting ? roles_between(0, first_role_.front())
                                                        : moved_roles(each.occupants.front()))
                add_role(number, role);
        }
        each.roles = {first_role, size32(model_.roles)};
        const std::uint32_t first_home = size32(model_.items);
        if (!is_waiting) add_homes(number);
        each.items = {first_item, first_home};
        each.homes = {first_home, size32(model_.items)};
    }

    void add_node_for_tenants(std::uint32_t number) {
        if (!model_.parties[number].may.has(action::move)) return;
        node_set nodes = placing_->view().free(shape().nodes());
        for (const std::uint32_t occupant : model_.parties[number].occupants) {
            for (const resolved_role& role : moved_roles(occupant)) nodes &= *role.usable;
        }
        add_role(number, {.usable = placing_->intern(std::move(nodes))});
    }

    void add_role(std::uint32_t number, const resolved_role& role) {
        const count_rules& rule = role.rule;
        const level_id bin_level = given().bin_level;
        const std::uint32_t size = rule.item_size(bin_level);
        const std::uint32_t first = size32(model_.items);
        model_.items.resize(first + role.whole_need() / size, {number, size, size32(model_.roles)});
        const number_range items{first, size32(model_.items)};
        model_.roles.push_back(
            {usable_number(*role.usable),
             (rule.spread ? std::min(rule.unit, rule.cap[bin_level]) : rule.cap[bin_level]) / size,
             items});
        for (const level_id level : shape().levels()) {
            if (level > bin_level || items.size() < 2) break;
            if (rule.is_limited(level, shape())) limit(items, new_limit(level, rule.most[level]));
            if (level == bin_level ||
                rule.quantum[level] <= std::max(rule.quantum[level_below(level)], size))
                continue;
            for (std::uint32_t at = first, lot = rule.quantum[level] / size;
                 at < model_.items.size(); at += lot)
                limit({at, at + lot}, new_limit(level, 1));
        }
        for (const resolved_bond& bond : role.bonds) {
            const auto [entry, is_new] = bonds_.try_emplace({role.job, bond.number, bond.level});
            if (is_new) entry->second = new_limit(std::min(bond.level, bin_level), bond.most);
            std::uint32_t& most = model_.limits[entry->second].most;
            most = std::min(most, bond.most);
            limit(items, entry->second);
        }
    }

    [[nodiscard]] std::uint32_t new_limit(level_id level, std::uint32_t most) {
        model_.limits.push_back({level, most});
        return size32(model_.limits) - 1;
    }

    void limit(number_range items, std::uint32_t number) {
        for (const std::uint32_t each : items) {
            model_.items[each].limits.push_back(number);
            model_.limits[number].items.push_back(each);
        }
    }

    [[nodiscard]] std::uint32_t usable_number(const node_set& nodes) {
        const auto [entry, is_new] = usable_numbers_.try_emplace(&nodes, size32(model_.usable));
        if (is_new) {
            std::vector<std::uint64_t>& by_bin = model_.usable.emplace_back(model_.bins());
            nodes.for_each([&](node_id node) {
                const spot at = spot_of(node);
                by_bin[at.bin] |= at.nodes;
            });
        }
        return entry->second;
    }

    [[nodiscard]] spot spot_of(node_id node) const {
        const std::uint32_t bin = given().bin_of(node);
        return {bin, bit(to_index(node) - model_.nodes_of(bin).first())};
    }

    /// A home for each role in each bin. Tenants have one between them.
    void add_homes(std::uint32_t number) {
        const party& each = model_.parties[number];
        const role_list& roles = given().roles_of(each.occupants.front());
        for (std::uint32_t at = 0; at < roles.size(); ++at) {
            std::map<std::uint32_t, std::uint64_t> by_bin;
            for_each_node(roles[at],
                          [&](node_id node) { by_bin[spot_of(node).bin] |= spot_of(node).nodes; });
            const std::uint32_t role = each.roles.empty() ? unlimited : each.roles[at];
            const bool has_items = role != unlimited && !model_.roles[role].items.empty();
            const std::uint32_t size =
                has_items ? model_.items[model_.roles[role].items.front()].size : 1;
            for (const auto& [bin, nodes] : by_bin) {
                model_.homes_in[bin].push_back(size32(model_.items));
                model_.lived_in[bin] |= nodes;
                model_.items.push_back({number, size, role, {bin, nodes}});
            }
        }
    }

    /// The median, so that a few vast costs do not set the scale.
    void set_node_price() {
        std::vector<std::int64_t> prices;
        for (const party& each : model_.parties) {
            std::int64_t nodes = 0;
            for (const std::uint32_t home : each.homes)
                nodes += count_bits(model_.items[home].home.nodes);
            if (nodes > 0)
                prices.push_back(
                    each.price[each.may.has(action::move) ? action::move : action::evict] / nodes);
        }
        std::ranges::sort(prices);
        if (!prices.empty()) model_.node_price = prices[prices.size() / 2];
        model_.node_price = std::max({model_.node_price, scale_->least() / 64, std::int64_t{1}});
    }

    const price_scale* scale_;
    ejection_model model_;
    placement_problem* placing_ = nullptr;
    std::vector<std::uint32_t> first_role_;
    std::map<const node_set*, std::uint32_t> usable_numbers_;
    /// The limit that stands for each bond of the present party.
    std::map<std::tuple<std::uint32_t, std::uint32_t, level_id>, std::uint32_t> bonds_;
};

}  // namespace rackfit::detail::defrag
