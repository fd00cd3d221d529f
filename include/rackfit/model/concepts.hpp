#pragma once

/// \file
/// What a state must offer for the algorithms to run on it. `basic_cluster` models all of these. A
/// host's own table needs only `occupancy` to place jobs; each further concept adds an ability. A
/// call that needs an ability which the state lacks is `invalid`, or does not compile.

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <rackfit/core/result.hpp>
#include <rackfit/model/hold.hpp>
#include <rackfit/model/job.hpp>
#include <rackfit/model/node_flag.hpp>
#include <rackfit/model/portion.hpp>
#include <rackfit/topology/node_set.hpp>
#include <rackfit/topology/tree.hpp>

namespace rackfit {

/// A tree, and which of its nodes are free: healthy, not cordoned, and claimed by nobody.
template <class State>
concept occupancy = requires(const State& state, node_id node) {
    { state.tree() } -> std::same_as<const tree&>;
    { state.is_free(node) } -> std::convertible_to<bool>;
};

/// A state that says why a node is not free. It must give every flag that holds, but may know of
/// only some: a node that is not free and has no flag counts as `running`.
template <class State>
concept flagged_occupancy =
    occupancy<State> && requires(const State& state, node_id node, node_flag flag) {
        { state.is(node, flag) } -> std::convertible_to<bool>;
    };

/// A state whose nodes have tags, for selectors.
template <class State>
concept tagged_occupancy =
    occupancy<State> && requires(const State& state, node_id node, const std::string& tag) {
        { state.has_tag(node, tag) } -> std::convertible_to<bool>;
    };

/// A state that lists its tags, so that those which share a key make a grouping: see `node_cap`.
template <class State>
concept grouped_occupancy = tagged_occupancy<State> && requires(const State& state) {
    { *state.tags().begin() } -> std::convertible_to<std::string>;
};

/// A state with holds that a placement can name. `find_hold` gives null for an unknown name.
template <class State>
concept holding_occupancy =
    flagged_occupancy<State> && requires(const State& state, std::string_view name) {
        { state.find_hold(name) } -> std::convertible_to<const hold*>;
    };

/// A state that lists its holds, so that their periods count. Their nodes need no flag; but then
/// `is_free` must ignore them too.
template <class State>
concept timed_occupancy = flagged_occupancy<State> && requires(const State& state) {
    { state.holds() } -> std::convertible_to<std::span<const hold>>;
};

/// A state whose nodes can be shared by jobs that each have a `portion`. A part-used node is
/// `running`.
template <class State>
concept divisible_occupancy =
    flagged_occupancy<State> && requires(const State& state, node_id node) {
        { state.capacity(node) } -> std::same_as<const node_capacity&>;
        { state.room(node) } -> std::same_as<const node_room&>;
        { state.part_used_nodes() } -> std::convertible_to<node_set>;
    };

/// A state that lists its jobs. `jobs()` is a range of `basic_job`s, which it may make on the fly,
/// in an order that stays the same while the state does.
///
/// A planner that gives a job's nodes to another must know which of them have failed, so it needs a
/// `flagged_occupancy` too.
template <class State>
concept job_occupancy = occupancy<State> && requires(const State& state) {
    typename State::job_id;
    { state.jobs() } -> std::ranges::input_range;
    requires std::same_as<std::ranges::range_value_t<decltype(state.jobs())>,
                          basic_job<typename State::job_id>>;
};

/// A state that can tell which job runs on a node. `job_on` gives null if none does.
template <class State>
concept attributed_occupancy = job_occupancy<State> && requires(const State& state, node_id node) {
    { state.job_on(node) } -> std::convertible_to<const basic_job<typename State::job_id>*>;
};

/// A state that looks jobs up, so that a repair or a step reads only those that it touches.
template <class State>
concept searchable_occupancy =
    attributed_occupancy<State> &&
    requires(const State& state, node_id node, const typename State::job_id& id) {
        { state.find_job(id) } -> std::same_as<decltype(state.job_on(node))>;
        { state.job_keeping(node) } -> std::same_as<decltype(state.job_on(node))>;
    } && (!divisible_occupancy<State> || requires(const State& state, node_id node) {
        { state.tenants_on(node) } -> std::ranges::input_range;
    });

/// A state that has checked its jobs, and keeps indexes so that no algorithm need visit every node.
/// `basic_cluster` describes the members.
template <class State>
concept indexed_occupancy =
    timed_occupancy<State> && searchable_occupancy<State> &&
    requires(const State& state, node_flag flag, domain_id domain, std::uint32_t count) {
        { state.free_nodes() } -> std::same_as<const node_set&>;
        { state.nodes(flag) } -> std::same_as<const node_set&>;
        { state.nodes_tagged("", node_range{}) } -> std::same_as<node_set>;
        { state.free_counts() } -> std::same_as<std::span<const std::uint32_t>>;
        { state.tightest_leaf(count) } -> std::same_as<std::optional<domain_id>>;
        { state.roomiest_leaf() } -> std::same_as<domain_id>;
        { state.exclusive_count(domain) } -> std::same_as<std::uint32_t>;
        { state.unavailable() } -> std::same_as<exclusions>;
    };

/// A state in which plans can be entered. The library checks a whole change before it makes the
/// first of these calls, so they need only write down what they are told. They may return a
/// `result<>` only if the state has a `transaction()` to undo the earlier ones.
///
/// `record` says what a job now is, whether or not the state has it already; a rank may be
/// `no_node`. No call gives a job a node that another still has.
template <class State>
concept changeable_occupancy =
    job_occupancy<State> && requires(State& state, const typename State::job_id& id,
                                     const role_list& roles, const job_terms& terms, node_id node) {
        state.record(id, roles, terms);
        state.release(id);
        state.set_down(node, true);
        state.set_cordoned(node, true);
    };

/// A state on which a plan can be carried out step by step, since a hold keeps its nodes meanwhile.
template <class State>
concept reservable_occupancy = changeable_occupancy<State> && timed_occupancy<State> &&
                               requires(State& state, hold added, const std::string& name) {
                                   state.add_hold(std::move(added));
                                   state.release_hold(name);
                               };

/// What a query of all the jobs gives: `T` itself on an indexed state, which has checked them. On
/// any other it is a `result<T>`, which is `invalid` if the host's table contradicts itself.
template <job_occupancy State, class T>
using checked = std::conditional_t<indexed_occupancy<State>, T, result<T>>;

namespace detail {

template <class State>
struct job_id_of {
    using type = std::uint64_t;
};

template <job_occupancy State>
struct job_id_of<State> {
    using type = typename State::job_id;
};

}  // namespace detail

/// What names a job of the state: a number, if it lists none.
template <occupancy State>
using job_id_t = typename detail::job_id_of<State>::type;

}  // namespace rackfit
