#pragma once

/// \file
/// Which jobs of a plan must wait for which.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include <rackfit/defrag/detail/steps/claimed_nodes.hpp>
#include <rackfit/rules/state_view.hpp>

namespace rackfit::detail::defrag {

/// What is to become of one job.
struct change {
    job_number job;
    std::int64_t cost;
    const role_list* from;
    const role_list* to;  ///< Empty for an eviction.
    bool is_stopped;
    bool shrinks;
    std::optional<std::uint32_t> owner{};  ///< Numbered from 0, where owners are limited.
};

/// Visits each rank of a portion that lies elsewhere in `other`, or is not there.
template <std::invocable<node_id, const portion&, gpu_mask> Visit>
void for_each_changed_part(const role_list& roles, const role_list& other, Visit visit) {
    for (std::size_t number = 0; number < roles.size(); ++number) {
        const placement& role = roles[number];
        for (std::size_t rank = 0; role.request.portion && rank < role.nodes.size(); ++rank) {
            if (role.nodes[rank] != no_node && (other.empty() || !stays(role, other[number], rank)))
                visit(role.nodes[rank], *role.request.portion, role.gpus_of(rank));
        }
    }
}

/// What the jobs of a plan give up. A rank waits for all that leave its node; but a tenant waits
/// for another only if they want the same GPU, or the node is short of something else.
class departures {
public:
    /// The view has the jobs where they start. The changes must outlive this.
    departures(const state_view& view, std::span<const change> changes)
        : shape_{&view.shape()}, changes_{changes} {
        std::map<node_id, node_room> rooms;
        for (std::uint32_t number = 0; number < changes.size(); ++number) {
            const role_list& from = *changes[number].from;
            for (const placement& role : from) {
                for_each_claimed(*shape_, role,
                                 [&](node_id node) { claims_.push_back({node, number}); });
            }
            for_each_changed_part(from, *changes[number].to,
                                  [&](node_id node, const portion& /*part*/, gpu_mask gpus) {
                                      parts_.push_back({node, number, gpus});
                                  });
            for_each_changed_part(*changes[number].to, from,
                                  [&](node_id node, const portion& part, gpu_mask /*gpus*/) {
                                      node_room& room =
                                          rooms.try_emplace(node, view.room(node)).first->second;
                                      if (lacking(room, part)) short_nodes_.insert(node);
                                      adjust(room, part, 0, -1);
                                  });
        }
        std::ranges::sort(claims_);
        std::ranges::sort(parts_);
    }

    /// The changes that must give up nodes before this one. It is among them if its ranks trade.
    [[nodiscard]] std::vector<std::uint32_t> blockers_of(std::uint32_t number) const {
        const role_list& from = *changes_[number].from;
        const role_list& to = *changes_[number].to;
        std::vector<std::uint32_t> found;
        if (changes_[number].shrinks) return found;
        const auto want = [&](node_id node, auto is_blocked_by) {
            for (const claim& each : std::ranges::equal_range(claims_, node, {}, &claim::node)) {
                if ((found.empty() || found.back() != each.change) && is_blocked_by(each.change))
                    found.push_back(each.change);
            }
        };
        const auto has_whole_rank = [&](node_id node) { return runs_on(from, node, false); };

        for_each_changed_part(to, from, [&](node_id node, const portion& /*part*/, gpu_mask gpus) {
            want(node, [&](std::uint32_t other) {
                return other == number ? has_whole_rank(node) : !shares(other, node);
            });
            add_tenants_in_the_way(node, gpus, found);
        });
        for (std::size_t at = 0; at < to.size(); ++at) {
            for (std::size_t rank = 0; !to[at].request.portion && rank < to[at].nodes.size();
                 ++rank) {
                const node_id node = to[at].nodes[rank];
                if (!stays(from[at], to[at], rank))
                    want(node, [&](std::uint32_t other) {
                        return other != number || has_whole_rank(node) || runs_on(from, node, true);
                    });
            }
            if (to[at].spares.empty() && to[at].request.exclusive.empty()) continue;
            for_each_claimed(*shape_, to[at], [&](node_id node) {
                want(node, [&](std::uint32_t other) { return other != number; });
            });
        }
        sort_unique(found);
        return found;
    }

private:
    void add_tenants_in_the_way(node_id node, gpu_mask gpus,
                                std::vector<std::uint32_t>& found) const {
        for (const claim& each : std::ranges::equal_range(parts_, node, {}, &claim::node)) {
            if ((each.gpus & gpus) != 0 || short_nodes_.contains(node))
                found.push_back(each.change);
        }
    }

    struct claim {
        node_id node;
        std::uint32_t change;
        gpu_mask gpus = 0;

        friend auto operator<=>(const claim&, const claim&) = default;
    };

    static bool runs_on(const role_list& roles, node_id node, bool as_tenant) {
        return std::ranges::any_of(roles, [&](const placement& role) {
            return role.request.portion.has_value() == as_tenant &&
                   std::ranges::count(role.nodes, node) > 0;
        });
    }

    /// Whether the change's job has no more of the node than a part.
    [[nodiscard]] bool shares(std::uint32_t number, node_id node) const {
        const role_list& roles = *changes_[number].from;
        return runs_on(roles, node, true) && std::ranges::all_of(roles, [](const placement& role) {
                   return role.request.exclusive.empty();
               });
    }

    const tree* shape_;
    std::span<const change> changes_;
    std::vector<claim> claims_;
    std::vector<claim> parts_;  // The ranks of portions that leave.
    std::set<node_id> short_nodes_;
};

}  // namespace rackfit::detail::defrag
