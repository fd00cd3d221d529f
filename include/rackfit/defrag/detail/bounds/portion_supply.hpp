#pragma once

/// \file
/// What the nodes are worth to a demand for portions: the ranks that fit on them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <rackfit/defrag/detail/bounds/clearings.hpp>
#include <rackfit/defrag/detail/problem/choice_problem.hpp>

namespace rackfit::detail::defrag {

/// If the demand's ranks may lie on any node in service, a job that is moved takes up as many of
/// their slots as would fit in it. Without that charge a bound would move a tenant that is as large
/// as the hole which it is to make. The problem and the rules must outlive it.
class portion_worth {
public:
    portion_worth(const problem& given, const count_rules& rule, bool may_lie_anywhere)
        : problem_{&given}, rule_{&rule}, charges_{may_lie_anywhere} {
        const node_capacity* last = nullptr;
        given.in_service.for_each([&](node_id node) {
            const node_capacity& has = given.view.state().capacity(node);
            if (std::exchange(last, &has) == &has) return;
            const std::uint32_t whole = slots(whole_room(has));
            least_whole_ = std::min(least_whole_, whole);
            charges_ = charges_ && whole < rule.per_node;  // A cap would hide what is taken up.
        });
    }

    [[nodiscard]] bool charges_moves() const noexcept { return charges_; }

    /// Its slots as it is, if it is part-used, and else once it is free.
    [[nodiscard]] std::uint32_t of(node_id node) const { return slots(problem_->view.room(node)); }

    /// What moving the whole-node ranks of a piece takes up.
    [[nodiscard]] std::int32_t taken_by_move(const piece& moved) const noexcept {
        return charges_ ? static_cast<std::int32_t>(moved.item_size * moved.items * least_whole_)
                        : 0;
    }

    [[nodiscard]] clearing_table clearings(const node_set& eligible) const {
        clearing_table all = whole_clearings(*problem_, [](node_id /*node*/) { return false; });
        for (std::size_t at = 0; at < all.size(); ++at) {
            const shared_node& shared = problem_->shared[at];
            if (!eligible.contains(shared.node)) continue;
            all[at] = partial_clearings(
                *problem_, shared, [&](const node_room& room) { return slots(room); },
                [&](std::uint32_t piece) {
                    return taken_by_tenant(problem_->pieces[piece].occupant, shared.node);
                });
        }
        return all;
    }

private:
    [[nodiscard]] std::uint32_t slots(const node_room& room) const noexcept {
        return ranks_that_fit(room, *rule_->portion, rule_->per_node);
    }

    [[nodiscard]] std::int32_t taken_by_tenant(std::uint32_t job, node_id on) const {
        if (!charges_ || problem_->allowed[job].has(action::evict)) return 0;
        std::uint32_t total = 0;
        for (const placement& role : problem_->roles_of(job)) {
            if (!role.request.portion) continue;
            const portion& part = *role.request.portion;
            node_room inside{.cpu = part.cpu, .memory = part.memory, .resources = part.resources};
            while (inside.gpus.size() < part.gpus)
                inside.gpus.push_back(static_cast<std::uint16_t>(part.gpu_share));
            total += slots(inside) * static_cast<std::uint32_t>(std::ranges::count(role.nodes, on));
        }
        return static_cast<std::int32_t>(total);
    }

    const problem* problem_;
    const count_rules* rule_;
    bool charges_;
    std::uint32_t least_whole_ = max_ranks_per_node;
};

}  // namespace rackfit::detail::defrag
