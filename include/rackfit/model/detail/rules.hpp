#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include <rackfit/core/result.hpp>
#include <rackfit/model/detail/room.hpp>
#include <rackfit/model/job.hpp>
#include <rackfit/model/request.hpp>
#include <rackfit/topology/tree.hpp>

namespace rackfit::detail {

inline constexpr std::uint32_t unlimited = std::numeric_limits<std::uint32_t>::max();

/// A value for each level of a tree.
template <class T>
class per_level {
public:
    constexpr explicit per_level(T initial = {}) noexcept { values_.fill(initial); }

    constexpr T& operator[](level_id level) noexcept { return values_[to_index(level)]; }
    constexpr const T& operator[](level_id level) const noexcept {
        return values_[to_index(level)];
    }

    friend bool operator==(const per_level&, const per_level&) = default;

private:
    std::array<T, max_levels> values_{};
};

[[nodiscard]] constexpr level_id level_below(level_id level) noexcept {
    return level_id{to_index(level) + 1};
}

[[nodiscard]] constexpr level_id level_above(level_id level) noexcept {
    return level_id{to_index(level) - 1};
}

/// A valid request, resolved against a tree.
///
/// Slices, groups and spares all come down to one rule: the nodes that the job has in a domain,
/// spares included, are a multiple of that level's *quantum*. All amounts here count spares.
struct rules {
    std::uint32_t slice = 1;
    std::uint32_t unit = 1;   ///< A slice with its spares.
    std::uint32_t step = 1;   ///< The widest quantum: the job's size is a multiple of it.
    std::uint32_t need = 1;   ///< The whole job.
    std::uint32_t least = 1;  ///< The least of its range of sizes.
    level_id slice_level{};
    bool spread = false;
    std::optional<level_id> exclusive{};
    per_level<std::uint32_t> quantum{1};

    /// The most domains of each level. A limit on one level bounds the wider ones too, and is
    /// entered for them.
    per_level<std::uint32_t> most{unlimited};

    friend bool operator==(const rules&, const rules&) = default;

    /// The ranks among `amount` nodes.
    [[nodiscard]] std::uint32_t ranks(std::uint32_t amount) const noexcept {
        return amount / unit * slice;
    }

    /// The most of the job that a domain can hold, if its children can hold `amount` between them.
    [[nodiscard]] std::uint32_t holds(level_id level, std::uint32_t amount) const noexcept {
        amount = std::min(amount, spread && level == slice_level ? unit : need);
        return quantum[level] == 1 ? amount : round_down(amount, quantum[level]);
    }

    /// Whether the level's limit says more than the limits below it imply.
    [[nodiscard]] bool is_limited(level_id level, const tree& shape) const noexcept {
        return most[level] < (level == shape.node_level() ? unlimited : most[level_below(level)]);
    }
};

/// The level of the NVLink domains; or of the leaves, where each node is a domain of its own.
[[nodiscard]] inline level_id rack_level(const tree& shape) noexcept {
    return std::min(shape.slice_level(), shape.leaf_level());
}

[[nodiscard]] inline bool names_a_level(const request& wanted) noexcept {
    return !(wanted.slice_level.empty() && wanted.within.empty() && wanted.exclusive.empty() &&
             wanted.at_most.empty() && wanted.groups.empty() && wanted.bonds.empty());
}

/// Whether the request is for whole nodes, and names no level and no tag, as most do not.
[[nodiscard]] inline bool is_plain(const request& wanted) noexcept {
    return !names_a_level(wanted) && wanted.selector.empty() && !wanted.portion;
}

/// `to = from`, for plain requests. Naming every member makes it an error to add one, and forget it
/// here, in `is_plain` or in `is_bare`.
inline void copy_plain(const request& from, request& to) noexcept {
    [[maybe_unused]] const auto& [nodes, slice, spares, spread, borrow, min_nodes, duration, level,
                                  within, exclusive, at_most, groups, tags, bonds, part] = from;
    to.nodes = nodes;
    to.slice = slice;
    to.spares = spares;
    to.spread = spread;
    to.borrow = borrow;
    to.min_nodes = min_nodes;
    to.duration = duration;
}

/// The part of validation that needs no tree.
[[nodiscard]] inline result<> validate_sizes(const request& wanted) {
    if (wanted.nodes == 0) return invalid("nodes: must be at least 1");
    if (wanted.nodes > max_nodes) return invalid("nodes: must be at most ", max_nodes);
    if (wanted.slice == 0) return invalid("slice: must be at least 1");
    if (wanted.nodes != wanted.slice && wanted.nodes % wanted.slice != 0) {
        return invalid("nodes: ", wanted.nodes, " is not a multiple of the slice, ", wanted.slice);
    }
    if (wanted.spares > 0 &&
        std::uint64_t{wanted.nodes / wanted.slice} * wanted.spares > max_nodes - wanted.nodes) {
        return invalid("spares: with them the job has more than ", max_nodes, " nodes");
    }
    if (wanted.borrow && (wanted.spares > 0 || !wanted.exclusive.empty())) {
        return invalid("borrow: a job that borrows can have no spares or exclusive domains");
    }
    if (wanted.duration && !is_time(*wanted.duration)) return not_a_time("duration");
    if (const auto least = wanted.min_nodes;
        least && (*least == 0 || *least > wanted.nodes || *least % wanted.slice != 0)) {
        return invalid("min_nodes: must be a multiple of the slice, from 1 to ", wanted.nodes);
    }
    return {};
}

[[nodiscard]] inline result<level_id> level_named(const tree& shape, std::string_view name,
                                                  std::string_view field) {
    if (const auto level = shape.find_level(name)) return *level;
    std::string known;
    for (const level_id level : shape.levels()) {
        known += text(known.empty() ? "" : ", ", shape.name(level));
    }
    return invalid(field, ": there is no level ", quote(name), "; the levels are ", known);
}

[[nodiscard]] inline result<> resolve_quanta(const tree& shape, const request& wanted, rules& out) {
    const auto set_from = [&](level_id narrowest, std::uint32_t nodes) {
        out.step = nodes / out.slice * out.unit;
        for (auto level = 0U; level <= to_index(narrowest); ++level) {
            out.quantum[level_id{level}] = out.step;
        }
    };
    set_from(out.slice_level, wanted.slice);
    level_id inner_level = out.slice_level;
    std::uint32_t inner_nodes = wanted.slice;
    for (const group& outer : wanted.groups) {
        const auto level = level_named(shape, outer.level, "groups");
        if (!level) return level.error();
        if (*level >= inner_level) {
            return invalid("groups: ", quote(outer.level), " must be wider than ",
                           quote(shape.name(inner_level)));
        }
        if (outer.nodes == 0 || outer.nodes % inner_nodes != 0 || wanted.nodes % outer.nodes != 0 ||
            wanted.min_nodes.value_or(0) % outer.nodes != 0) {
            return invalid("groups: ", outer.nodes, " must be a multiple of ", inner_nodes,
                           ", and divide the size of the job");
        }
        set_from(inner_level = *level, inner_nodes = outer.nodes);
    }
    return {};
}

[[nodiscard]] inline result<> resolve_limits(const tree& shape, const request& wanted, rules& out) {
    const auto limit = [&](std::string_view name, std::uint32_t count,
                           const char* field) -> result<> {
        const auto narrowest = level_named(shape, name, field);
        if (!narrowest) return narrowest.error();
        if (count == 0 || count > max_nodes) return invalid(field, ": must be 1 to ", max_nodes);
        for (auto level = 0U; level <= to_index(*narrowest); ++level) {
            out.most[level_id{level}] = std::min(out.most[level_id{level}], count);
        }
        return {};
    };
    for (const span_limit& each : wanted.at_most) {
        if (auto valid = limit(each.level, each.domains, "at_most"); !valid) return valid;
    }
    for (const bond& each : wanted.bonds) {
        if (auto valid = limit(each.level, each.domains, "bonds"); !valid) return valid;
    }
    return wanted.within.empty() ? result<>{} : limit(wanted.within, 1, "within");
}

[[nodiscard]] inline result<> validate_portion(const request& wanted) {
    if (wanted.nodes != 1 || wanted.spares != 0 || wanted.spread || wanted.borrow ||
        wanted.min_nodes || names_a_level(wanted)) {
        return invalid("portion: such a job has 1 node, and no rule but a selector");
    }
    return validate(*wanted.portion);
}

/// Validates a request against a tree. The message of an error starts with the field at fault.
[[nodiscard]] inline result<rules> resolve(const tree& shape, const request& wanted) {
    if (auto valid = validate_sizes(wanted); !valid) return valid.error();
    if (wanted.portion) {
        if (auto valid = validate_portion(wanted); !valid) return valid.error();
    }
    const std::uint32_t unit = wanted.slice + wanted.spares;
    rules out{.slice = wanted.slice,
              .unit = unit,
              .need = wanted.nodes / wanted.slice * unit,
              .least = wanted.min_nodes.value_or(wanted.nodes) / wanted.slice * unit,
              .slice_level = shape.slice_level(),
              .spread = wanted.spread};
    if (!wanted.slice_level.empty()) {
        const auto level = level_named(shape, wanted.slice_level, "slice_level");
        if (!level) return level.error();
        out.slice_level = *level;
    }
    if (!wanted.exclusive.empty()) {
        const auto level = level_named(shape, wanted.exclusive, "exclusive");
        if (!level) return level.error();
        if (*level != shape.node_level()) out.exclusive = *level;
    }
    if (auto valid = resolve_quanta(shape, wanted, out); !valid) return valid.error();
    if (auto valid = resolve_limits(shape, wanted, out); !valid) return valid.error();
    return out;
}

/// Whether a request is valid, and of the commonest kind: one slice, or nodes anywhere, and nothing
/// else. Its two sizes say all about it, and any free nodes of one leaf meet it.
[[nodiscard]] inline bool is_bare(const tree& shape, const request& wanted) noexcept {
    return (wanted.slice == wanted.nodes || wanted.slice == 1) && wanted.nodes - 1 < max_nodes &&
           wanted.spares == 0 && !wanted.spread && !wanted.borrow && !wanted.min_nodes &&
           !wanted.duration && is_plain(wanted) && shape.slice_level() != shape.node_level();
}

/// The nodes that a request takes with its spares, if it is valid and any such number of free nodes
/// in one leaf would meet it. Otherwise 0.
[[nodiscard]] inline std::uint32_t need_in_one_leaf(const tree& shape, const request& wanted) {
    if (wanted.nodes > shape.largest_domain(shape.leaf_level()) || wanted.borrow ||
        (wanted.spread && wanted.nodes != wanted.slice)) {
        return 0;
    }
    if (!wanted.selector.empty() || !wanted.exclusive.empty() || wanted.portion) return 0;
    const auto rule = resolve(shape, wanted);
    const bool fits = rule && rule->slice_level != shape.node_level() &&
                      rule->most[shape.node_level()] >= rule->need;
    return fits ? rule->need : 0;
}

/// The level of a valid request's slices.
[[nodiscard]] inline level_id slice_level_of(const tree& shape, const request& wanted) noexcept {
    if (wanted.slice_level.empty()) return shape.slice_level();
    return shape.find_level(wanted.slice_level).value_or(shape.slice_level());
}

/// The level whose domains a valid request has to itself. Every job has its nodes to itself, so
/// that level does not count.
[[nodiscard]] inline std::optional<level_id> exclusive_level_of(const tree& shape,
                                                                const request& wanted) noexcept {
    if (wanted.exclusive.empty()) return std::nullopt;
    const auto level = shape.find_level(wanted.exclusive);
    return level == shape.node_level() ? std::nullopt : level;
}

/// The ranks in the widest group, or else in a slice: the piece by which a job grows and shrinks.
[[nodiscard]] inline std::uint32_t ranks_per_step(const request& wanted) noexcept {
    return wanted.groups.empty() ? wanted.slice : wanted.groups.back().nodes;
}

}  // namespace rackfit::detail
