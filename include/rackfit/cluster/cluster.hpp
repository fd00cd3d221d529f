#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/cluster/detail/conflicts.hpp>
#include <rackfit/cluster/detail/fast_admission.hpp>
#include <rackfit/cluster/detail/undoable_state.hpp>
#include <rackfit/cluster/job_range.hpp>
#include <rackfit/cluster/transaction.hpp>
#include <rackfit/model/commit_options.hpp>
#include <rackfit/rules/check.hpp>
#include <rackfit/rules/detail/promotion.hpp>
#include <rackfit/rules/detail/resize.hpp>
#include <rackfit/topology/topology.hpp>

namespace rackfit {

/// The state of a cluster: its jobs, the health and tags of its nodes, and holds, with the indexes
/// that make placement fast.
///
/// It decides nothing. The algorithms read it and propose, and it checks a proposal when that is
/// committed. A call that fails, or throws, changes nothing. Any number of threads may read and
/// plan at once, but a change needs the cluster to itself, and invalidates pointers to jobs and
/// holds. Queries take identifiers of this cluster's tree.
template <key JobId = std::uint64_t, labelled_tree Topology = rackfit::topology>
class basic_cluster {
public:
    using job_id = JobId;               ///< The host's name for a job.
    using job_type = basic_job<JobId>;  ///< What the queries about jobs give.
    using topology_type = Topology;     ///< Some `basic_topology`.

    /// Every node starts free.
    explicit basic_cluster(Topology shape) : topology_{std::move(shape)}, state_{tree()} {}

    /// @{
    /// The machines, with and without their labels. For others, `carry_over` makes a new cluster.
    [[nodiscard]] const Topology& topology() const noexcept { return topology_; }
    [[nodiscard]] const rackfit::tree& tree() const noexcept { return topology_.tree(); }
    /// @}

    /// \name Nodes
    /// All in constant time.
    /// @{
    /// Whether the node is healthy, not cordoned or tainted, and claimed by nobody.
    [[nodiscard]] bool is_free(node_id node) const noexcept { return free_nodes().contains(node); }

    /// Whether a fact holds of the node. Several may at once.
    [[nodiscard]] bool is(node_id node, node_flag flag) const noexcept {
        return nodes(flag).contains(node);
    }

    /// Whether the job on the node is one that borrows, and so may be evicted from a spare.
    [[nodiscard]] bool is_borrowing(node_id node) const noexcept {
        return state_.claims().is_borrowing(node);
    }

    /// The nodes for which `is_free` holds. The set follows later changes.
    [[nodiscard]] const node_set& free_nodes() const noexcept { return index().free(); }

    /// The nodes for which `is` holds. The set follows later changes.
    [[nodiscard]] const node_set& nodes(node_flag flag) const noexcept { return index()[flag]; }

    /// The free nodes in a domain, or by default in the whole cluster.
    [[nodiscard]] std::uint32_t free_count(domain_id domain = rackfit::tree::root) const noexcept {
        return tree().is_node(domain) ? free_nodes().count(tree().nodes(domain))
                                      : index().counts()[domain];
    }

    /// `free_count` for every domain above the nodes, by number.
    [[nodiscard]] std::span<const std::uint32_t> free_counts() const noexcept {
        return index().counts().all();
    }

    /// The first of the leaves with the fewest free nodes, of those that have `count`.
    [[nodiscard]] std::optional<domain_id> tightest_leaf(std::uint32_t count) const noexcept {
        return index().counts().tightest(count);
    }

    /// The first of the leaves with the most free nodes.
    [[nodiscard]] domain_id roomiest_leaf() const noexcept { return index().counts().roomiest(); }

    /// The nodes that exclusive jobs have in a domain above the nodes, if it is of their level.
    [[nodiscard]] std::uint32_t exclusive_count(domain_id domain) const noexcept {
        return state_.claims().exclusive_count(domain);
    }

    /// The nodes that are not free, by cause.
    [[nodiscard]] exclusions unavailable() const noexcept { return index().unavailable(tree()); }
    /// @}

    /// \name Health, cordons and tags
    /// None of these changes who owns a node. To change one that does not exist is `invalid`.
    /// @{
    /// Records that a node has failed, or is back. `plan_repair` mends the job on it.
    result<> set_down(node_id node, bool down = true) { return set(node, node_flag::down, down); }

    /// Keeps new work off a node for a reason, or lifts that cordon alone. The node is `cordoned`
    /// while it has any. The empty reason is one like the others. What runs there stays.
    result<> set_cordoned(node_id node, bool cordoned = true, std::string_view reason = {}) {
        if (!tree().nodes().contains(node)) return no_such_node(node);
        std::vector<std::string> reasons = cordons(node);
        auto changes = transaction();
        for (const std::string& each : reasons)
            state_.set_tag(node, detail::text(cordon_prefix, each), false);
        std::erase(reasons, reason);
        if (cordoned) reasons.emplace_back(reason);
        for (const std::string& each : reasons) {
            if (reasons.size() > 1 || !each.empty())
                state_.set_tag(node, detail::text(cordon_prefix, each), true);
        }
        auto done = set(node, node_flag::cordoned, !reasons.empty());
        changes.commit();
        return done;
    }

    /// The reasons for which the node is cordoned, in ascending order. O(the reasons in use).
    [[nodiscard]] std::vector<std::string> cordons(node_id node) const {
        std::vector<std::string> reasons;
        if (!is(node, node_flag::cordoned)) return reasons;
        for (const std::string& tag : tags(cordon_prefix)) {
            if (has_tag(node, tag)) reasons.push_back(tag.substr(cordon_prefix.size()));
        }
        if (reasons.empty()) reasons.emplace_back();
        return reasons;
    }

    /// Adds or removes a tag: any string, such as "partition=batch" or "gb300". One such as
    /// "taint=burn-in" keeps off every job whose selector does not tolerate "burn-in".
    result<> set_tag(node_id node, std::string_view tag, bool present = true) {
        if (!tree().nodes().contains(node)) return no_such_node(node);
        state_.set_tag(node, tag, present);
        return {};
    }

    /// Tags are compared whole, case and all. O(log tags + log nodes).
    [[nodiscard]] bool has_tag(node_id node, std::string_view tag) const {
        return state_.tags().has(node, tag);
    }

    /// The tags that some node has, or those of them with a prefix, in ascending order.
    [[nodiscard]] std::vector<std::string> tags(std::string_view prefix = {}) const {
        return state_.tags().names(prefix);
    }

    /// The nodes that have the tag, free or not, in ascending order.
    [[nodiscard]] std::vector<node_id> nodes_tagged(std::string_view tag) const {
        return state_.tags().nodes(tag);
    }

    /// Those of them that lie in a range. O(its size / 64).
    [[nodiscard]] node_set nodes_tagged(std::string_view tag, node_range range) const {
        return state_.tags().nodes(tag, range);
    }
    /// @}

    /// \name Parts of nodes
    /// A node is *part-used* while it has *tenants*: jobs with a `portion`. It is then not free.
    /// @{

    /// What a node has. Until it is set, that is the topology's GPUs and nothing else.
    [[nodiscard]] const node_capacity& capacity(node_id node) const noexcept {
        return state_.claims().tenancy().capacity(node);
    }

    /// Says what a node has. A change is a `conflict` while the node has tenants.
    result<> set_capacity(node_id node, const node_capacity& has) {
        if (!tree().nodes().contains(node)) return no_such_node(node);
        if (auto valid = detail::validate_amounts(has, "capacity"); !valid) return valid;
        if (has == capacity(node)) return {};
        if (part_used_nodes().contains(node))
            return detail::unavailable(detail::state_adaptor{*this}, node, detail::cause::running);
        state_.set_capacity(node, has);
        return {};
    }

    /// Its capacity, less what its tenants take.
    [[nodiscard]] const node_room& room(node_id node) const noexcept {
        return state_.claims().tenancy().room(node);
    }

    /// The nodes that have tenants. The set follows later changes.
    [[nodiscard]] const node_set& part_used_nodes() const noexcept {
        return state_.claims().tenancy().part_used();
    }

    /// The jobs that each use a part of the node: none, if a job has the whole of it.
    [[nodiscard]] std::vector<const job_type*> tenants_on(node_id node) const {
        std::vector<const job_type*> found;
        for (const std::uint32_t slot : state_.claims().tenancy().tenants(node))
            found.push_back(&table().at(slot));
        return found;
    }
    /// @}

    /// \name Jobs
    /// Changes take O(n log n) for a job of n nodes, whatever the size of the cluster. A usual job
    /// is stored compactly, and the host's first look at it allocates; a planner's does not.
    /// @{

    /// The jobs, in an order that depends only on the calls made so far.
    [[nodiscard]] job_range<JobId> jobs() const noexcept { return job_range<JobId>{table()}; }

    /// The job, or null.
    [[nodiscard]] const job_type* find_job(const JobId& id) const {
        const auto slot = table().find(id);
        return slot ? &table().at(*slot) : nullptr;
    }

    /// The job that has a rank on the node, or null. For a part-used node it is one of the tenants.
    [[nodiscard]] const job_type* job_on(node_id node) const {
        if (!is(node, node_flag::running)) return nullptr;
        return &table().at(state_.claims().runner(node));
    }

    /// A hint that the job on the node is about to be mended, so that its reads wait for memory
    /// together.
    void expect_repair(node_id node) const {
        if (is(node, node_flag::running)) table().expect(state_.claims().runner(node));
    }

    /// The job whose spare the node is, or null.
    [[nodiscard]] const job_type* job_keeping(node_id node) const {
        return is(node, node_flag::spare) ? &table().at(state_.claims().keeper(node)) : nullptr;
    }

    /// Starts a job. It is a `conflict` if a node that the placement relies on has changed since it
    /// was planned; changes elsewhere do not matter. It is `invalid` if the identifier is in use,
    /// or if the placement does not meet its own request.
    [[gnu::flatten]] result<> commit(const JobId& id, const placement& placed,
                                     const job_terms& terms = {},
                                     const commit_options& options = {}) {
        const detail::leaf_nodes ranks = detail::brief_ranks_of(tree(), placed);
        if (ranks.empty() || !index().are_free(ranks) || !placed.request.selector.empty() ||
            !options.hold.empty())
            return commit(id, std::span{&placed, 1}, terms, options);
        if (auto valid = check_newcomer(id, terms); !valid) return valid;
        state_.add_brief_job(id, placed.request, ranks, terms);
        return {};
    }

    /// Starts a job of several roles, all or nothing.
    [[gnu::noinline]] result<> commit(const JobId& id, std::span<const placement> roles,
                                      const job_terms& terms = {},
                                      const commit_options& options = {}) {
        if (auto valid = check_newcomer(id, terms); !valid) return valid;
        if (roles.size() != 1 || !options.hold.empty() ||
            !detail::is_plainly_admissible(indexes(), roles.front(),
                                           access_of({}, roles, terms, options))) {
            if (auto valid = detail::check_outlines(detail::state_adaptor{*this}, roles); !valid)
                return valid;
            if (auto valid = check(tree(), roles); !valid) return valid;
            if (auto free = check_available({}, roles, terms, options); !free) return free;
        }
        state_.add_job(id, roles, terms);
        return {};
    }

    /// Records a job that was placed elsewhere, as it is: it may hold nodes that are down, cross
    /// racks, lack spares or have vacant ranks. A node that another job has is a `conflict`.
    result<> adopt(const job_type& job) {
        if (auto valid = check_newcomer(job.id, job.terms); !valid) return valid;
        return record(job.id, job.roles, job.terms);
    }

    /// `adopt` for a job that the cluster may have already, which it then replaces.
    result<> record(const JobId& id, const role_list& roles, const job_terms& terms) {
        const auto slot = table().find(id);
        const job_type* const job = slot ? &table().at(*slot) : nullptr;
        if (job != nullptr && job->terms == terms && promote(*slot, roles)) return {};
        if (auto valid = detail::validate(terms); !valid) return valid;
        if (auto free = check_unclaimed(job, roles); !free) return free;
        auto changes = transaction();
        if (job == nullptr) {
            state_.add_job(id, roles, terms);
        } else {
            state_.set_terms(*slot, terms);
            state_.replace_roles(*slot, roles);
        }
        changes.commit();
        return {};
    }

    /// Gives a running job other nodes. Those that are new to it must be available. Its shape is
    /// not checked, since a job that is partly mended is still out of shape.
    result<> reassign(const JobId& id, const role_list& roles, const commit_options& options = {}) {
        const auto slot = table().find(id);
        if (!slot) return no_such_job(id);
        const job_type& job = table().at(*slot);
        if (options.hold.empty() && promote(*slot, roles)) return {};
        if (auto free = check_unclaimed(&job, roles); !free) return free;
        if (auto free = check_available(job.roles, roles, job.terms, options); !free) return free;
        state_.replace_roles(*slot, roles);
        return {};
    }

    /// Commits the result of `grow` for one role of a job. It is a `conflict` if the role has
    /// changed since, or the new nodes have.
    result<> extend(const JobId& id, const placement& grown, std::size_t role = 0,
                    const commit_options& options = {}) {
        const job_type* job = find_job(id);
        if (job == nullptr) return no_such_job(id);
        if (role >= job->roles.size()) return detail::invalid("role: the job has no role ", role);
        const auto starts_with = [](const auto& whole, const auto& part) {
            return std::ranges::mismatch(part, whole).in1 == part.end();
        };
        const placement& present = job->roles[role];
        if (!starts_with(grown.nodes, present.nodes) ||
            !starts_with(grown.spares, present.spares) || !starts_with(grown.gpus, present.gpus)) {
            return detail::conflict("job ", detail::quote(id), " has changed");
        }
        role_list roles = job->roles;
        roles[role] = grown;
        if (auto valid = detail::check_outlines(detail::state_adaptor{*this}, roles); !valid)
            return valid;
        if (!detail::keeps_bonds(detail::state_adaptor{*this}, roles))
            return detail::conflict("it would break a bond, or a cap on replicas");
        return reassign(id, roles, options);
    }

    /// Replaces all the terms of a job, after a checkpoint say. An unknown job is a `conflict`.
    result<> set_terms(const JobId& id, job_terms terms) {
        const auto slot = table().find(id);
        if (!slot) return no_such_job(id);
        if (auto valid = detail::validate(terms); !valid) return valid;
        state_.set_terms(*slot, std::move(terms));
        return {};
    }

    /// Ends a job. False if there was none.
    [[gnu::flatten]] bool release(const JobId& id) {
        const auto slot = table().find(id);
        if (slot) state_.remove_job(*slot);
        return slot.has_value();
    }

    /// Takes some nodes from a job, and ignores those that it does not have. Their ranks fall
    /// vacant. A slice, or with nested slices a widest group, that is given up whole is removed
    /// with its spares, and later ranks move down. The job ends with its last rank.
    result<> release(const JobId& id, std::vector<node_id> nodes) {
        if (auto valid = normalise(nodes); !valid) return valid;
        const job_type* job = find_job(id);
        if (job == nullptr) return {};
        role_list roles;
        for (placement role : job->roles) {
            detail::vacate(tree(), role, nodes);
            if (!role.nodes.empty()) roles.push_back(std::move(role));
        }
        if (!roles.empty()) return reassign(id, roles);
        release(id);
        return {};
    }
    /// @}

    /// \name Holds and reserves
    /// @{
    /// Every hold. One stays after its period, until `expire_holds` or `release_hold` is called.
    [[nodiscard]] const std::vector<hold>& holds() const noexcept { return state_.holds().all(); }

    /// The hold, with its nodes in ascending order, or null. O(log holds).
    [[nodiscard]] const hold* find_hold(std::string_view name) const noexcept {
        return state_.holds().find(name);
    }

    /// Keeps nodes for a purpose. They may be busy, but one that another hold has at the same time
    /// is a `conflict`.
    result<> add_hold(hold added) {
        if (auto valid = normalise(added.nodes); !valid) return valid;
        if (auto valid = detail::check_hold(detail::state_adaptor{*this}, state_.holds(), added);
            !valid)
            return valid;
        state_.add_hold(std::move(added));
        return {};
    }

    /// Ends a hold. False if there was none. O(holds).
    bool release_hold(std::string_view name) {
        const hold* found = find_hold(name);
        if (found == nullptr) return false;
        state_.remove_holds([&](const hold& each) { return &each == found; });
        return true;
    }

    /// Releases the holds whose periods are over, and returns their names.
    std::vector<std::string> expire_holds(std::int64_t now) {
        const auto is_over = [&](const hold& each) {
            return each.during.until <= now && each.during.until < max_seconds;
        };
        std::vector<std::string> names;
        for (const hold& each : holds()) {
            if (is_over(each)) names.push_back(each.name);
        }
        if (!names.empty()) state_.remove_holds(is_over);
        return names;
    }

    /// The nodes that each NVLink domain keeps in reserve.
    [[nodiscard]] std::uint32_t reserve() const noexcept { return state_.claims().reserve(); }

    /// Keeps idle nodes in each NVLink domain for repairs; ordinary placement leaves them alone. A
    /// failed node that has been replaced counts against the reserve, so with 2 a rack of 18 offers
    /// 16 nodes until a third fails. Reserves fill up by themselves as nodes return or fall idle.
    result<> set_reserve(std::uint32_t nodes) {
        if (nodes >= tree().largest_domain(tree().slice_level())) {
            return detail::invalid("reserve: ", nodes, " would leave no node in any ",
                                   tree().name(tree().slice_level()));
        }
        state_.set_reserve(nodes);
        return {};
    }
    /// @}

    /// Opens a transaction, for a what-if or to make several changes as one.
    basic_transaction<JobId> transaction() noexcept { return basic_transaction<JobId>{state_}; }

private:
    friend struct detail::insider;

    detail::cluster_indexes indexes() const noexcept { return state_.indexes(); }
    const detail::node_index& index() const noexcept { return state_.claims().index(); }
    const detail::job_table<JobId>& table() const noexcept { return state_.jobs(); }

    static error no_such_node(node_id node) { return detail::invalid("there is no node ", node); }

    static error no_such_job(const JobId& id) {
        return detail::conflict("there is no job ", detail::quote(id));
    }

    result<> set(node_id node, node_flag flag, bool value) {
        if (!tree().nodes().contains(node)) return no_such_node(node);
        state_.set_flag(node, flag, value);
        return {};
    }

    /// Sorts the nodes, drops repeats, and checks that they exist.
    result<> normalise(std::vector<node_id>& nodes) const {
        detail::sort_unique(nodes);
        if (nodes.empty() || tree().nodes().contains(nodes.back())) return {};
        return no_such_node(nodes.back());
    }

    result<> check_newcomer(const JobId& id, const job_terms& terms) const {
        if (table().find(id)) return detail::invalid("id: ", detail::quote(id), " is in use");
        return detail::validate(terms);
    }

    /// `running` is null for a new job.
    result<> check_unclaimed(const job_type* running, const role_list& roles) const {
        detail::node_context host{*this};
        if (auto valid = detail::check_outlines(host.state, roles); !valid) return valid;
        if (running != nullptr) host.view.take_out(running->roles);
        for (const placement& role : roles) {
            if (auto free = detail::check_unclaimed(host.view, state_.claims(), role); !free)
                return free;
        }
        return detail::check_room(host.view, roles);
    }

    /// That of a job which is to have `roles` in place of `had`, but for the options' hold.
    static detail::access access_of(std::span<const placement> had,
                                    std::span<const placement> roles, const job_terms& terms,
                                    const commit_options& options) noexcept {
        const detail::seconds start = terms.start || !had.empty() ? terms.start : options.now;
        return {.stay = detail::remaining_stay(options.now ? options.now : start, start,
                                               detail::duration_of(roles)),
                .owner = terms.owner,
                .reserve = options.reserve,
                .own = had};
    }

    result<> check_available(std::span<const placement> had, std::span<const placement> roles,
                             const job_terms& terms, const commit_options& options) const {
        detail::node_context host{*this};
        const auto named = detail::access_for(host.state, options.hold, std::nullopt, std::nullopt);
        if (!named) return named.error();
        detail::access allowed = access_of(had, roles, terms, options);
        allowed.own_hold = named->own_hold;
        host.view.take_out(had);
        return detail::check_available(host.view, roles, allowed);
    }

    /// The shortcut for the usual repair. False if the change is more than that.
    [[gnu::flatten]] bool promote(std::uint32_t slot, const role_list& roles) {
        const auto swap = detail::as_promotion(*this, table().at(slot).roles, roles);
        if (swap) state_.promote(slot, *swap);
        return swap.has_value();
    }

    Topology topology_;
    detail::undoable_state<JobId> state_;
};

/// A cluster whose jobs have numbers.
using cluster = basic_cluster<>;

#ifdef RACKFIT_SEPARATE_COMPILATION
extern template class basic_cluster<>;
extern template class detail::state_adaptor<cluster>;
#endif

}  // namespace rackfit
