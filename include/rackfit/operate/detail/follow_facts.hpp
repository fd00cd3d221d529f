#pragma once

/// \file
/// Replaces what earlier snapshots said of the nodes.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/core/detail/sorted.hpp>
#include <rackfit/operate/plan_list.hpp>
#include <rackfit/operate/snapshot.hpp>

namespace rackfit::detail {

template <class T>
[[nodiscard]] std::vector<T> sorted_without(std::vector<T> all, std::vector<T> some) {
    sort_unique(all);
    sort_unique(some);
    std::vector<T> rest;
    std::ranges::set_difference(all, some, std::back_inserter(rest));
    return rest;
}

/// What any subject has in one member.
template <class T>
[[nodiscard]] std::vector<T> said_by_any(const std::map<std::string, observed_facts>& facts,
                                         std::vector<T> observed_facts::* member) {
    std::vector<T> all;
    for (const auto& [subject, said] : facts)
        std::ranges::copy(said.*member, std::back_inserter(all));
    return all;
}

/// The parts of `during` in which no hold has the node.
[[nodiscard]] inline std::vector<period> unheld_periods(std::span<const hold> holds, node_id node,
                                                        period during) {
    std::vector<period> left{during};
    for (const hold& other : holds) {
        if (!other.during.overlaps(during) || !std::ranges::binary_search(other.nodes, node))
            continue;
        for (const period each : std::exchange(left, {})) {
            if (each.from < other.during.from)
                left.push_back({each.from, std::min(each.until, other.during.from)});
            if (other.during.until < each.until)
                left.push_back({std::max(each.from, other.during.until), each.until});
        }
    }
    return left;
}

/// The arguments must outlive it. The caller rolls them back after a failure.
template <key JobId, labelled_tree Topology>
class fact_follower {
public:
    fact_follower(basic_cluster<JobId, Topology>& state, const basic_plan_list<JobId>& plans,
                  std::map<std::string, observed_facts>& seen)
        : state_{&state}, plans_{&plans}, seen_{&seen} {}

    [[nodiscard]] result<> run(const std::map<std::string, node_facts>& facts) && {
        const auto before = *seen_;
        const std::vector<node_id> known =
            sorted_without(said_by_any(before, &observed_facts::cordoned), {});
        for (const auto& [subject, said] : facts) {
            observed_facts& record = (*seen_)[subject];
            for (const std::string& name : record.holds) state_->release_hold(name);
            record = {sorted_without(said.down, {}), cordons_of_host(said, known)};
            for (const auto& [tag, nodes] : said.tags) record.tags.push_back(tag);
        }
        withdraw(before);
        for (const auto& [subject, said] : facts) {
            for (const node_id node : said.down) keep_first_fault(state_->set_down(node));
            for (const node_id node : (*seen_)[subject].cordoned)
                keep_first_fault(state_->set_cordoned(node, true, scheduler_cordon));
            for (const auto& [tag, nodes] : said.tags) set_tag(tag, nodes);
            for (const hold& each : said.holds) add_hold(each, (*seen_)[subject].holds);
        }
        std::erase_if(*seen_, [](const auto& each) { return each.second == observed_facts{}; });
        return outcome_;
    }

private:
    void keep_first_fault(result<> done) {
        if (outcome_) outcome_ = std::move(done);
    }

    /// Without those that only repeat ours. `known` are those that the host had last time.
    [[nodiscard]] std::vector<node_id> cordons_of_host(const node_facts& said,
                                                       const std::vector<node_id>& known) const {
        const std::vector<node_id> others = sorted_without(said.cordoned_by_others, {});
        std::vector<node_id> nodes = sorted_without(said.cordoned, {});
        std::erase_if(nodes, [&](node_id node) {
            if (!state_->tree().nodes().contains(node) || std::ranges::binary_search(known, node))
                return false;
            return state_->is(node, node_flag::cordoned) &&
                   !std::ranges::binary_search(others, node);
        });
        return nodes;
    }

    /// Undoes what no subject says any longer.
    void withdraw(const std::map<std::string, observed_facts>& before) {
        const auto withdrawn = [&](auto member) {
            return sorted_without(said_by_any(before, member), said_by_any(*seen_, member));
        };
        for (const node_id node : withdrawn(&observed_facts::down))
            keep_first_fault(state_->set_down(node, false));
        for (const node_id node : withdrawn(&observed_facts::cordoned))
            keep_first_fault(state_->set_cordoned(node, false, scheduler_cordon));
        for (const std::string& tag : withdrawn(&observed_facts::tags)) set_tag(tag, {});
    }

    void set_tag(const std::string& tag, const std::vector<node_id>& nodes) {
        for (const node_id node : sorted_without(state_->nodes_tagged(tag), nodes))
            keep_first_fault(state_->set_tag(node, tag, false));
        for (const node_id node : sorted_without(nodes, {}))
            keep_first_fault(state_->set_tag(node, tag));
    }

    [[nodiscard]] bool is_plan(const std::string& name) const {
        return std::ranges::count(*plans_, name, &basic_execution<JobId>::name) > 0;
    }

    /// A plan does not outrank the host: it loses those nodes, and so is found to be stale.
    void take_from_plans(const hold& added) {
        for (const auto& run : *plans_) {
            const hold* const own = state_->find_hold(run.name);
            if (own == nullptr || !own->during.overlaps(added.during)) continue;
            hold rest = *own;
            rest.nodes = sorted_without(rest.nodes, added.nodes);
            state_->release_hold(run.name);
            keep_first_fault(state_->add_hold(std::move(rest)));
        }
    }

    /// Two holds cannot share a node at one time, so what is left of this one may be several.
    void add_hold(const hold& added, std::vector<std::string>& names) {
        // One of ours that has the same name and owner, and shares a node, is a copy of it.
        if (const hold* same = state_->find_hold(added.name);
            same != nullptr && !is_plan(added.name) && same->owner == added.owner &&
            std::ranges::find_first_of(same->nodes, added.nodes) != same->nodes.end())
            state_->release_hold(added.name);
        take_from_plans(added);
        std::map<std::tuple<bool, std::int64_t, std::int64_t>, std::vector<node_id>>
            parts;  // The uncut one first.
        for (const node_id node : added.nodes) {
            for (const period each : unheld_periods(state_->holds(), node, added.during))
                parts[{each != added.during, each.from, each.until}].push_back(node);
        }
        std::uint32_t number = 1;
        for (auto& [when, nodes] : parts) {
            std::string name = added.name;
            while (state_->find_hold(name) != nullptr) name = text(added.name, " (", ++number, ")");
            keep_first_fault(state_->add_hold(
                {name, std::move(nodes), {std::get<1>(when), std::get<2>(when)}, added.owner}));
            names.push_back(std::move(name));
        }
    }

    basic_cluster<JobId, Topology>* state_;
    const basic_plan_list<JobId>* plans_;
    std::map<std::string, observed_facts>* seen_;
    result<> outcome_;
};

}  // namespace rackfit::detail
