#pragma once

/// \file
/// The input of `solve`: some roles, each with its availability.

#include <algorithm>
#include <cstdint>
#include <list>
#include <optional>
#include <utility>
#include <vector>

#include <rackfit/rules/availability.hpp>
#include <rackfit/rules/resolved_role.hpp>

namespace rackfit::detail {

class placement_problem {
public:
    /// The view must outlive it. Causes after `last` are ignored: `cause::selector` asks about
    /// an empty, healthy cluster.
    explicit placement_problem(const state_view& view, cause last = cause::filter)
        : view_{&view}, last_{last} {}
    placement_problem(const placement_problem&) = delete;
    placement_problem& operator=(const placement_problem&) = delete;
    ~placement_problem() = default;

    [[nodiscard]] const state_view& view() const noexcept { return emptied_ ? *emptied_ : *view_; }
    [[nodiscard]] const tree& shape() const noexcept { return view_->shape(); }

    /// Adds a role for a request, which must outlive the problem. The view has the job's
    /// `allowed.own`.
    resolved_role& add(resolved_role role, const request& wanted, const access& allowed) {
        role.usable = usable(wanted, allowed);
        if (wanted.portion && last_ < cause::running && !emptied_)
            emptied_.emplace(view_->without()).forget_tenants();
        return roles.emplace_back(std::move(role));
    }

    /// Adds the least size of a valid request, as a role of this job.
    resolved_role& add(const request& wanted, const access& allowed, std::uint32_t job = 0) {
        return add(resolve_role(shape(), wanted, job), wanted, allowed);
    }

    /// A set that lasts as long as the problem. Equal sets are one, which is how a solver tells
    /// that roles are interchangeable.
    [[nodiscard]] const node_set* intern(node_set nodes) {
        const auto known = std::find(sets_.begin(), sets_.end(), nodes);
        return known != sets_.end() ? &*known : &sets_.emplace_back(std::move(nodes));
    }

    std::vector<resolved_role> roles;

    /// The nodes that nobody must leave first, if not all are so.
    const node_set* idle = nullptr;

private:
    const node_set* usable(const request& wanted, const access& allowed) {
        if (!allowed.own.empty()) {
            const state_view others = view_->without(allowed.own);
            return intern(availability{others, wanted, allowed}.usable(last_));
        }
        const availability open{*view_, wanted, allowed};
        for (const auto& [other, nodes] : known_) {
            if (open.is_like(other)) return nodes;
        }
        const node_set* const nodes = intern(open.usable(last_));
        if (!view_->policy().has_filter) known_.emplace_back(open, nodes);
        return nodes;
    }

    const state_view* view_;
    std::optional<state_view> emptied_;
    cause last_;
    std::list<node_set> sets_;
    std::vector<std::pair<availability, const node_set*>> known_;
};

}  // namespace rackfit::detail
