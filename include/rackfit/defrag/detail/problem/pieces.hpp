#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/problem/problem.hpp>
#include <rackfit/rules/detail/plain_request.hpp>

namespace rackfit::detail::defrag {

/// Cuts jobs into their pieces, and enters them in a problem, which must outlive it.
class piece_cutter {
public:
    explicit piece_cutter(problem& into) : problem_{&into}, latest_(into.bins().size(), none) {}

    /// Sets the range of the job's pieces, of which there is one at least. False if some item is
    /// larger than any bin, so that the job cannot move.
    bool cut(const role_list& roles, occupant& job) {
        first_ = job.first_piece = size32(problem_->pieces);
        problem_->for_each_freed(roles, false, [&](node_id node) { ++piece_at(node).freed; });
        // A node that only a borrower can use adds nothing to `freed`, but `own_supply` counts it
        // by piece.
        if (std::ranges::any_of(problem_->demands,
                                [](const demand& d) { return d.wanted.borrow; })) {
            problem_->for_each_freed(roles, true, [&](node_id node) { piece_at(node); });
        }
        bool can_move = true;
        for (const placement& role : roles) can_move = add_items(role) && can_move;
        for (const placement& role : roles)
            for_each_part(role, [&](node_id node, gpu_mask /*gpus*/) { add_part(node); });
        if (first_ == problem_->pieces.size()) add_piece(0);
        job.last_piece = size32(problem_->pieces);
        return can_move;
    }

    /// Notes a job that must stay.
    void pin(const role_list& roles) {
        for (const placement& role : roles)
            for_each_part(role, [&](node_id node, gpu_mask /*gpus*/) { pinned_.insert(node); });
    }

    /// Lists the shared nodes, and sorts the pieces by bin, once all are there.
    void finish() {
        for (auto& [node, pieces] : parts_) {
            const bool can_be_freed =
                !pinned_.contains(node) && problem_->in_service.contains(node);
            problem_->shared.push_back(
                {node, problem_->bin_of(node), std::move(pieces), can_be_freed});
        }

        std::vector<std::uint32_t> next(latest_.size() + 1);
        for (const piece& each : problem_->pieces) ++next[each.bin + 1];
        std::partial_sum(next.begin(), next.end(), next.begin());
        problem_->by_bin.resize(problem_->pieces.size());
        for (std::uint32_t number = 0; number < problem_->pieces.size(); ++number) {
            problem_->by_bin[next[problem_->pieces[number].bin]++] = number;
        }
    }

private:
    static constexpr std::uint32_t none = ~std::uint32_t{0};

    piece& add_piece(std::uint32_t bin) {
        latest_[bin] = size32(problem_->pieces);
        return problem_->pieces.emplace_back(piece{size32(problem_->occupants), bin});
    }

    void add_part(node_id node) {
        small_vector<std::uint32_t, 4>& pieces = parts_[node];
        if (!pieces.empty() && pieces.back() >= first_) return;
        pieces.push_back(size32(problem_->pieces));
        problem_->pieces.push_back({.occupant = size32(problem_->occupants),
                                    .bin = problem_->bin_of(node),
                                    .is_part = true});
    }

    piece& piece_in(std::uint32_t bin) {
        const bool exists = latest_[bin] != none && latest_[bin] >= first_;
        return exists ? problem_->pieces[latest_[bin]] : add_piece(bin);
    }

    piece& piece_at(node_id node) {
        if (!bin_nodes_.contains(node)) {
            bin_ = problem_->bin_of(node);
            bin_nodes_ = problem_->shape->nodes(problem_->bins()[bin_]);
        }
        return piece_in(bin_);
    }

    /// An item is entered where its first rank lies. Any bin would give a true bound.
    bool add_items(const placement& role) {
        const tree& shape = *problem_->shape;
        const request& wanted = role.request;
        if (wanted.portion) return true;
        std::uint32_t size = wanted.slice + wanted.spares;
        const std::uint32_t need = role.slice_count() * size;
        if (!is_plain(shape, wanted) || shape.slice_level() < problem_->bin_level) {
            size = resolve(shape, wanted)->item_size(problem_->bin_level);
        }
        if (size > problem_->largest_bin()) return false;
        if (wanted.borrow) return true;
        const std::size_t items = need / size;
        const std::size_t stride = std::max<std::size_t>(role.nodes.size() / items, 1);
        for (std::size_t item = 0; item < items; ++item) {
            const node_id node = role.nodes[std::min(item * stride, role.nodes.size() - 1)];
            piece* home = node == no_node ? &piece_in(bin_) : &piece_at(node);
            if (home->items > 0 && home->item_size != size) home = &add_piece(home->bin);
            home->item_size = size;
            ++home->items;
        }
        return true;
    }

    problem* problem_;
    std::vector<std::uint32_t> latest_;  ///< The last piece of each bin.
    std::uint32_t first_ = 0;            ///< The first piece of the present job.
    std::uint32_t bin_ = 0;              ///< The bin of the last node seen, and its nodes.
    node_range bin_nodes_;
    std::map<node_id, small_vector<std::uint32_t, 4>> parts_;
    std::set<node_id> pinned_;
};

}  // namespace rackfit::detail::defrag
