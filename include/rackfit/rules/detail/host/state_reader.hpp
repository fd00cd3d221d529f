#pragma once

/// \file
/// Any state behind one interface, so that the rules are compiled once for all states. Only the
/// fast paths of an indexed state go round it.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/core/result.hpp>
#include <rackfit/model/concepts.hpp>
#include <rackfit/model/domains_touched.hpp>
#include <rackfit/rules/count_rules.hpp>
#include <rackfit/rules/detail/index/cluster_indexes.hpp>

namespace rackfit::detail {

/// The free nodes of a state that keeps them counted.
struct free_index {
    const node_set* nodes;
    const std::uint32_t* counts;  ///< For each domain above the nodes.
    exclusions unavailable;
};

/// What `members_of` gives for a node in no member.
inline constexpr std::uint32_t no_member = unlimited;

/// The level or grouping that each cap of a request names, after the cap's field.
[[nodiscard]] inline std::vector<std::pair<const char*, std::string>> cap_names(
    const request& wanted) {
    std::vector<std::pair<const char*, std::string>> names;
    names.reserve(wanted.nodes_per.size() + wanted.replicas_per.size());
    for (const node_cap& each : wanted.nodes_per) names.emplace_back("nodes_per", each.name);
    for (const replica_cap& each : wanted.replicas_per)
        names.emplace_back("replicas_per", each.name);
    return names;
}

/// A query about a range of nodes costs what the range has: a word or two for a rack, on an indexed
/// state.
class state_reader {
public:
    const tree& shape;
    const bool has_tags;
    const bool has_groupings;
    const bool has_portions;

    [[nodiscard]] virtual bool is(node_id node, node_flag flag) const = 0;
    [[nodiscard]] virtual node_set flagged(node_flag flag, node_range range) const = 0;
    [[nodiscard]] virtual node_set free(node_range range) const = 0;
    [[nodiscard]] virtual node_set tagged(const std::string& tag, node_range range) const = 0;
    [[nodiscard]] virtual std::optional<free_index> index() const = 0;

    /// The tags with this prefix. None if the state does not list its tags.
    [[nodiscard]] virtual std::vector<std::string> tags(std::string_view prefix) const = 0;

    /// The number of each node's member of a grouping. Empty if no node has one.
    [[nodiscard]] virtual const std::vector<std::uint32_t>& members_of(
        const std::string& grouping) const = 0;

    /// The nodes that each NVLink domain is to keep in reserve, if the state says.
    [[nodiscard]] virtual std::uint32_t reserve() const = 0;

    /// With their nodes in ascending order.
    [[nodiscard]] virtual std::span<const hold> holds() const = 0;
    [[nodiscard]] virtual const hold* find_hold(std::string_view name) const = 0;

    /// The nodes in the domain of jobs that are exclusive at its level.
    [[nodiscard]] virtual std::uint32_t exclusive_count(domain_id domain) const = 0;

    [[nodiscard]] virtual node_set part_used(node_range range) const = 0;
    [[nodiscard]] virtual const node_capacity& capacity(node_id node) const = 0;
    [[nodiscard]] virtual const node_room& room(node_id node) const = 0;

    /// A domain or a node as a message names it: by its labels, if the state has them.
    [[nodiscard]] virtual std::string name(domain_id domain) const = 0;

    /// "job 17", for the job that runs on a node or keeps it, if the state can tell.
    [[nodiscard]] virtual std::string claimant(node_id node, node_flag claim) const = 0;

    [[nodiscard]] std::string name(node_id node) const { return name(shape.domain_of(node)); }

    /// `invalid` if the request needs what this state cannot tell.
    [[nodiscard]] result<> can_judge(const request& wanted) const {
        if (!has_tags && !wanted.selector.empty())
            return invalid("selector: this state has no tags; it needs has_tag(node, tag)");
        if (!has_groupings && !wanted.selector.tolerates.empty())
            return invalid("selector: this state does not list its taints; it needs tags()");
        if (!has_tags && !wanted.prefer.empty())
            return invalid("prefer: this state has no tags; it needs has_tag(node, tag)");
        for (const auto& [field, cap] : cap_names(wanted)) {
            if (!has_groupings && !shape.find_level(cap))
                return invalid(field, ": ", quote(cap),
                               " is no level, and this state has no groupings; it needs tags()");
        }
        if (!has_portions && wanted.portion)
            return invalid("portion: this state has no parts of nodes");
        return {};
    }

protected:
    state_reader(const tree& of_state, bool tags, bool groupings, bool portions) noexcept
        : shape{of_state}, has_tags{tags}, has_groupings{groupings}, has_portions{portions} {}
    ~state_reader() = default;
};

/// It serves one call, since it remembers what a state without indexes has said of all its nodes.
template <occupancy State>
class state_adaptor final : public state_reader {
    // A member that just misses its concept would otherwise be ignored.
    static_assert(
        flagged_occupancy<State> || !requires { &State::is; },
        "is: it must be `bool is(node_id, node_flag) const`");
    static_assert(
        tagged_occupancy<State> || !requires { &State::has_tag; },
        "has_tag: it must be `bool has_tag(node_id, std::string_view) const`");
    static_assert(
        timed_occupancy<State> || !requires(State& state) { state.holds(); },
        "holds: it must be const and give a span of `hold`, and the state needs `is`");
    static_assert(
        divisible_occupancy<State> || !requires { &State::part_used_nodes; },
        "part_used_nodes: the state must meet all of `divisible_occupancy`");

    static constexpr bool is_indexed = indexed_occupancy<State>;

public:
    /// The state must outlive it.
    explicit state_adaptor(const State& state)
        : state_reader{state.tree(), tagged_occupancy<State>, grouped_occupancy<State>,
                       divisible_occupancy<State>},
          state_{&state} {
        if constexpr (timed_occupancy<State> && !is_indexed) {
            for (const hold& each : state.holds()) sort_unique(holds_.emplace_back(each).nodes);
        }
    }

    [[nodiscard]] bool is(node_id node, node_flag flag) const override {
        const auto says = [&]([[maybe_unused]] node_flag which) -> bool {
            if constexpr (flagged_occupancy<State>) return state_->is(node, which);
            return false;
        };
        return says(flag) || (!is_indexed && flag == node_flag::running && !state_->is_free(node) &&
                              std::none_of(all_flags.begin(), all_flags.end(), says));
    }

    [[nodiscard]] node_set flagged(node_flag flag, node_range range) const override {
        if constexpr (is_indexed) return {state_->nodes(flag), range};
        node_set nodes = read(flags_, flag, range, [&](node_id node) { return is(node, flag); });
        for (std::size_t at = 0; flag == node_flag::held && at < holds_.size(); ++at)
            nodes.insert(holds_[at].nodes);
        return nodes;
    }

    [[nodiscard]] node_set free(node_range range) const override {
        if constexpr (is_indexed) return {state_->free_nodes(), range};
        node_set nodes = node_set::full(range);
        nodes.erase_if([&](node_id node) { return !state_->is_free(node); });
        for (const hold& each : holds_) nodes.erase(each.nodes);
        return nodes;
    }

    [[nodiscard]] node_set tagged([[maybe_unused]] const std::string& tag,
                                  node_range range) const override {
        if constexpr (is_indexed) {
            return state_->nodes_tagged(tag, range);
        } else if constexpr (tagged_occupancy<State>) {
            return read(tags_, tag, range,
                        [&](node_id node) { return state_->has_tag(node, tag); });
        }
        return node_set{range};
    }

    [[nodiscard]] std::optional<free_index> index() const override {
        if constexpr (is_indexed)
            return free_index{&state_->free_nodes(), state_->free_counts().data(),
                              state_->unavailable()};
        return std::nullopt;
    }

    [[nodiscard]] const std::vector<std::uint32_t>& members_of(
        const std::string& grouping) const override {
        const auto [known, is_new] = groupings_.try_emplace(grouping);
        std::vector<std::uint32_t>& members = known->second;
        if (!is_new) return members;
        for (std::uint32_t number = 0; const std::string& tag : tags(grouping + '=')) {
            members.resize(shape.nodes().size(), no_member);
            tagged(tag, shape.nodes()).for_each([&](node_id node) {
                members[to_index(node)] = std::min(members[to_index(node)], number);
            });
            ++number;
        }
        return members;
    }

    [[nodiscard]] std::vector<std::string> tags(
        [[maybe_unused]] std::string_view prefix) const override {
        std::vector<std::string> found;
        if constexpr (requires { found = state_->tags(prefix); }) {
            found = state_->tags(prefix);
        } else if constexpr (grouped_occupancy<State>) {
            for (const auto& tag : state_->tags()) {
                if (std::string_view{tag}.starts_with(prefix)) found.emplace_back(tag);
            }
        }
        return found;
    }

    [[nodiscard]] std::uint32_t reserve() const override {
        if constexpr (requires { std::uint32_t{state_->reserve()}; }) return state_->reserve();
        return 0;
    }

    [[nodiscard]] std::span<const hold> holds() const override {
        if constexpr (is_indexed) return state_->holds();
        return holds_;
    }

    [[nodiscard]] const hold* find_hold(std::string_view wanted) const override {
        for (const hold& each : holds_) {
            if (each.name == wanted) return &each;
        }
        if constexpr (holding_occupancy<State>) return state_->find_hold(wanted);
        return nullptr;
    }

    [[nodiscard]] std::uint32_t exclusive_count(domain_id domain) const override {
        if constexpr (is_indexed) {
            return state_->exclusive_count(domain);
        } else {
            if (exclusive_.empty()) count_exclusive();
            return exclusive_[to_index(domain)];
        }
    }

    [[nodiscard]] node_set part_used(node_range range) const override {
        if constexpr (divisible_occupancy<State>) return {state_->part_used_nodes(), range};
        return node_set{range};
    }

    [[nodiscard]] const node_capacity& capacity([[maybe_unused]] node_id node) const override {
        if constexpr (divisible_occupancy<State>) {
            return state_->capacity(node);
        } else {
            return no_parts_.first;
        }
    }

    [[nodiscard]] const node_room& room([[maybe_unused]] node_id node) const override {
        if constexpr (divisible_occupancy<State>) {
            return state_->room(node);
        } else {
            return no_parts_.second;
        }
    }

    using state_reader::name;

    [[nodiscard]] std::string name(domain_id domain) const override {
        const level_id level = shape.level_of(domain);
        if constexpr (requires { state_->topology().path_name(domain); }) {
            if (shape.is_node(domain))
                return text("node ", quote(state_->topology().label(domain)));
            return text(shape.name(level), " ", state_->topology().path_name(domain));
        }
        return text(shape.is_node(domain) ? "node" : shape.name(level), " ",
                    to_index(domain) - shape.domains(level).first());
    }

    [[nodiscard]] std::string claimant([[maybe_unused]] node_id node,
                                       [[maybe_unused]] node_flag claim) const override {
        if constexpr (built_in_state<State>) {
            if (claim == node_flag::running && state_->is(node, claim)) {
                const std::uint32_t slot = insider::indexes_of(*state_).claims.runner(node);
                return text("job ", quote(insider::jobs_of(*state_).id(slot)));
            }
        }
        if constexpr (searchable_occupancy<State>) {
            const auto* const job =
                claim == node_flag::spare ? state_->job_keeping(node) : state_->job_on(node);
            if (job != nullptr) return text("job ", quote(job->id));
        }
        return "another job";
    }

private:
    template <class Key, std::predicate<node_id> Test>
    node_set read(std::map<Key, node_set>& known, const Key& what, node_range range,
                  Test test) const {
        if (const auto found = known.find(what); found != known.end())
            return {found->second, range};
        node_set nodes = node_set::full(range);
        nodes.erase_if([&](node_id node) { return !test(node); });
        if (range == shape.nodes()) known.emplace(what, nodes);
        return nodes;
    }

    void count_exclusive() const {
        exclusive_.resize(shape.leaves().last());
        if constexpr (job_occupancy<State>) {
            for (const auto& job : state_->jobs()) {
                for (const placement& role : job.roles) {
                    const auto level = exclusive_level_of(shape, role.request);
                    for_each_node(role, [&](node_id node) {
                        if (level && shape.nodes().contains(node))
                            ++exclusive_[to_index(shape.domain_of(node, *level))];
                    });
                }
            }
        }
    }

    const State* state_;
    std::vector<hold> holds_;
    mutable std::map<node_flag, node_set> flags_;
    mutable std::map<std::string, node_set> tags_;
    mutable std::map<std::string, std::vector<std::uint32_t>> groupings_;
    mutable std::vector<std::uint32_t> exclusive_;
    std::pair<node_capacity, node_room> no_parts_;
};

}  // namespace rackfit::detail
