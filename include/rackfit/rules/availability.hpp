#pragma once

/// \file
/// Which nodes a role may use. Every planner, every commit and the plan checker ask here.
///
/// A new rule about nodes is one more `cause`, with its row in `causes` and its case in `remove`.
/// If it comes from the request, `selects_nodes` and `is_like` must know its member.

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/rules/access.hpp>
#include <rackfit/rules/resolve.hpp>
#include <rackfit/rules/state_view.hpp>

namespace rackfit::detail {

/// Where a refusal counts a cause, and how a conflict says it.
struct cause_report {
    cause why;
    std::uint32_t exclusions::* count;
    const char* phrase;
};

inline constexpr std::array causes{
    cause_report{cause::avoided, &exclusions::avoided, "is one that the job avoids"},
    cause_report{cause::selector, &exclusions::unselected, "does not match the selector"},
    cause_report{cause::unsupported, &exclusions::unselected,
                 "may break a rule of the job's that cannot be expressed"},
    cause_report{cause::down, &exclusions::down, "is down"},
    cause_report{cause::cordoned, &exclusions::cordoned, "is cordoned"},
    cause_report{cause::tainted, &exclusions::tainted,
                 "has a taint that the job does not tolerate"},
    cause_report{cause::held, &exclusions::held, "is held"},
    cause_report{cause::reserve, &exclusions::reserve, "is in reserve"},
    cause_report{cause::running, &exclusions::busy, "belongs to "},
    cause_report{cause::spare, &exclusions::busy, "is a spare of "},
    cause_report{cause::fenced, &exclusions::busy,
                 "lies in a domain that another job has to itself"},
    cause_report{cause::shared, &exclusions::shared,
                 "lies in a domain that is in use, and the job is exclusive"},
    cause_report{cause::region, &exclusions::unselected, "lies outside the plan's racks"},
    cause_report{cause::filter, &exclusions::unselected, "is refused by the host's filter"}};

class availability {
public:
    /// The view does not have the job: see `state_view::without`. It and the request must
    /// outlive this. \pre The request is valid, and the state can judge it.
    availability(const state_view& view, const request& wanted, const access& allowed)
        : view_{&view}, wanted_{&wanted}, access_{allowed}, shares_{wanted.portion.has_value()} {}

    [[nodiscard]] const state_view& view() const noexcept { return *view_; }
    [[nodiscard]] const request& wanted() const noexcept { return *wanted_; }

    /// The same for the role's spares, which are whole nodes even if its ranks are not.
    [[nodiscard]] availability for_whole_nodes() const noexcept {
        availability whole = *this;
        whole.shares_ = false;
        return whole;
    }

    /// The nodes of the range that no cause up to `last` rules out. For a tenant they include
    /// part-used nodes, whatever room those have.
    [[nodiscard]] node_set usable(node_range range, cause last = cause::filter) const {
        const bool is_free_enough = last >= cause::fenced && takes_only_free_nodes();
        node_set nodes = is_free_enough ? view_->free(range) : node_set::full(range);
        for (const auto& [each, count, phrase] : causes) {
            const bool is_known = is_free_enough && each >= cause::down && each <= cause::fenced;
            if (each <= last && !is_known) remove(each, nodes);
        }
        return nodes;
    }

    [[nodiscard]] node_set usable(cause last = cause::filter) const {
        return usable(shape().nodes(), last);
    }

    /// The state's own index of those nodes, if they are just the free ones.
    [[nodiscard]] std::optional<free_index> index() const {
        const bool is_narrowed =
            selects_nodes(*wanted_) || access_.region != nullptr || view_->policy().has_filter;
        return takes_only_free_nodes() && !is_narrowed ? view_->state().index() : std::nullopt;
    }

    /// The first cause that rules the node out, if any does.
    [[nodiscard]] std::optional<cause> why_not(node_id node) const {
        node_set alone = node_set::full({to_index(node), to_index(node) + 1});
        for (const auto& [each, count, phrase] : causes) {
            remove(each, alone);
            if (alone.empty()) return each;
        }
        return std::nullopt;
    }

    [[nodiscard]] bool is_tainted(node_id node) const {
        return !tainted({to_index(node), to_index(node) + 1}).empty();
    }

    /// The names of the taints that bar the role.
    [[nodiscard]] std::vector<std::string> taints() const {
        std::vector<std::string> names;
        for (const std::string& tag : view_->state().tags(taint_prefix)) {
            std::string name = tag.substr(taint_prefix.size());
            if (std::ranges::count(wanted_->selector.tolerates, name) == 0)
                names.push_back(std::move(name));
        }
        return names;
    }

    /// The nodes that are ruled out, by cause. The job's own count as busy.
    [[nodiscard]] exclusions ruled_out() const {
        if (const auto known = index()) return known->unavailable;
        exclusions out;
        node_set nodes = node_set::full(shape().nodes());
        node_set counted = nodes;
        std::uint32_t left = shape().nodes().size();
        for (const auto& [each, count, phrase] : causes) {
            remove(each, nodes);
            if (each == cause::running) drop_own(nodes);
            if (nodes == counted) continue;  // Comparing is many times quicker than counting.
            counted = nodes;
            const std::uint32_t before = std::exchange(left, nodes.size());
            out.*count += before - left;
        }
        return out;
    }

    /// Whether the same holds and taints bar the two. \pre They have the same view.
    [[nodiscard]] bool is_barred_alike(const availability& other) const {
        const auto holds = view_->state().holds();
        return access_.own_hold == other.access_.own_hold && wanted_->hold == other.wanted_->hold &&
               wanted_->selector.tolerates == other.wanted_->selector.tolerates &&
               std::all_of(holds.begin(), holds.end(), [&](const hold& each) {
                   return is_barred_by(each) == other.is_barred_by(each);
               });
    }

    /// Whether the two are sure to give the same nodes. \pre They have the same view.
    [[nodiscard]] bool is_like(const availability& other) const {
        const request& a = *wanted_;
        const request& b = *other.wanted_;
        return a.avoid == b.avoid && a.selector == b.selector && a.exclusive == b.exclusive &&
               shares_ == other.shares_ && borrows() == other.borrows() &&
               access_.reserve == other.access_.reserve && access_.region == other.access_.region &&
               access_.own.empty() && other.access_.own.empty() && !view_->policy().has_filter &&
               is_barred_alike(other);
    }

    /// Removes the nodes that the job has already, but for those that a tenant may share with it.
    void drop_own(node_set& nodes) const noexcept {
        for (const placement& role : access_.own) {
            if (!shares_ || !role.request.portion) nodes.erase(role.nodes);
            nodes.erase(role.spares);
        }
    }

    /// The view with the job in it. This must outlive it.
    [[nodiscard]] state_view view_with_own() const {
        state_view with_own = view_->without();
        with_own.put_in(access_.own);
        return with_own;
    }

private:
    [[nodiscard]] const tree& shape() const noexcept { return view_->shape(); }
    [[nodiscard]] bool borrows() const noexcept { return wanted_->borrow && access_.may_borrow; }

    /// The rules: removes the nodes that one cause rules out.
    void remove(cause why, node_set& nodes) const {
        const node_range range = nodes.range();
        switch (why) {
            case cause::avoided:
                nodes.erase(wanted_->avoid);
                break;
            case cause::selector:
                keep_selected(wanted_->selector, nodes, [&](const std::string& tag) {
                    return view_->state().tagged(tag, range);
                });
                break;
            case cause::unsupported:
                if (!wanted_->selector.unsupported.empty()) nodes = node_set{range};
                break;
            case cause::down:
                nodes -= view_->flagged(node_flag::down, range);
                break;
            case cause::cordoned:
                nodes -= view_->flagged(node_flag::cordoned, range);
                break;
            case cause::tainted:
                nodes -= tainted(range);
                break;
            case cause::held:
                nodes -= held(range);
                break;
            case cause::reserve:
                if (!borrows() && !access_.reserve) nodes -= of_others(node_flag::reserve, range);
                break;
            case cause::running:
                nodes -= busy(range);
                break;
            case cause::spare:
                if (!borrows()) nodes -= of_others(node_flag::spare, range);
                break;
            case cause::fenced:
                nodes -= view_->flagged(node_flag::fenced, range);
                break;
            case cause::shared:
                drop_shared_domains(nodes);
                break;
            case cause::region:
                if (access_.region != nullptr) nodes &= *access_.region;
                break;
            case cause::filter:
                if (view_->policy().has_filter)
                    view_->policy().filter(access_.job, *wanted_, nodes);
                break;
        }
    }

    /// The shortcut: every flag bars the role, and the state knows its free nodes.
    [[nodiscard]] bool takes_only_free_nodes() const {
        const auto holds = view_->state().holds();
        return view_->is_unchanged() && !borrows() && !access_.reserve && !shares_ &&
               access_.own_hold == nullptr && wanted_->hold.empty() && access_.own.empty() &&
               wanted_->selector.tolerates.empty() &&
               std::all_of(holds.begin(), holds.end(),
                           [&](const hold& each) { return is_barred_by(each); });
    }

    [[nodiscard]] node_set tainted(node_range range) const {
        node_set nodes = view_->flagged(node_flag::tainted, range);
        if (wanted_->selector.tolerates.empty() || nodes.empty()) return nodes;
        nodes = node_set{range};
        for (const std::string& name : taints())
            nodes |= view_->state().tagged(text(taint_prefix, name), range);
        return nodes;
    }

    [[nodiscard]] node_set of_others(node_flag flag, node_range range) const {
        node_set nodes = view_->flagged(flag, range);
        for_whole_nodes().drop_own(nodes);
        return nodes;
    }

    [[nodiscard]] node_set busy(node_range range) const {
        node_set nodes = view_->flagged(node_flag::running, range);
        if (shares_) nodes -= view_->part_used(range);
        return nodes;
    }

    [[nodiscard]] bool is_barred_by(const hold& other) const noexcept {
        return bars(other, *wanted_, access_);
    }

    /// A node that is flagged, but lies in no hold that the state lists, is held for ever.
    [[nodiscard]] node_set held(node_range range) const {
        node_set nodes = view_->flagged(node_flag::held, range);
        const auto holds = view_->state().holds();
        for (const hold* own : {access_.own_hold, view_->state().find_hold(wanted_->hold)}) {
            if (holds.empty() && own != nullptr) nodes.erase(own->nodes);
        }
        for (const bool is_barred : {false, true}) {
            for (const hold& each : holds) {
                if (is_barred_by(each) != is_barred) continue;
                const auto from = [&](std::uint32_t node) {
                    return std::lower_bound(each.nodes.begin(), each.nodes.end(), node_id{node});
                };
                const std::span<const node_id> near{from(range.first()), from(range.last())};
                is_barred ? nodes.insert(near) : nodes.erase(near);
            }
        }
        for_whole_nodes().drop_own(nodes);
        return nodes;
    }

    /// An exclusive role may not enter a domain in which another job, or a hold, has any node.
    void drop_shared_domains(node_set& nodes) const {
        const auto level = exclusive_level_of(shape(), *wanted_);
        if (!level || nodes.empty()) return;
        const domain_id first = shape().domain_of(nodes.range()[0], *level);
        const domain_id last = shape().domain_of(node_id{nodes.range().last() - 1}, *level);
        const node_range around{shape().nodes(first).first(), shape().nodes(last).last()};
        node_set occupied = held(around);
        for (const node_flag claim : {node_flag::running, node_flag::spare, node_flag::fenced})
            occupied |= view_->flagged(claim, around);
        for (const placement& role : access_.own) {
            const auto own_level = exclusive_level_of(shape(), role.request);
            if (own_level && *own_level <= *level)
                drop_domains_of(shape(), all_nodes(role), *level, occupied);
        }
        for (const domain_id domain : domain_range{to_index(first), to_index(last) + 1}) {
            if (occupied.count(shape().nodes(domain)) > 0) nodes.erase(shape().nodes(domain));
        }
    }

    const state_view* view_;
    const request* wanted_;
    access access_;
    bool shares_;  // It may join the tenants of a node.
};

}  // namespace rackfit::detail
