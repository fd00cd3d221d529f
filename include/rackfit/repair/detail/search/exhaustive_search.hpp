#pragma once

/// \file
/// Every way to serve a few slices.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/repair/detail/rungs/ladder.hpp>
#include <rackfit/rules/detail/plain_request.hpp>

namespace rackfit::detail {

/// A depth-first search, as far as the rung `move`: which slices are mended in place while any can
/// be, which moves next, and to which rack.
class exhaustive_search {
public:
    /// Both must outlive it.
    exhaustive_search(std::span<const std::uint32_t> slices, meter& work) noexcept
        : slices_{slices}, work_{&work} {}

    /// Visits each draft in which no more can be mended. False if `visit` returned false, or the
    /// work ran out.
    template <std::predicate<const repair_draft&> Visit>
    bool explore(const repair_draft& draft, const Visit& visit) {
        if (!seen_.insert(racks_of(draft)).second) return true;
        std::vector<repair_draft> next = after_one_stays(draft);
        if (next.empty() && draft.rungs.contains(rung::move)) next = after_one_moves(draft);
        if (!work_->spend((1 + next.size()) * draft.copying_cost())) return false;
        if (next.empty()) return visit(draft);
        return std::ranges::all_of(next, [&](const auto& each) { return explore(each, visit); });
    }

private:
    [[nodiscard]] bool takes_any_rack(const repair_draft& draft) const {
        return draft.view.state().holds().empty() && !draft.view.policy().has_filter &&
               std::ranges::all_of(slices_, [&](std::uint32_t at) {
                   const slice_draft& slice = draft.slices[at];
                   const request& wanted = draft.role_of(slice).request;
                   return !draft.is_open(slice) ||
                          (is_plain(draft.shape(), wanted) && !wanted.spread);
               });
    }

    /// Where each slice is, or the root while it is open. That stands for the whole draft.
    [[nodiscard]] std::vector<domain_id> racks_of(const repair_draft& draft) const {
        std::vector<domain_id> racks;
        for (const std::uint32_t at : slices_)
            racks.push_back(draft.slices[at].mended ? draft.rack_of(draft.slices[at]) : tree::root);
        return racks;
    }

    /// Racks do not affect each other, so it takes the slices of one.
    [[nodiscard]] std::vector<repair_draft> after_one_stays(const repair_draft& draft) const {
        std::vector<repair_draft> next;
        node_range rack = draft.shape().nodes();
        for (const std::uint32_t at : slices_) {
            const slice_draft& slice = draft.slices[at];
            if (!draft.is_open(slice) || shortage_at_home(draft, slice) > 0 ||
                overlap(draft.shape().nodes(*slice.home), rack).empty())
                continue;
            rack = draft.shape().nodes(*slice.home);
            repair_draft& after = next.emplace_back(draft);
            mend_in_place(after, after.slices[at]);
        }
        return next;
    }

    /// If no slice has survivors to free or rules of its own, trying every order with best fit
    /// finds any packing.
    [[nodiscard]] std::vector<repair_draft> after_one_moves(const repair_draft& draft) const {
        const bool has_survivors = std::ranges::any_of(slices_, [&](std::uint32_t at) {
            const slice_draft& slice = draft.slices[at];
            return draft.is_open(slice) && slice.lost < draft.role_of(slice).request.slice;
        });
        const node_set free = draft.view.free(draft.shape().nodes());
        std::vector<repair_draft> next;
        for (const std::uint32_t at : slices_) {
            node_set tried{draft.shape().nodes()};
            while (draft.is_open(draft.slices[at]) && !work_->spent()) {
                repair_draft after = draft;
                if (!relocate(after, at, false, *work_, &tried)) break;
                add_racks_like(draft, free, after.rack_of(after.slices[at]), tried);
                next.push_back(std::move(after));
                if (!has_survivors && takes_any_rack(draft)) break;
            }
        }
        return next;
    }

    /// Racks with as many free nodes are alike, unless a slice waits in one, or any could tell them
    /// apart.
    void add_racks_like(const repair_draft& draft, const node_set& free, domain_id rack,
                        node_set& nodes) const {
        const tree& shape = draft.shape();
        const auto is_awaited = [&](domain_id domain) {
            return std::ranges::any_of(slices_, [&](std::uint32_t at) {
                return draft.is_open(draft.slices[at]) && draft.slices[at].home == domain;
            });
        };
        nodes.insert(shape.nodes(rack));
        if (is_awaited(rack) || !takes_any_rack(draft)) return;
        const std::uint32_t room = free.count(shape.nodes(rack));
        for (const domain_id other : shape.domains(shape.level_of(rack))) {
            if (free.count(shape.nodes(other)) == room && !is_awaited(other)) {
                nodes.insert(shape.nodes(other));
            }
        }
    }

    std::span<const std::uint32_t> slices_;
    meter* work_;
    std::set<std::vector<domain_id>> seen_;
};

}  // namespace rackfit::detail
