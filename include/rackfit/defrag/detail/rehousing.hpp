#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/lifting.hpp>
#include <rackfit/place/detail/lodging.hpp>

namespace rackfit::detail::defrag {

/// Finds homes for the jobs of a choice that take a part of a node, once those of whole nodes have
/// theirs: by best fit decreasing, on the nodes that stay part-used and then on those left over.
///
/// A moved tenant does not go to a node that others are leaving, so tenants never wait for each
/// other. Packing them is not exact: it says `no` only where some fits nowhere, or their GPUs
/// cannot.
class rehousing {
public:
    /// All arguments must outlive it.
    rehousing(const problem& given, const choice& lifted, part_maker& maker) : problem_{&given} {
        for (const demand& each : given.demands) {
            if (each.wanted.portion)
                lodgers_.push_back(
                    {&each.wanted, each.selected ? &*each.selected : nullptr, false});
        }
        for (const auto [number, what] : lifted) {
            const role_list& roles = *given.occupants[number].roles;
            if (!roles.front().request.portion) continue;
            cleared_.emplace(roles.front().nodes[0], what);
            for (std::size_t role = 0; what == action::move && role < roles.size(); ++role) {
                lodgers_.push_back(
                    {&roles[role].request, maker.select(roles[role].request.selector), true});
            }
        }
    }

    [[nodiscard]] bool empty() const noexcept { return lodgers_.empty(); }

    /// `nodes` are those that the parts were given.
    [[nodiscard]] fit run(const site& offer, std::span<const part> parts,
                          const std::vector<std::vector<node_id>>& nodes, meter& work) {
        if (!work.spend(offer.shape->nodes().size())) return fit::unknown;
        for (const node_id node : problem_->part_used.to_vector()) {
            if (!is_cleared(node)) shared_.emplace(node, problem_->room(node));
        }
        if (is_hopeless(offer, parts)) return fit::no;
        left_over_ = offer.ordinary;
        for (std::size_t number = 0; number < parts.size(); ++number) {
            const auto level = parts[number].rule.exclusive.value_or(offer.shape->node_level());
            for (const node_id node : nodes[number])
                left_over_.erase(offer.shape->nodes(offer.shape->domain_of(node, level)));
        }
        std::vector<lodger*> order;
        order.reserve(lodgers_.size());
        for (lodger& each : lodgers_) order.push_back(&each);
        std::ranges::sort(order, {}, [](const lodger* each) {
            const portion& wanted = *each->wanted->portion;
            return std::tuple{!each->is_moved, ~(wanted.gpus * wanted.gpu_share), -wanted.cpu,
                              -wanted.memory, each};
        });
        const auto is_housed = [&](lodger* each) {
            return work.spend(4 * shared_.size() + 16) && house(*each, work);
        };
        return std::ranges::all_of(order, is_housed) ? fit::yes : fit::unknown;
    }

    /// \pre `run` said yes, and `wanted` is the very request of a demand or of a moved tenant.
    [[nodiscard]] placement home_of(const request& wanted) const {
        const lodger& found = *std::ranges::find(lodgers_, &wanted, &lodger::wanted);
        return {.request = wanted, .nodes = {found.node}, .gpus = found.gpus};
    }

    void take_nodes_from(site& offer) const noexcept {
        for (const lodger& each : lodgers_) {
            offer.ordinary.erase(each.node);
            offer.borrowable.erase(each.node);
            offer.occupied.insert(each.node);
        }
    }

private:
    struct lodger {
        const request* wanted;
        const node_set* selected;
        bool is_moved;
        node_id node{};
        gpu_mask gpus = 0;

        [[nodiscard]] bool takes(node_id each) const noexcept {
            return selected == nullptr || selected->contains(each);
        }
    };

    [[nodiscard]] bool is_cleared(node_id node) const noexcept { return cleared_.contains(node); }

    /// `kindest_choice` evicts tenants that might stay and take others in, so a proof must allow
    /// for it.
    [[nodiscard]] bool is_evicted(node_id node) const noexcept {
        const auto found = cleared_.find(node);
        return found != cleared_.end() && found->second == action::evict;
    }

    [[nodiscard]] bool is_hopeless(const site& offer, std::span<const part> parts) const {
        std::vector<node_id> whole = offer.ordinary.to_vector();
        std::int64_t spare_nodes = std::ssize(whole);
        for (const part& each : parts) spare_nodes -= each.borrow ? 0 : each.rule.need;
        std::int64_t most_gpus = 0;
        for (const node_id node : whole)
            most_gpus = std::max<std::int64_t>(most_gpus, problem_->capacity(node).gpus);
        std::int64_t gpu_room = spare_nodes * most_gpus * whole_gpu;
        for (const auto& entry : shared_) gpu_room += entry.second.gpu_total();
        if (spare_nodes == 0) whole.clear();
        return std::ranges::any_of(lodgers_, [&](const lodger& each) {
            const portion& wanted = *each.wanted->portion;
            const auto fits_beside = [&](const auto& entry) {
                return each.takes(entry.first) && !lacking_any(entry.second, wanted);
            };
            const auto fits_on = [&](node_id n) {
                return (may_open(each, n) || is_evicted(n)) &&
                       !lacking_any(whole_room(problem_->capacity(n)), wanted);
            };
            gpu_room -= std::int64_t{wanted.gpus} * wanted.gpu_share;
            return gpu_room < 0 || (std::ranges::none_of(whole, fits_on) &&
                                    std::ranges::none_of(shared_, fits_beside));
        });
    }

    [[nodiscard]] bool may_open(const lodger& each, node_id node) const noexcept {
        if (!each.takes(node)) return false;
        return !each.is_moved ||
               (problem_->is_direct ? problem_->idle.contains(node) : !is_cleared(node));
    }

    bool house(lodger& each, meter& work) {
        const tree& shape = *problem_->shape;
        const tightest_portion policy;
        portion_contest contest{*each.wanted->portion, policy};
        for (const auto& [node, room] : shared_) {
            if (each.takes(node)) contest.consider(node, room, true, 0);
        }
        if (!contest.has_winner() && work.spend(8 * std::uint64_t{left_over_.size()})) {
            for (const node_id node : left_over_.to_vector()) {
                if (!may_open(each, node)) continue;
                const std::uint32_t rack_free =
                    left_over_.count(shape.nodes(shape.domain_of(node, problem_->bin_level)));
                contest.consider(node, whole_room(problem_->capacity(node)), false, rack_free);
            }
        }
        if (!contest.has_winner()) return false;
        each.node = contest.node();
        each.gpus = contest.gpus();
        left_over_.erase(each.node);
        node_room& room =
            shared_.try_emplace(each.node, whole_room(problem_->capacity(each.node))).first->second;
        adjust(room, *each.wanted->portion, each.gpus, -1);
        return true;
    }

    const problem* problem_;
    std::vector<lodger> lodgers_;
    std::map<node_id, action> cleared_;
    std::map<node_id, node_room> shared_;
    node_set left_over_;
};

}  // namespace rackfit::detail::defrag
