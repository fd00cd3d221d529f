#pragma once

/// \file
/// The shortcuts for the default policies on a `basic_cluster`. Each gives the answer that the
/// general path would, or else leaves the request to it.

#include <cstdint>
#include <span>
#include <utility>

#include <rackfit/place/detail/indexed/leaf_choice.hpp>
#include <rackfit/place/detail/indexed/roomy_tree.hpp>
#include <rackfit/place/detail/indexed/slice_shortfall.hpp>
#include <rackfit/place/detail/indexed/tenant_choice.hpp>
#include <rackfit/place/detail/place_role.hpp>
#include <rackfit/rules/detail/plain_request.hpp>

namespace rackfit::detail {

/// It serves one call, and all its arguments must outlive it.
class indexed_placer {
public:
    /// `score` is null for best fit. \pre `open.is_complete()`, and the leaves are the NVLink
    /// domains.
    indexed_placer(const state_view& view, const open_leaves& open, const stay_score* score,
                   const access& allowed, const place_options& options) noexcept
        : view_{&view}, open_{&open}, score_{score}, access_{&allowed}, options_{&options} {}

    /// \pre `need_in_one_leaf` is `need`, which is not 0.
    [[nodiscard]] result<proposal, refusal> place_in_one_leaf(std::uint32_t need) const {
        if (need > open_->largest()) return place_slices();
        if (score_ != nullptr &&
            (score_->taken_of(need) != need || score_->taken_of(open_->largest()) != need))
            return by_general_path();  // The policy was made for another request.
        const share whole{
            score_ == nullptr ? tightest_leaf(*open_, need) : best_leaf(*open_, *score_, need),
            need};
        return whole.domain == tree::root ? place_slices() : written({&whole, 1});
    }

    /// \pre No one leaf can hold the job.
    [[nodiscard]] result<proposal, refusal> place_slices() const {
        if (!is_simple(shape(), wanted())) return by_general_path();
        const std::uint32_t unit = wanted().slice + wanted().spares;
        const std::uint32_t slices = wanted().nodes / wanted().slice;
        if (const std::uint32_t fit = slices_that_fit(*open_, unit, slices); fit < slices) {
            const bool is_blocked = fit_when_empty(*open_, unit, slices);
            return is_blocked && !shape().has_unknown_domains() ? refused(unit, slices, fit)
                                                                : by_general_path();
        }
        // On all the free nodes, the general path has its counts already, and is quicker for a
        // leaf.
        const leaf_set roomy = open_->with_at_least(unit);
        if (!open_->is_narrowed() && roomy.size() > 64) return by_general_path();
        const share_list shares = roomy_tree{*open_, roomy, score_, unit, unit * slices}.solve();
        return shares.empty() ? by_general_path() : written(shares);
    }

    /// `nodes` are its `tightest_shared_nodes`.
    [[nodiscard]] result<proposal, refusal> place_tenant(portion_candidates& nodes) const {
        const tenancy& parts = open_->state().claims.tenancy();
        if (nodes.empty()) {
            const auto whole = tightest_whole_node(*open_);
            if (whole && !parts.is_uniform()) return by_general_path();
            if (whole) nodes.push_back({.node = *whole, .before = &parts.room(*whole)});
        }
        const auto slot = view_->policy().best_slot(*wanted().portion, nodes);
        if (!slot) return explain_portion({*view_, wanted(), *access_});
        return written(*slot);
    }

private:
    [[nodiscard]] const tree& shape() const noexcept { return open_->shape(); }
    [[nodiscard]] const request& wanted() const noexcept { return open_->nodes().wanted(); }

    [[nodiscard]] result<proposal, refusal> by_general_path() const {
        return place_request(*view_, wanted(), *options_);
    }

    [[nodiscard]] result<proposal, refusal> written(std::span<const share> shares) const {
        result<proposal, refusal> placed{std::in_place, defaulted<proposal>{}};
        copy_request(wanted(), placed->request);
        placed->nodes.resize_for_overwrite(wanted().nodes);
        node_id* rank = placed->nodes.data();
        const std::uint32_t unit = wanted().slice + wanted().spares;
        for (const auto [leaf, amount] : shares) {
            const node_range nodes = shape().nodes(leaf);
            const std::uint32_t spares = wanted().spares == 0 ? 0 : amount / unit * wanted().spares;
            std::uint64_t usable = open_->usable(leaf);
            for (std::uint32_t left = amount - spares; left > 0; --left, usable &= usable - 1)
                *rank++ = nodes[lowest_bit(usable)];
            for (std::uint32_t left = spares; left > 0; --left, usable &= usable - 1)
                placed->spares.push_back(nodes[lowest_bit(usable)]);
        }
        return placed;
    }

    [[nodiscard]] result<proposal, refusal> written(portion_slot slot) const {
        result<proposal, refusal> placed{std::in_place, defaulted<proposal>{}};
        copy_request(wanted(), placed->request);
        placed->nodes.push_back(slot.node);
        placed->gpus.push_back(slot.gpus);
        return placed;
    }

    [[nodiscard]] result<proposal, refusal> refused(std::uint32_t unit, std::uint32_t slices,
                                                    std::uint32_t fit) const {
        const availability all{*view_, wanted(), *access_};
        shortfall missing{.slice = wanted().slice,
                          .slices_wanted = slices,
                          .slices_fit = fit,
                          .largest_slice = most_in_one_leaf(*open_),
                          .nearest = nearest_miss(*open_, unit),
                          .ruled_out = all.ruled_out()};
        std::string note = missing.ruled_out.tainted > 0 ? name_bars(all) : "";
        return refusal{status::blocked, std::move(missing), std::move(note)};
    }

    const state_view* view_;
    const open_leaves* open_;
    const stay_score* score_;
    const access* access_;
    const place_options* options_;
};

/// `place_request`, by a shortcut where there is one. `score` is null for best fit.
template <class>
result<proposal, refusal> place_by_index(const state_view& view, const cluster_indexes& state,
                                         const stay_score* score, const request& wanted,
                                         const place_options& options) {
    const tree& shape = state.shape;
    const std::uint32_t need = need_in_one_leaf(shape, wanted);
    const bool has_shortcut = wanted.portion
                                  ? is_simple_tenant(shape, wanted) && wanted.portion->gpus > 0
                                  : need > 0 || is_simple(shape, wanted);
    const auto allowed = access_for(view.state(), options.hold, options.now, wanted.duration);
    if (!has_shortcut || !allowed || !options.order.empty() ||
        shape.slice_level() != shape.leaf_level())
        return place_request(view, wanted, options);

    const open_nodes nodes{state, wanted, *allowed};
    if (!nodes.applies()) return place_request(view, wanted, options);
    open_leaves open{nodes};
    portion_candidates shared;
    if (wanted.portion) shared = tightest_shared_nodes(open, *wanted.portion);
    if (shared.empty()) open.read_holds();
    if (!open.is_complete()) return place_request(view, wanted, options);
    const indexed_placer placer{view, open, score, *allowed, options};
    if (wanted.portion) return placer.place_tenant(shared);
    return need > 0 ? placer.place_in_one_leaf(need) : placer.place_slices();
}

}  // namespace rackfit::detail
