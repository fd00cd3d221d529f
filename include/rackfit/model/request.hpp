#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <rackfit/core/ids.hpp>
#include <rackfit/model/portion.hpp>

namespace rackfit {

/// Says which nodes are eligible, by their tags. The empty selector takes every node that has no
/// taint.
struct selector {
    std::vector<std::string> all_of{};   ///< A node must have every one of these.
    std::vector<std::string> any_of{};   ///< It must have one of these, if there are any.
    std::vector<std::string> none_of{};  ///< It may have none of these.

    /// The names of the taints that do not bar it.
    std::vector<std::string> tolerates{};

    /// A rule of the host's that no request can say, in words. While there is one the job is given
    /// no node, since nobody can tell which would do; it keeps those that it has.
    std::string unsupported{};

    /// Whether it is the default.
    [[nodiscard]] bool empty() const noexcept {
        return all_of.empty() && any_of.empty() && none_of.empty() && tolerates.empty() &&
               unsupported.empty();
    }

    friend bool operator==(const selector&, const selector&) = default;
};

/// The job touches at most this many domains of the level.
struct span_limit {
    std::string level{};        ///< The name of one of the topology's levels.
    std::uint32_t domains = 1;  ///< From 1 to `max_nodes`. Spares count too.

    friend bool operator==(const span_limit&, const span_limit&) = default;
};

/// Each run of this many ranks lies in one domain of the level.
struct group {
    std::string level{};      ///< The name of a level that is wider than that of the slices.
    std::uint32_t nodes = 1;  ///< A multiple of the slice, and of any narrower group.

    friend bool operator==(const group&, const group&) = default;
};

/// The roles of one job that have a bond of this number and level touch at most this many domains
/// of the level between them. `requests_of` makes bonds from the limits of a `gang`.
struct bond {
    std::uint32_t number = 0;   ///< Tells the bonds of one job apart.
    std::string level{};        ///< The name of one of the topology's levels.
    std::uint32_t domains = 1;  ///< From 1 to `max_nodes`.

    friend bool operator==(const bond&, const bond&) = default;
};

/// The job has at most this many nodes in any one domain of a level, or member of a grouping.
///
/// A *grouping* is a set of tags that share a key: the nodes tagged `power=a` are the member `a` of
/// `power`. It may cut across the tree. A node that has no such tag is not capped, and one that has
/// several counts in the first.
struct node_cap {
    std::string name{};       ///< That of a level, or else of a grouping.
    std::uint32_t nodes = 1;  ///< From 1 to `max_nodes`. Spares count too.

    friend bool operator==(const node_cap&, const node_cap&) = default;
};

/// At most this many replicas of a gang have a node in any one domain of a level, or member of a
/// grouping.
struct replica_cap {
    std::string name{};          ///< That of a level, or else of a grouping.
    std::uint32_t replicas = 1;  ///< From 1 to `max_roles`.

    friend bool operator==(const replica_cap&, const replica_cap&) = default;
};

/// What each node that has a tag is worth to a job.
struct tag_points {
    std::string tag{};        ///< Compared whole.
    std::int32_t points = 1;  ///< Negative for a tag that the job would rather do without.

    friend bool operator==(const tag_points&, const tag_points&) = default;
};

/// What a job needs of the cluster.
///
/// It is plain data and names its levels, so it holds as it is when the job is moved, repaired,
/// saved, or carried to another topology. An empty level name means that there is no such rule.
struct request {
    /// Its ranks, each a whole node unless it has a `portion`: at least 1, and a multiple of
    /// `slice` and of every group.
    std::uint32_t nodes = 1;

    /// Each run of this many ranks shares a domain of the slice level. Slices may share one.
    std::uint32_t slice = 1;

    /// Idle nodes held beside each slice, in its domain.
    std::uint32_t spares = 0;

    /// At most one slice in a domain of the slice level.
    bool spread = false;

    /// The domains of the slice level that it touches differ by at most one slice.
    bool balanced = false;

    /// The job may run on idle spares and reserves, and is evicted when they are needed. It can
    /// then have no spares or exclusive domains of its own.
    bool borrow = false;

    /// Makes the size a range: the job takes the largest that fits, from this up to `nodes`, and
    /// may shrink this far. It is a multiple of `slice` and of every group.
    std::optional<std::uint32_t> min_nodes{};

    /// Expected seconds of run time. It groups jobs that end together, and lets the job use nodes
    /// whose holds start later.
    std::optional<std::int64_t> duration{};

    /// Where slices go. Empty for the topology's NVLink level.
    std::string slice_level{};

    /// The whole job lies in one domain of this level.
    std::string within{};

    /// The job would rather lie in one domain of this level, or else of the next wider, and so on.
    /// `level_reached` says how far that was met.
    std::string prefer_within{};

    /// No other job shares any domain of this level that the job touches.
    std::string exclusive{};

    /// Limits on how far the job reaches: `{{"block", 2}}` is two blocks at most.
    std::vector<span_limit> at_most{};

    /// Nested slices, narrowest first: each at a wider level than the one before, and a multiple of
    /// it. 8 nodes a rack inside 32 a block is `.slice = 8, .groups = {{"block", 32}}`.
    std::vector<group> groups{};

    /// Which nodes it may have, as ranks or as spares. By default, any.
    rackfit::selector selector{};

    /// Nodes that it may not have, as ranks or as spares, in any order. `carry_over` renumbers
    /// them.
    std::vector<node_id> avoid{};

    /// Caps on its nodes in one fault domain: `{{"rack", 8}, {"power", 64}}`.
    std::vector<node_cap> nodes_per{};

    /// Among placements of least span, its nodes have the most points. The policy breaks ties.
    std::vector<tag_points> prefer{};

    /// It may use the hold of this name, while there is one, for as long as it runs.
    std::string hold{};

    /// It may use every hold of this owner. Once it runs, the owner in its terms comes first.
    std::string hold_owner{};

    /// Limits that it shares with the other roles of its job. Write a `gang` to get them.
    std::vector<bond> bonds{};

    /// Caps that every role of its job has too. Write a `gang` to get them.
    std::vector<replica_cap> replicas_per{};

    /// The replica that it is part of, from 1, if it has such caps.
    std::uint32_t replica = 0;

    /// Each rank takes only this part of a node, and every count here is one of ranks. Spares are
    /// still whole nodes. Such a job cannot `borrow`.
    std::optional<rackfit::portion> portion{};

    /// With a portion: the most of its ranks on one node. The default is `max_ranks_per_node`.
    std::optional<std::uint32_t> ranks_per_node{};

    /// The ranks by which the job grows and shrinks: those of its widest group, or else of a slice.
    [[nodiscard]] std::uint32_t ranks_per_step() const noexcept {
        return groups.empty() ? slice : groups.back().nodes;
    }

    friend bool operator==(const request&, const request&) = default;
};

}  // namespace rackfit
