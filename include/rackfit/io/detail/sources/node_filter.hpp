#pragma once

/// \file
/// Other schedulers' expressions over nodes, as selectors.
///
/// A selector is a conjunction, with one list of alternatives. Whatever more an expression says is
/// worked out here on the nodes as they are, and becomes a tag that is named after it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/io/detail/text/faults.hpp>
#include <rackfit/io/detail/text/lines.hpp>

namespace rackfit::io::detail {

/// A clause with this key tests the name of the node, and any other its tags `key=value`.
inline constexpr std::string_view node_name_key = "metadata.name";

/// The key of the tags for a label or a column. One that is named "taint" must not become one.
[[nodiscard]] inline std::string tag_key(const std::string& name) {
    return name + '=' == taint_prefix ? "label:" + name : name;
}

struct node_clause {
    enum class test : std::uint8_t { in, not_in, exists, absent, greater, less };

    std::string key;
    test kind = test::in;
    std::vector<std::string> values{};

    [[nodiscard]] bool is_negated() const noexcept {
        return kind == test::not_in || kind == test::absent;
    }

    [[nodiscard]] std::string spelt() const {
        constexpr std::array words{" in ", " not in ", " exists", " is absent", " > ", " < "};
        std::string out = text(key, words[static_cast<std::size_t>(kind)]);
        for (const std::string& value : values)
            out += text(&value == values.data() ? "" : ",", value);
        return out;
    }

    friend bool operator==(const node_clause&, const node_clause&) = default;
};

using node_term = std::vector<node_clause>;

struct node_filter {
    node_term all{};
    std::vector<node_term> any{};  ///< A node must meet one of them whole, if there are any.

    friend bool operator==(const node_filter&, const node_filter&) = default;
};

/// Each expression is worked out once, in O(nodes / 64) for each tag that it names.
template <key JobId>
class selector_maker {
public:
    /// The cluster must outlive it.
    explicit selector_maker(const basic_cluster<JobId>& cluster) : cluster_{&cluster} {}

    /// Whether any node has a tag with this key.
    [[nodiscard]] bool knows(const std::string& key) {
        const auto [known, is_new] = keys_.try_emplace(key);
        if (is_new) known->second = key == node_name_key || !cluster_->tags(key + '=').empty();
        return known->second;
    }

    void add(const node_filter& filter, selector& rule) {
        for (const node_clause& each : filter.all) add(each, rule);
        if (filter.any.size() > 1) add_derived(filter.any, rule);
        if (filter.any.size() == 1) add({filter.any.front()}, rule);
    }

    /// The tags that the selectors need, with their nodes.
    [[nodiscard]] std::map<std::string, std::vector<node_id>> tags() && { return std::move(tags_); }

private:
    using test = node_clause::test;

    void add(const node_clause& clause, selector& rule) {
        std::vector<std::string>* list = nullptr;
        if (clause.kind == test::not_in) list = &rule.none_of;
        if (clause.kind == test::in && clause.values.size() == 1) list = &rule.all_of;
        if (clause.kind == test::in && clause.values.size() > 1 && rule.any_of.empty())
            list = &rule.any_of;
        if (list == nullptr || clause.key == node_name_key) {
            add_derived({{clause}}, rule);
            return;
        }
        for (const std::string& value : clause.values)
            list->push_back(text(clause.key, "=", value));
    }

    /// The tag goes on the nodes that match or on those that do not, whichever are fewer.
    void add_derived(const std::vector<node_term>& terms, selector& rule) {
        std::string spelt;
        for (const node_term& term : terms) {
            spelt += spelt.empty() ? "" : " or ";
            for (const node_clause& each : term)
                spelt += text(&each == term.data() ? "" : " and ", each.spelt());
        }
        const std::string matching = "matches: " + spelt;
        const std::string failing = "fails: " + spelt;
        if (derived_.insert(spelt).second) {
            const node_set nodes = nodes_meeting(terms);
            node_set others = node_set::full(nodes.range());
            others -= nodes;
            if (nodes.size() < others.size()) {
                tags_[matching] = nodes.to_vector();
            } else if (!others.empty()) {
                tags_[failing] = others.to_vector();
            }
        }
        if (tags_.contains(matching)) rule.all_of.push_back(matching);
        if (tags_.contains(failing)) rule.none_of.push_back(failing);
    }

    [[nodiscard]] node_set nodes_meeting(const std::vector<node_term>& terms) const {
        node_set nodes{cluster_->tree().nodes()};
        for (const node_term& term : terms) {
            node_set meeting =
                term.empty() ? node_set{nodes.range()} : node_set::full(nodes.range());
            for (const node_clause& each : term)
                each.is_negated() ? meeting -= named_by(each) : meeting &= named_by(each);
            nodes |= meeting;
        }
        return nodes;
    }

    /// The nodes that meet the clause, or if it is negated, those that do not.
    [[nodiscard]] node_set named_by(const node_clause& clause) const {
        node_set nodes{cluster_->tree().nodes()};
        const std::string prefix = clause.key + '=';
        if (clause.kind == test::in || clause.kind == test::not_in) {
            for (const std::string& value : clause.values) {
                const auto node = clause.key == node_name_key
                                      ? cluster_->topology().find_node(value)
                                      : std::nullopt;
                node ? nodes.insert(*node) : nodes.insert(cluster_->nodes_tagged(prefix + value));
            }
            return nodes;
        }
        for (const std::string& tag : cluster_->tags(prefix)) {
            if (clause.values.empty() || compares(clause, tag.substr(prefix.size())))
                nodes.insert(cluster_->nodes_tagged(tag));
        }
        return nodes;
    }

    static bool compares(const node_clause& clause, std::string_view value) {
        const auto own = to_count(value);
        const auto bound = to_count(clause.values.front());
        return own && bound && (clause.kind == test::greater ? own > bound : own < bound);
    }

    const basic_cluster<JobId>* cluster_;
    std::map<std::string, bool> keys_;
    std::set<std::string> derived_;
    std::map<std::string, std::vector<node_id>> tags_;
};

}  // namespace rackfit::io::detail
