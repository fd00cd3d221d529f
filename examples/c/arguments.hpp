#pragma once

/// \file
/// Turns the arguments of a C call into the library's values. A bad one throws
/// `std::invalid_argument`, which names it.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/rules/choose_gpus.hpp>

#include "handles.hpp"

namespace rackfit_c {

template <class T>
T* given(T* argument, const char* name) {
    if (argument == nullptr) throw std::invalid_argument{std::string{name} + ": it is null"};
    return argument;
}

inline rackfit::node_id node_at(const rackfit_cluster* cluster, std::uint32_t index) {
    if (index < given(cluster, "cluster")->node_at.size()) return cluster->node_at[index];
    throw std::invalid_argument{"there is no node " + std::to_string(index)};
}

template <class T>
std::span<const T> list_of(const T* first, std::size_t count, const char* name) {
    return {count > 0 ? given(first, name) : first, count};
}

inline std::string text_of(const char* text) {
    return text != nullptr ? text : "";
}

template <std::integral Number>
std::optional<Number> unless_zero(Number number) {
    return number != 0 ? std::optional{number} : std::nullopt;
}

inline std::vector<std::string> names_of(const rackfit_names& list, const char* name) {
    std::vector<std::string> all;
    for (const char* each : list_of(list.names, list.count, name))
        all.emplace_back(given(each, "a tag"));
    return all;
}

template <class Rule, std::integral Number = std::uint32_t>
    requires requires { Rule{std::string{}, Number{}}; }
std::vector<Rule> rules_of(const rackfit_amounts& list, const char* name) {
    std::vector<Rule> all;
    for (const rackfit_amount& each : list_of(list.amounts, list.count, name)) {
        if (!std::in_range<Number>(each.number))
            throw std::invalid_argument{std::string{name} + ": a number is negative"};
        all.push_back({given(each.name, name), static_cast<Number>(each.number)});
    }
    return all;
}

inline std::vector<rackfit::node_id> nodes_at(const rackfit_cluster* cluster,
                                              std::span<const std::uint32_t> indexes) {
    std::vector<rackfit::node_id> nodes;
    nodes.reserve(indexes.size());
    for (const std::uint32_t index : indexes) nodes.push_back(node_at(cluster, index));
    return nodes;
}

inline rackfit::request request_of(const rackfit_cluster* cluster, const rackfit_job* job) {
    rackfit::request wanted{
        .nodes = given(job, "job")->nodes, .slice = job->slice, .spread = job->spread};
    wanted.within = text_of(job->within);
    wanted.selector = {.all_of = names_of({job->tags, job->tag_count}, "tags"),
                       .any_of = names_of(job->any_of, "any_of"),
                       .none_of = names_of(job->none_of, "none_of"),
                       .tolerates = names_of(job->tolerates, "tolerates")};
    wanted.avoid = nodes_at(cluster, list_of(job->avoid, job->avoid_count, "avoid"));
    wanted.at_most = rules_of<rackfit::span_limit>(job->at_most, "at_most");
    wanted.nodes_per = rules_of<rackfit::node_cap>(job->nodes_per, "nodes_per");
    wanted.prefer = rules_of<rackfit::tag_points, std::int32_t>(job->prefer, "prefer");
    wanted.balanced = job->balanced;
    wanted.hold_owner = text_of(job->owner);
    wanted.duration = unless_zero(job->duration);
    wanted.ranks_per_node = unless_zero(job->ranks_per_node);
    if (const auto& [gpus, cpu, memory] = job->portion; gpus != 0 || cpu != 0 || memory != 0)
        wanted.portion = rackfit::portion{.gpus = gpus, .cpu = cpu, .memory = memory};
    return wanted;
}

inline rackfit::job_terms terms_of(const rackfit_job& job, std::optional<std::int64_t> start) {
    rackfit::job_terms terms{.movable = job.movable, .cost = job.cost};
    terms.owner = text_of(job.owner);
    terms.start = start;
    return terms;
}

inline rackfit::job job_on(const rackfit_cluster* cluster, const rackfit_job* job,
                           const std::uint32_t* nodes) {
    rackfit::placement placed{.request = request_of(given(cluster, "cluster"), job)};
    const auto ranks = nodes_at(cluster, {given(nodes, "nodes"), job->nodes});
    placed.nodes = {ranks.begin(), ranks.end()};
    rackfit::job made{job->id, {placed}, terms_of(*job, unless_zero(job->start))};
    choose_gpus(cluster->state, std::span{&made, 1});
    return made;
}

inline constexpr std::string_view plan_prefix = "plan ";

inline std::string hold_name(const char* name) {
    if (text_of(given(name, "name")).starts_with(plan_prefix))
        throw std::invalid_argument{"name: it is that of a plan's hold"};
    return name;
}

/// The choice at the place that a C enumerator numbers.
template <class Choice>
Choice one_of(unsigned number, std::initializer_list<Choice> choices, const char* name) {
    if (number < choices.size()) return std::data(choices)[number];
    throw std::invalid_argument{std::string{name} + ": there is no such enumerator"};
}

}  // namespace rackfit_c
