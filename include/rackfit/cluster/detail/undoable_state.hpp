#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <rackfit/cluster/detail/hold_table.hpp>
#include <rackfit/cluster/detail/job_table.hpp>
#include <rackfit/rules/detail/index/cluster_indexes.hpp>

namespace rackfit::detail {

/// The mutable part of a cluster, with an undo log. Its callers have checked every change.
///
/// Each change first does all that may throw, and only then touches the state. While a transaction
/// is open it also logs its own inverse, which can be applied without allocating.
template <key JobId>
class undoable_state {
public:
    /// The tree must outlive the undoable_state.
    explicit undoable_state(const tree& shape)
        : shape_{&shape}, claims_{shape}, ends_{shape}, weights_{shape} {}

    [[nodiscard]] const detail::claims& claims() const noexcept { return claims_; }
    [[nodiscard]] const job_table<JobId>& jobs() const noexcept { return jobs_; }

    [[nodiscard]] const tag_index& tags() const noexcept { return tags_; }
    [[nodiscard]] const hold_table& holds() const noexcept { return holds_; }

    [[nodiscard]] cluster_indexes indexes() const noexcept {
        return {*shape_, claims_, tags_, stays_, ends_, weights_, holds_.all()};
    }

    void add_job(const JobId& id, std::span<const placement> roles, const job_terms& terms) {
        const leaf_nodes ranks =
            roles.size() == 1 ? brief_ranks_of(*shape_, roles[0]) : leaf_nodes{};
        if (!ranks.empty()) {
            add_brief_job(id, roles[0].request, ranks, terms);
            return;
        }
        make_room_in_log();
        stays_.prepare(jobs_.slots() + 1, terms);
        claims_.prepare(roles);
        const std::uint32_t slot = jobs_.add(id, roles, terms);
        attach(slot);
        if (is_logging()) log(job_added{slot});
    }

    /// The same for a job whose `brief_ranks_of` are `ranks`.
    void add_brief_job(const JobId& id, const request& wanted, const leaf_nodes& ranks,
                       const job_terms& terms) {
        make_room_in_log();
        stays_.prepare(jobs_.slots() + 1, terms);
        const std::uint32_t slot = jobs_.add_in_brief(id, wanted, ranks, terms);
        claims_.attach(*shape_, slot, ranks);
        weights_.add(wanted.slice, wanted.nodes);
        stays_.set(slot, terms, wanted.duration, ranks.bits);
        note_end(slot, node_id{ranks.first});
        if (is_logging()) log(job_added{slot});
    }

    void remove_job(std::uint32_t slot) {
        make_room_in_log();
        detach(slot);
        is_logging() ? log_removal(slot) : jobs_.erase(slot);
    }

    /// Puts a rank of a job that has one role on one of its spares.
    void promote(std::uint32_t slot, promotion swap) {
        placement& role = jobs_.edit(slot).roles.front();
        const node_id spare = role.spares[swap.spare];
        const node_id node = role.nodes[swap.rank];
        if (is_logging()) log(spare_promoted{slot, swap, node});
        role.nodes[swap.rank] = spare;
        role.spares.erase(role.spares.begin() + swap.spare);
        claims_.promote(*shape_, slot, node, spare, false);
        forget_end(end_of(slot), node);
    }

    void replace_roles(std::uint32_t slot, const role_list& next) {
        make_room_in_log();
        claims_.prepare(next);
        roles_replaced change{slot, std::make_unique<role_list>(next)};
        swap_roles(change);
        if (is_logging()) log(std::move(change));
    }

    void set_terms(std::uint32_t slot, job_terms terms) {
        make_room_in_log();
        stays_.prepare(jobs_.slots(), terms);
        swap_terms(slot, terms);
        if (is_logging()) log(terms_replaced{slot, std::move(terms)});
    }

    void set_flag(node_id node, node_flag flag, bool value) {
        if (claims_.index()[flag].contains(node) == value) return;
        if (is_logging()) log(flag_flipped{node, flag, !value});
        claims_.assign(*shape_, flag, node, value);
    }

    void set_tag(node_id node, std::string_view tag, bool value) {
        if (tags_.has(node, tag) == value) return;
        if (is_logging()) log(tag_flipped{node, std::string{tag}, !value});
        assign_tag(node, tag, value);
    }

    void set_capacity(node_id node, const node_capacity& has) {
        const std::uint32_t kind = claims_.tenancy().kind_for(has);
        if (is_logging()) log(kind_changed{node, claims_.tenancy().kind_of(node)});
        claims_.tenancy().set_kind(node, kind);
    }

    void set_reserve(std::uint32_t nodes) {
        if (is_logging()) log(reserve_resized{claims_.reserve()});
        claims_.set_reserve(*shape_, nodes);
    }

    void add_hold(hold added) {
        make_room_in_log();
        holds_.add(std::move(added));
        if (is_logging()) log(hold_added{});
        claims_.assign(*shape_, node_flag::held, holds_.all().back().nodes, true);
    }

    template <std::predicate<const hold&> IsRemoved>
    void remove_holds(const IsRemoved& is_removed) {
        make_room_in_log();
        holds_removed change{holds_.remove_if(is_removed)};
        for (const hold& each : change.removed.all()) unflag(each);
        if (is_logging()) log(std::move(change));
    }

    /// Opens a transaction, and returns the mark to which it rolls back.
    [[nodiscard]] std::size_t open() noexcept {
        ++journal_.depth;
        return journal_.entries.size();
    }

    [[nodiscard]] std::size_t depth() const noexcept { return journal_.depth; }

    /// Closes the innermost transaction, and keeps its changes.
    void close() noexcept {
        if (--journal_.depth == 0) journal_.entries.clear();
    }

    void roll_back_to(std::size_t mark) noexcept {
        for (auto& entries = journal_.entries; entries.size() > mark; entries.pop_back()) {
            undo_any(entries.back());
        }
    }

private:
    struct job_added {
        std::uint32_t slot;
    };
    struct job_removed {
        typename job_table<JobId>::extracted job;
    };
    struct roles_replaced {
        std::uint32_t slot;
        std::unique_ptr<role_list> roles;  // Apart, since it would be by far the largest entry.
    };
    struct spare_promoted {
        std::uint32_t slot;
        promotion swap;
        node_id node;
    };
    struct terms_replaced {
        std::uint32_t slot;
        job_terms terms;
    };
    struct flag_flipped {
        node_id node;
        node_flag flag;
        bool value;
    };
    struct tag_flipped {
        node_id node;
        std::string tag;
        bool value;
    };
    struct kind_changed {
        node_id node;
        std::uint32_t kind;
    };
    struct reserve_resized {
        std::uint32_t nodes;
    };
    struct hold_added {};
    struct holds_removed {
        hold_table removed;
    };
    using change = std::variant<job_added, job_removed, roles_replaced, spare_promoted,
                                terms_replaced, flag_flipped, tag_flipped, kind_changed,
                                reserve_resized, hold_added, holds_removed>;

    /// A copy of a cluster is in no transaction, even if the original is.
    struct journal {
        std::vector<change> entries;
        std::size_t depth = 0;

        journal() = default;
        journal(const journal& /*other*/) noexcept {}
        journal(journal&&) noexcept = default;
        journal& operator=(const journal& /*other*/) noexcept {
            RACKFIT_ASSERT(depth == 0);
            return *this;
        }
        journal& operator=([[maybe_unused]] journal&& other) noexcept {
            RACKFIT_ASSERT(depth == 0 && other.depth == 0);
            return *this;
        }
        ~journal() = default;
    };

    [[nodiscard]] bool is_logging() const noexcept { return journal_.depth > 0; }

    template <class Change>
    void log(Change&& inverse) {
        journal_.entries.emplace_back(std::forward<Change>(inverse));
    }

    [[gnu::noinline]] void log_removal(std::uint32_t slot) {
        log(job_removed{jobs_.extract(slot)});
    }

    void make_room_in_log() {
        if (is_logging() && journal_.entries.size() == journal_.entries.capacity()) grow_log();
    }

    [[gnu::noinline]] void grow_log() { journal_.entries.reserve(2 * journal_.entries.size() + 1); }

    [[nodiscard]] std::int64_t end_of(std::uint32_t slot) const noexcept {
        return stays_[slot].during.until;
    }

    void note_end(std::uint32_t slot, node_id node) noexcept {
        ends_.add(*shape_, {&node, 1}, end_of(slot));
    }

    void forget_end(std::int64_t end, node_id node) noexcept {
        ends_.remove(*shape_, {&node, 1}, end, claims_, stays_);
    }

    void forget_end(std::int64_t end, const role_list& roles) noexcept {
        for (const placement& role : roles) ends_.remove(*shape_, role.nodes, end, claims_, stays_);
    }

    void note_stay(std::uint32_t slot) {
        const leaf_nodes ranks = jobs_.brief_ranks(slot);
        stays_.set(slot, jobs_.terms(slot),
                   ranks.empty() ? duration_of(jobs_.at(slot).roles) : jobs_.details(slot).duration,
                   ranks.bits);
        if (!ranks.empty()) {
            note_end(slot, node_id{ranks.first});
            return;
        }
        for (const placement& role : jobs_.at(slot).roles)
            ends_.add(*shape_, role.nodes, end_of(slot));
    }

    void attach(std::uint32_t slot) {
        note_stay(slot);
        if (const leaf_nodes ranks = jobs_.brief_ranks(slot); !ranks.empty()) {
            claims_.attach(*shape_, slot, ranks);
            weights_.add(jobs_.slice(slot), count_bits(ranks.bits));
            return;
        }
        weights_.add(jobs_.at(slot).roles, 1);
        claims_.attach(*shape_, slot, jobs_.at(slot).roles);
        claims_.settle_reserves(*shape_, jobs_.at(slot).roles);
    }

    void detach(std::uint32_t slot) {
        const leaf_nodes ranks = jobs_.brief_ranks(slot);
        if (ranks.empty()) {
            detach_in_full(slot);
            return;
        }
        claims_.detach(*shape_, ranks);
        weights_.add(jobs_.slice(slot), -std::int64_t{count_bits(ranks.bits)});
        forget_end(end_of(slot), node_id{ranks.first});
    }

    [[gnu::noinline]] void detach_in_full(std::uint32_t slot) {
        prefetch(jobs_.at(slot));
        const role_list& roles = jobs_.at(slot).roles;
        weights_.add(roles, -1);
        claims_.detach(*shape_, slot, roles);
        claims_.settle_reserves(*shape_, roles);
        forget_end(end_of(slot), roles);
    }

    void unflag(const hold& gone) noexcept {
        for (const node_id node : gone.nodes) {
            if (!holds_.has(node)) claims_.assign(*shape_, node_flag::held, node, false);
        }
    }

    /// `std::visit`, without its path that throws.
    template <class... Changes>
    void undo_any(std::variant<Changes...>& entry) noexcept {
        const auto undo_if = [this](auto* held) {
            if (held != nullptr) this->undo(*held);
        };
        (undo_if(std::get_if<Changes>(&entry)), ...);
    }

    void undo(job_added& entry) {
        detach(entry.slot);
        jobs_.erase(entry.slot);
    }

    void undo(job_removed& entry) { attach(jobs_.put_back(std::move(entry.job))); }

    /// Reserves are settled last, lest one take a node that the job is only being given again.
    void swap_roles(roles_replaced& entry) {
        role_list& present = jobs_.edit(entry.slot).roles;
        claims_.detach(*shape_, entry.slot, present);
        std::swap(present, *entry.roles);
        claims_.attach(*shape_, entry.slot, present);
        weights_.add(*entry.roles, -1);
        weights_.add(present, 1);
        const std::int64_t end = end_of(entry.slot);
        note_stay(entry.slot);
        forget_end(end, *entry.roles);
        claims_.settle_reserves(*shape_, *entry.roles);
        claims_.settle_reserves(*shape_, present);
    }

    void undo(roles_replaced& entry) { swap_roles(entry); }

    /// The list of spares has kept its capacity, since the log moves jobs and never copies them.
    void undo(spare_promoted& entry) {
        placement& role = jobs_.edit(entry.slot).roles.front();
        const node_id spare = std::exchange(role.nodes[entry.swap.rank], entry.node);
        role.spares.insert(role.spares.begin() + entry.swap.spare, spare);
        claims_.promote(*shape_, entry.slot, entry.node, spare, true);
        forget_end(end_of(entry.slot), spare);
    }

    void swap_terms(std::uint32_t slot, job_terms& other) {
        const std::int64_t end = end_of(slot);
        jobs_.swap_terms(slot, other);
        note_stay(slot);
        const leaf_nodes ranks = jobs_.brief_ranks(slot);
        ranks.empty() ? forget_end(end, jobs_.at(slot).roles)
                      : forget_end(end, node_id{ranks.first});
    }

    void undo(terms_replaced& entry) { swap_terms(entry.slot, entry.terms); }

    void undo(flag_flipped& entry) noexcept {
        claims_.assign(*shape_, entry.flag, entry.node, entry.value);
    }

    void assign_tag(node_id node, std::string_view tag, bool value) {
        tags_.assign(*shape_, node, tag, value);
        if (tag.starts_with(taint_prefix))
            claims_.assign(*shape_, node_flag::tainted, node,
                           value || tags_.has_any(node, taint_prefix));
    }

    void undo(tag_flipped& entry) { assign_tag(entry.node, entry.tag, entry.value); }
    void undo(kind_changed& entry) { claims_.tenancy().set_kind(entry.node, entry.kind); }
    void undo(reserve_resized& entry) noexcept { claims_.set_reserve(*shape_, entry.nodes); }
    void undo(hold_added& /*entry*/) noexcept { unflag(holds_.remove_last()); }

    void undo(holds_removed& entry) {
        for (const hold& each : entry.removed.all())
            claims_.assign(*shape_, node_flag::held, each.nodes, true);
        holds_.put_back(std::move(entry.removed));
    }

    const tree* shape_;
    detail::claims claims_;
    job_table<JobId> jobs_;
    tag_index tags_;
    hold_table holds_;
    stay_index stays_;
    leaf_ends ends_;
    slice_weights weights_;
    journal journal_;
};

}  // namespace rackfit::detail
