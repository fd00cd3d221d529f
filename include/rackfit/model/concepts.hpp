#pragma once

/// \file
/// What a state must offer for the algorithms to run on it. `basic_cluster` models all of these. A
/// host's own table needs only `occupancy`; each further concept adds an ability.

#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include <rackfit/core/detail/insider.hpp>
#include <rackfit/model/hold.hpp>
#include <rackfit/model/job.hpp>
#include <rackfit/topology/node_set.hpp>
#include <rackfit/topology/tree.hpp>

namespace rackfit {

/// A fact about a node. The facts are independent: a node that is down may still run a rank.
enum class node_flag : std::uint8_t {
    down,      ///< It has failed.
    cordoned,  ///< It is sound, but takes no new work.
    held,      ///< It is in a hold.
    reserve,   ///< It is in its rack's reserve.
    running,   ///< A rank of some job is on it.
    spare,     ///< It is a spare of some job.
    fenced,    ///< It lies in a domain that some job has to itself.
};

/// The nodes that a request may not use. Each is counted once, under the first cause that applies.
struct exclusions {
    std::uint32_t unselected = 0;  ///< Outside the selector, or the racks of a `replan`.
    std::uint32_t down = 0;        ///< They have failed.
    std::uint32_t cordoned = 0;    ///< They take no new work.
    std::uint32_t held = 0;        ///< In a hold that the request may not enter.
    std::uint32_t reserve = 0;     ///< In a rack's reserve.
    std::uint32_t busy = 0;        ///< A job runs on them, or keeps them.
    std::uint32_t shared = 0;      ///< Free, but the request is exclusive and the domain is in use.
    std::uint32_t no_domain = 0;   ///< Free, but in no known domain of the slice level.

    friend bool operator==(const exclusions&, const exclusions&) = default;
};

/// A tree, and which of its nodes are free: healthy, not cordoned, and claimed by nobody.
template <class State>
concept occupancy = requires(const State& state, node_id node) {
    { state.tree() } -> std::same_as<const tree&>;
    { state.is_free(node) } -> std::convertible_to<bool>;
};

/// A state that says why a node is not free. Without this, any such node counts as `running`.
template <class State>
concept flagged_occupancy =
    occupancy<State> && requires(const State& state, node_id node, node_flag flag) {
        { state.is(node, flag) } -> std::convertible_to<bool>;
    };

/// A state whose nodes have tags, for selectors. Without this, no node has any.
template <class State>
concept tagged_occupancy =
    occupancy<State> && requires(const State& state, node_id node, std::string_view tag) {
        { state.has_tag(node, tag) } -> std::convertible_to<bool>;
    };

/// A state with holds that a placement can name. `find_hold` gives null for an unknown name.
template <class State>
concept holding_occupancy =
    flagged_occupancy<State> && requires(const State& state, std::string_view name) {
        { state.find_hold(name) } -> std::convertible_to<const hold*>;
    };

/// A state that lists its holds, so that their periods count. Without this, they last for ever.
template <class State>
concept timed_occupancy = holding_occupancy<State> && requires(const State& state) {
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

/// A state that lists its jobs, for the planners. `jobs()` is a range of `basic_job`s, which it may
/// make on the fly, in an order that stays the same while the state does.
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

namespace detail {

/// A `basic_cluster`, which keeps indexes so that the algorithms need not visit every node.
template <class State>
concept indexed_occupancy = flagged_occupancy<State> &&
                            requires(const State& state) { insider::ledger_of(state).claims(); };

template <indexed_occupancy State>
[[nodiscard]] const auto& index_of(const State& state) noexcept {
    return insider::ledger_of(state).claims().index();
}

}  // namespace detail
}  // namespace rackfit
