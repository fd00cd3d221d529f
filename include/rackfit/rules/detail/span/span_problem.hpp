#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>

#include <rackfit/rules/detail/host/policy_reader.hpp>
#include <rackfit/rules/span_tracker.hpp>

namespace rackfit::detail {

/// A number for every domain above the nodes, and for the root.
class per_domain {
public:
    per_domain() = default;

    /// The numbers have no value until they are written.
    explicit per_domain(const tree& shape) { values_.resize_for_overwrite(shape.leaves().last()); }

    std::uint32_t& operator[](domain_id domain) noexcept { return values_[to_index(domain)]; }
    std::uint32_t operator[](domain_id domain) const noexcept { return values_[to_index(domain)]; }
    [[nodiscard]] const std::uint32_t* data() const noexcept { return values_.data(); }
    [[nodiscard]] std::uint32_t* data() noexcept { return values_.data(); }
    [[nodiscard]] bool empty() const noexcept { return values_.empty(); }
    void zero() noexcept { std::fill(values_.begin(), values_.end(), 0U); }

    [[nodiscard]] std::uint32_t sum(domain_range domains) const noexcept {
        const std::uint32_t* const first = data() + domains.first();
        std::uint32_t total = 0;
        for (std::size_t at = 0; at < domains.size(); ++at) total += first[at];
        return total;
    }

    /// Gives each of the domains the sum of its children's numbers.
    void sum_children(const tree& shape, domain_range domains) noexcept {
        for (const domain_id domain : domains) (*this)[domain] = sum(shape.children(domain));
    }

private:
    small_vector<std::uint32_t, 16> values_;
};

/// The members of a set of nodes, or of slots, in every domain.
template <class Set>
    requires requires(const Set& set) { set.count(node_range{}); }
[[nodiscard]] per_domain count_by_domain(const tree& shape, const Set& nodes) {
    per_domain counts{shape};
    for (const domain_id leaf : shape.leaves()) counts[leaf] = nodes.count(shape.nodes(leaf));
    for (level_id level = shape.leaf_level(); level != level_id{0};) {
        counts.sum_children(shape, shape.domains(level = level_above(level)));
    }
    counts.sum_children(shape, {0, 1});
    return counts;
}

/// Sorts domains of one level by the host's policy, the most preferred first.
struct ranking {
    const policy_reader* policy;
    const tree* shape;
    domain_counts free;

    void operator()(level_id level, std::span<domain_id> domains) const {
        if (domains.size() > 1) policy->sort(*shape, free, level, domains);
    }
};

/// The levels above the nodes, in the order in which their spans are compared.
using level_order = small_vector<level_id, max_levels>;

/// Some nodes of the job, spares included, in one domain.
struct share {
    domain_id domain;
    std::uint32_t amount;
};
using share_list = small_vector<share, 16>;

inline constexpr auto is_before = [](share a, share b) { return a.domain < b.domain; };

/// Placement, reduced to numbers: put `rule.need` nodes on leaves, and touch the fewest new
/// domains.
class span_problem {
public:
    /// `free` counts the usable nodes of each domain, which exclude those that `spread` rules out
    /// beside `touched`: what the job has already. The tree and `touched` must outlive the problem.
    /// The `members` count against the caps, and a domain of the slice level that cannot have
    /// `least_share` nodes gets none.
    span_problem(const tree& shape, const count_rules& rule, const std::uint32_t* free,
                 const span_tracker& touched, std::span<const node_id> members = {},
                 std::uint32_t least_share = 0)
        : shape_{&shape}, rule_{rule}, touched_{&touched}, room_{shape} {
        if (rule.outgrows_a_node(shape)) {
            room_.zero();
            return;
        }
        for (level_id level = shape.node_level(); level != level_id{0};) {
            level = level_above(level);
            const bool is_leaves = level == shape.leaf_level();
            if (!is_leaves) room_.sum_children(shape, shape.domains(level));
            set_rooms(level, is_leaves ? free : room_.data());
            if (rule.cap[level] != unlimited)
                cap_rooms(level, members, level == rule.slice_level ? least_share : 0);
        }
        room_.sum_children(shape, {0, 1});
    }

    [[nodiscard]] const tree& shape() const noexcept { return *shape_; }
    [[nodiscard]] const count_rules& rule() const noexcept { return rule_; }
    [[nodiscard]] const span_tracker& touched() const noexcept { return *touched_; }
    [[nodiscard]] std::uint32_t need() const noexcept { return rule_.need; }

    /// The most of the job that the domain can hold, limits on span aside.
    [[nodiscard]] std::uint32_t room(domain_id domain) const noexcept { return room_[domain]; }

    /// The same for every domain above the nodes, by number.
    [[nodiscard]] const std::uint32_t* rooms() const noexcept { return room_.data(); }

    [[nodiscard]] std::span<const std::uint32_t> rooms_of(domain_range domains) const noexcept {
        return {rooms() + domains.first(), domains.size()};
    }

    /// How many more domains of the level the job may touch.
    [[nodiscard]] std::uint32_t allowance(level_id level) const noexcept {
        return touched_->left(level);
    }

private:
    /// `count_rules::holds` for a whole level. This is the one pass that a usual job makes over all
    /// the leaves, so it has no branch or division: compilers turn it into vector instructions.
    void set_rooms(level_id level, const std::uint32_t* amounts) noexcept {
        const auto set_each = [&](auto room_for) {
            const domain_range domains = shape_->domains(level);
            std::uint32_t* const rooms = room_.data();
            for (std::size_t at = domains.first(); at < domains.last(); ++at) {
                rooms[at] = room_for(static_cast<std::int32_t>(amounts[at]));
            }
        };
        // Signed, because that is the comparison that every vector unit has.
        const std::uint32_t quantum = rule_.quantum[level];
        const auto most =
            static_cast<std::int32_t>(rule_.holds(level, rule_.largest(*shape_, level)));
        if (static_cast<std::uint32_t>(most) == quantum) {
            set_each([=](std::int32_t amount) { return amount >= most ? quantum : 0; });
        } else {
            set_each([=, by_quantum = divisor{quantum}](std::int32_t amount) {
                return by_quantum.divide(static_cast<std::uint32_t>(std::min(amount, most))) *
                       quantum;
            });
        }
    }

    void cap_rooms(level_id level, std::span<const node_id> members, std::uint32_t least_share) {
        std::map<domain_id, std::uint32_t> had;
        for (const node_id node : members) ++had[shape_->domain_of(node, level)];
        for (const auto& [domain, count] : had)
            room_[domain] = std::min(
                room_[domain], round_down(excess(rule_.cap[level], count), rule_.quantum[level]));
        for (const domain_id domain : shape_->domains(level)) {
            if (room_[domain] < least_share && !had.contains(domain)) room_[domain] = 0;
        }
    }

    const tree* shape_;
    count_rules rule_;
    const span_tracker* touched_;
    per_domain room_;
};

}  // namespace rackfit::detail
