#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/model/concepts.hpp>
#include <rackfit/place/detail/least_span.hpp>
#include <rackfit/place/options.hpp>
#include <rackfit/place/policy.hpp>

namespace rackfit::detail {

/// `first`, and then the other levels above the nodes, widest first.
[[nodiscard]] inline result<level_order> resolve_order(const tree& shape,
                                                       const std::vector<std::string>& first = {}) {
    level_order order;
    const auto add = [&](level_id level) {
        if (level != shape.node_level() && std::count(order.begin(), order.end(), level) == 0) {
            order.push_back(level);
        }
    };
    for (const std::string& name : first) {
        const auto level = level_named(shape, name, "order");
        if (!level) return level.error();
        add(*level);
    }
    for (const level_id level : shape.levels()) add(level);
    return order;
}

/// Divides the nodes of a placement from `first` on, which are in ascending order: in each domain
/// of the slice level, the first are ranks and the rest spares.
inline void set_spares_aside(const tree& shape, const rules& rule, std::size_t first,
                             placement& out) {
    if (rule.unit == rule.slice) return;
    const node_list nodes(out.nodes.begin() + static_cast<std::ptrdiff_t>(first), out.nodes.end());
    out.nodes.resize(first);
    for (auto begin = nodes.begin(); begin != nodes.end();) {
        const node_range domain = shape.nodes(shape.domain_of(*begin, rule.slice_level));
        auto end = begin;
        while (end != nodes.end() && domain.contains(*end)) ++end;
        const auto spares = begin + rule.ranks(static_cast<std::uint32_t>(end - begin));
        for (; begin != spares; ++begin) out.nodes.push_back(*begin);
        for (; begin != end; ++begin) out.spares.push_back(*begin);
    }
}

/// Adds the nodes of the shares to a placement. The ranks of any one domain are consecutive.
inline void append_nodes(const tree& shape, const rules& rule, const node_set& usable,
                         const share_list& shares, placement& out) {
    const std::size_t first = out.nodes.size();
    std::size_t size = first;
    for (const share& each : shares) size += each.amount;
    out.nodes.resize_for_overwrite(size);
    node_id* next = out.nodes.data() + first;
    for (const auto [leaf, amount] : shares) {
        const node_range nodes = shape.nodes(leaf);
        if (usable.count(node_range{nodes.first(), nodes.first() + amount}) < amount) {
            next = usable.copy_n(nodes, amount, next);
            continue;
        }
        // Large jobs mostly get empty racks, whose nodes can be written several at once.
        for (std::uint32_t offset = 0; offset < amount; ++offset) *next++ = nodes[offset];
    }
    set_spares_aside(shape, rule, first, out);
}

/// How many leaves a policy is asked about, for a job that any of them could hold.
template <class Policy>
inline constexpr std::uint32_t leaves_scored = unlimited;

/// Places one request on a given set of nodes. Every algorithm that places goes through this.
class allocator {
public:
    /// `members` are the nodes that the job has already; `rule.need` is what it wants besides.
    allocator(const tree& shape, const rules& rule, node_set usable,
              std::span<const node_id> members = {})
        : shape_{&shape}, rule_{rule}, held_{shape, members}, own_nodes_{std::move(usable)} {
        for (const node_id node : rule.spread ? members : members.first(0)) {
            if (node != no_node)
                own_nodes_.erase(shape.nodes(shape.domain_of(node, rule.slice_level)));
        }
        own_counts_ = count_by_domain(shape, own_nodes_);
        free_ = own_counts_.data();
    }

    /// Places a new job on the free nodes of a state, straight from its index.
    template <indexed_occupancy State>
    allocator(const State& state, const rules& rule)
        : shape_{&state.tree()},
          rule_{rule},
          usable_{&state.free_nodes()},
          free_{index_of(state).counts().data()} {}

    allocator(const allocator&) = delete;
    allocator& operator=(const allocator&) = delete;
    ~allocator() = default;

    [[nodiscard]] const tree& shape() const noexcept { return *shape_; }
    [[nodiscard]] const rules& rule() const noexcept { return rule_; }
    [[nodiscard]] const node_set& usable() const noexcept { return *usable_; }
    [[nodiscard]] const foothold& held() const noexcept { return held_; }

    [[nodiscard]] std::uint32_t free(domain_id domain) const noexcept {
        return shape_->is_node(domain) ? usable_->count(shape_->nodes(domain))
                                       : free_[to_index(domain)];
    }

    /// The problem of placing `amount` nodes. It refers to this allocator.
    [[nodiscard]] span_problem problem(std::uint32_t amount) const {
        rules resized = rule_;
        resized.need = amount;
        return {*shape_, resized, free_, held_};
    }

    /// The least-span shares of `amount` nodes.
    template <placement_policy Policy = best_fit>
    [[nodiscard]] span_answer solve(std::uint32_t amount, const level_order& order, meter& work,
                                    const Policy& policy = {}) const {
        const auto score = [&](level_id level, domain_id domain) {
            const std::uint32_t size = shape_->nodes(domain).size();
            return policy(candidate{domain, level, free_[to_index(domain)], size});
        };
        if (fits_one_leaf(amount)) {
            const domain_id leaf = best_leaf(amount, score, leaves_scored<Policy>);
            if (leaf != tree::root) return {{{leaf, amount}}};
        }
        const auto sort = [&](level_id level, std::span<domain_id> domains) {
            small_vector<std::pair<decltype(score(level, domain_id{})), domain_id>, 16> scores;
            for (const domain_id domain : domains)
                scores.emplace_back(score(level, domain), domain);
            std::sort(scores.begin(), scores.end());
            for (std::size_t at = 0; at < domains.size(); ++at) domains[at] = scores[at].second;
        };
        return least_span(problem(amount), ranking{&sort}, order, work);
    }

    /// The largest amount from `least` to `rule.need` that fits, or 0, and whether that is proved.
    /// What fits still fits with a piece less, so a binary search finds it.
    [[nodiscard]] std::pair<std::uint32_t, bool> largest(std::uint32_t least, meter& work) const {
        const std::uint32_t step = rule_.step;
        std::uint32_t high = most_that_may_fit(problem(rule_.need)) / step;
        if (high * step < least) return {0, true};
        if (bound_is_exact()) return {high * step, true};
        const level_order order = *resolve_order(*shape_);
        const std::uint32_t too_few = std::max(least / step, 1U) - 1;
        std::uint32_t low = too_few;
        bool proved = true;
        for (std::uint32_t pieces = high; low < high; pieces = high - (high - low) / 2) {
            const span_answer answer = solve(pieces * step, order, work);
            if (answer.shares.empty()) {
                high = pieces - 1;
                proved = proved && answer.proved;
            } else {
                low = pieces;
            }
        }
        return {low == too_few ? 0 : low * step, proved};
    }

private:
    /// With one limit at most, and no groups above it, the roomiest domains of its level are best.
    [[nodiscard]] bool bound_is_exact() const noexcept {
        std::uint32_t limits = 0;
        for (const level_id level : shape_->levels()) {
            if (level == shape_->node_level() || !rule_.is_limited(level, *shape_)) continue;
            if (++limits > 1 || level > rule_.slice_level || !held_.empty() ||
                rule_.quantum[level] != rule_.step) {
                return false;
            }
        }
        return true;
    }

    /// Whether any leaf that has this many free nodes can take them all.
    [[nodiscard]] bool fits_one_leaf(std::uint32_t amount) const noexcept {
        const level_id level = shape_->leaf_level();
        return held_.empty() && amount <= shape_->largest_domain(level) &&
               amount <= rule_.most[shape_->node_level()] &&
               rule_.quantum[shape_->node_level()] == 1 && amount % rule_.quantum[level] == 0 &&
               !(rule_.spread && amount > rule_.unit && rule_.slice_level <= level);
    }

    /// The best-scored leaf that has `amount` free, or the root. If there are more than `most`
    /// leaves, it scores about that many: the first few for each number of free nodes.
    template <std::invocable<level_id, domain_id> Score>
    [[nodiscard]] domain_id best_leaf(std::uint32_t amount, const Score& score,
                                      std::uint32_t most) const {
        constexpr std::uint32_t classes = 32;
        const level_id level = shape_->leaf_level();
        const std::uint32_t spread = std::min(shape_->largest_domain(level) - amount + 1, classes);
        const std::uint32_t each = shape_->leaves().size() <= most ? most : most / spread;
        std::array<std::uint32_t, classes> scored{};
        domain_id best = tree::root;
        std::optional<decltype(score(level, best))> least;
        for (const domain_id leaf : shape_->leaves()) {
            const std::uint32_t free = free_[to_index(leaf)];
            if (free < amount || scored[std::min(free - amount, classes - 1)]++ >= each) continue;
            if (auto next = score(level, leaf); !least || next < *least) {
                least.emplace(std::move(next));
                best = leaf;
            }
        }
        return best;
    }

    const tree* shape_;
    rules rule_;
    foothold held_;
    node_set own_nodes_;
    per_domain own_counts_;
    const node_set* usable_ = &own_nodes_;
    const std::uint32_t* free_ = nullptr;  // For each domain above the nodes.
};

}  // namespace rackfit::detail
