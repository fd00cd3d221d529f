#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/rules/detail/portion/best_slot.hpp>
#include <rackfit/rules/detail/span/node_search.hpp>
#include <rackfit/rules/resolved_role.hpp>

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

/// Places one role on a given set of nodes, with the least span. The view must outlive it.
class allocator {
public:
    /// `members` are the nodes that the role has already; `rule.need` is what it wants besides.
    /// If it has a portion, the view has their room taken.
    allocator(const state_view& view, const count_rules& rule, node_set usable,
              std::span<const node_id> members = {})
        : view_{&view},
          shape_{&view.shape()},
          policy_{&view.policy()},
          rule_{rule},
          touched_{*shape_, rule.most, members},
          members_(members.begin(), members.end()),
          own_nodes_{std::move(usable)} {
        if (rule.spread) drop_domains_of(*shape_, members, rule.slice_level, own_nodes_);
        if (rule.portion) {
            own_counts_ = count_by_domain(*shape_, slots_.emplace(view, rule, own_nodes_, members));
        } else {
            own_nodes_.erase(members);
            own_counts_ = count_by_domain(*shape_, own_nodes_);
        }
        free_ = own_counts_.data();
    }

    /// Places a new job on the free nodes of a state, straight from its index.
    allocator(const state_view& view, const count_rules& rule, const free_index& index)
        : view_{&view},
          shape_{&view.shape()},
          policy_{&view.policy()},
          rule_{rule},
          touched_{*shape_, rule.most},
          usable_{index.nodes},
          free_{index.counts} {}

    allocator(const allocator&) = delete;
    allocator& operator=(const allocator&) = delete;
    ~allocator() = default;

    [[nodiscard]] const state_view& view() const noexcept { return *view_; }
    [[nodiscard]] const tree& shape() const noexcept { return *shape_; }
    [[nodiscard]] const count_rules& rule() const noexcept { return rule_; }
    [[nodiscard]] const node_set& usable() const noexcept { return *usable_; }
    [[nodiscard]] const span_tracker& touched() const noexcept { return touched_; }

    [[nodiscard]] std::uint32_t free(domain_id domain) const noexcept {
        if (!shape_->is_node(domain)) return free_[to_index(domain)];
        return slots_ ? slots_->count(shape_->nodes(domain))
                      : usable_->count(shape_->nodes(domain));
    }

    /// The problem of placing `amount` nodes. It refers to this allocator.
    [[nodiscard]] span_problem problem(std::uint32_t amount) const {
        count_rules resized = rule_;
        resized.need = amount;
        return {*shape_, resized, free_, touched_, members_};
    }

    /// The least-span shares of `amount` nodes. Unless `wants_best`, a search may stop at the first
    /// that work.
    [[nodiscard]] span_answer solve(std::uint32_t amount, meter& work, const level_order& order,
                                    bool wants_best = true) const {
        span_answer answer = solve_by_counts(amount, work, order);
        if (rule_.balanced || !rule_.member_caps.empty() || (wants_best && !rule_.prefer.empty())) {
            count_rules resized = rule_;
            resized.need = amount;
            const slot_set slots = slots_ ? *slots_ : slot_set{*usable_};
            answer =
                node_search{*view_, resized, slots, members_, order, work}.run(answer, wants_best);
        }
        if (slots_ && rule_.unit > rule_.slice) choose_beside_spares(answer);
        return answer;
    }

    [[nodiscard]] span_answer solve(std::uint32_t amount, meter& work,
                                    bool wants_best = true) const {
        return solve(amount, work, *resolve_order(*shape_), wants_best);
    }

    /// Writes the nodes of an answer in ascending order. Unless it names them, they are of each
    /// leaf the best-scored, and then the first. \pre The role takes whole nodes.
    void write_nodes(const span_answer& answer, node_id* next) const {
        if (!answer.nodes.empty()) {
            std::copy(answer.nodes.begin(), answer.nodes.end(), next);
            return;
        }
        for (const auto [leaf, amount] : answer.shares) {
            const node_range nodes = shape_->nodes(leaf);
            if (policy_->scores_nodes) {
                std::vector<std::pair<std::int64_t, node_id>> scored;
                for (const node_id node : usable_->to_vector(nodes))
                    scored.emplace_back(policy_->score(node), node);
                std::sort(scored.begin(), scored.end());
                for (std::uint32_t at = 0; at < amount; ++at) *next++ = scored[at].second;
                std::sort(next - amount, next);
            } else if (usable_->count({nodes.first(), nodes.first() + amount}) < amount) {
                next = usable_->copy_n(nodes, amount, next);
            } else {  // Large jobs mostly get empty racks, whose nodes can be written several at
                      // once.
                for (std::uint32_t offset = 0; offset < amount; ++offset) *next++ = nodes[offset];
            }
        }
    }

    [[nodiscard]] static std::uint32_t amount_of(const share_list& shares) noexcept {
        std::uint32_t total = 0;
        for (const share& each : shares) total += each.amount;
        return total;
    }

    [[nodiscard]] assignment assign(const span_answer& answer) const {
        if (slots_) return assign_parts(answer);
        assignment given{std::vector<node_id>(amount_of(answer.shares))};
        write_nodes(answer, given.nodes.data());
        return given;
    }

    /// The largest amount from `least` to `rule.need` that fits, or 0, and whether that is proved.
    /// What fits still fits with a piece less, so a binary search finds it.
    [[nodiscard]] std::pair<std::uint32_t, bool> largest(std::uint32_t least, meter& work) const {
        const std::uint32_t step = rule_.step;
        const std::uint32_t high = most_that_may_fit(problem(rule_.need)) / step;
        if (high * step < least) return {0, true};
        if (bound_is_exact()) return {high * step, true};
        const std::uint32_t too_few = std::max(least / step, 1U) - 1;
        bool proved = true;
        const std::uint32_t low = greatest_for_which(too_few, high, [&](std::uint32_t steps) {
            const span_answer answer = solve(steps * step, work, false);
            proved = proved && (answer.proved || !answer.shares.empty());
            return !answer.shares.empty();
        });
        return {low == too_few ? 0 : low * step, proved};
    }

private:
    [[nodiscard]] span_answer solve_by_counts(std::uint32_t amount, meter& work,
                                              const level_order& order) const {
        if (fits_one_leaf(amount)) {
            const domain_id leaf = policy_->best_leaf(*shape_, free_, amount);
            if (leaf != tree::root) return {{{leaf, amount}}};
        }
        return least_span(problem(amount), {policy_, shape_, free_}, order, work);
    }

    [[nodiscard]] assignment assign_parts(const span_answer& answer) const {
        std::vector<node_id> nodes = answer.nodes;
        for (const auto [leaf, amount] : nodes.empty() ? answer.shares : share_list{})
            fill_best_nodes(*view_, *rule_.portion, *slots_, shape_->nodes(leaf), amount, nodes);
        std::sort(nodes.begin(), nodes.end());
        const auto is_spare = [&](node_id node) { return slots_->is_spare(node); };
        std::vector<node_id> spares;
        std::copy_if(nodes.begin(), nodes.end(), std::back_inserter(spares), is_spare);
        std::erase_if(nodes, is_spare);
        assignment given = with_gpus(*view_, *rule_.portion, std::move(nodes));
        given.spares = std::move(spares);
        return given;
    }

    /// The searches cannot tell the slot of a spare from that of a portion. So only their amounts
    /// by domain are kept, and a rule that tells nodes of one domain apart is merely checked.
    void choose_beside_spares(span_answer& answer) const {
        std::map<domain_id, std::uint32_t> amounts;
        for (const auto [leaf, amount] : answer.shares)
            amounts[shape_->domain_of(shape_->nodes(leaf)[0], rule_.slice_level)] += amount;
        answer.nodes.clear();
        for (const auto& [domain, amount] : amounts) {
            fill_best_nodes(*view_, *rule_.portion, *slots_, shape_->nodes(domain),
                            rule_.ranks(amount), answer.nodes);
            std::vector<node_id> spares = slots_->to_vector(shape_->nodes(domain));
            std::erase_if(spares, [&](node_id node) { return !slots_->is_spare(node); });
            std::copy_n(spares.begin(), amount - rule_.ranks(amount),
                        std::back_inserter(answer.nodes));
        }
        answer.proved = answer.proved && rule_.slice_level >= shape_->leaf_level() &&
                        rule_.member_caps.empty() && rule_.prefer.empty();
        if (!touched_.allows(answer.nodes) ||
            !cap_tracker{*shape_, &view_->state(), rule_, members_}.try_add(answer.nodes))
            answer = {.proved = false};
    }

    /// With one limit at most, and no groups above it, the roomiest domains of its level are best.
    [[nodiscard]] bool bound_is_exact() const noexcept {
        if (rule_.limits_shares(*shape_) || (slots_ && rule_.unit > rule_.slice)) return false;
        std::uint32_t limits = 0;
        for (const level_id level : shape_->levels()) {
            if (level == shape_->node_level() || !rule_.is_limited(level, *shape_)) continue;
            if (++limits > 1 || level > rule_.slice_level || !touched_.empty() ||
                rule_.quantum[level] != rule_.step) {
                return false;
            }
        }
        return true;
    }

    /// Whether any leaf that has this many free nodes can take them all.
    [[nodiscard]] bool fits_one_leaf(std::uint32_t amount) const noexcept {
        const level_id level = shape_->leaf_level();
        return touched_.empty() && !rule_.is_capped_above(shape_->node_level()) &&
               amount <= rule_.largest(*shape_, level) &&
               amount <= rule_.most[shape_->node_level()] &&
               rule_.quantum[shape_->node_level()] == 1 && amount % rule_.quantum[level] == 0 &&
               !(rule_.spread && amount > rule_.unit && rule_.slice_level <= level);
    }

    const state_view* view_;
    const tree* shape_;
    const policy_reader* policy_;
    count_rules rule_;
    span_tracker touched_;
    std::vector<node_id> members_;
    node_set own_nodes_;
    std::optional<slot_set> slots_;  // If the role has a portion.
    per_domain own_counts_;
    const node_set* usable_ = &own_nodes_;
    const std::uint32_t* free_ = nullptr;  // For each domain above the nodes.
};

}  // namespace rackfit::detail
