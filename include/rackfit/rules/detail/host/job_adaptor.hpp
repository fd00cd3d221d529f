#pragma once

/// \file
/// Reads a host's jobs. This is where they enter the library, so it is where they are checked.

#include <algorithm>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include <rackfit/rules/detail/entries.hpp>
#include <rackfit/rules/detail/host/job_reader.hpp>
#include <rackfit/rules/detail/host/state_reader.hpp>
#include <rackfit/rules/detail/index/cluster_indexes.hpp>

#ifndef RACKFIT_SEPARATE_COMPILATION
#include <rackfit/rules/detail/check_shape.hpp>
#endif

namespace rackfit::detail {

/// Whether a job is well formed, and the state's nodes agree that it has them.
[[nodiscard]] inline result<> check_row(const state_reader& state, const role_list& roles,
                                        const job_terms& terms) {
    if (auto valid = validate(terms); !valid) return valid;
    if (auto valid = check_outlines(state, roles); !valid) return valid;
    for (const placement& role : roles) {
        const bool is_exclusive = exclusive_level_of(state.shape, role.request).has_value();
        for (const node_id node : all_nodes(role)) {
            const auto lacks = [&](const char* flag) {
                return invalid("it has ", state.name(node), ", which lacks the flag `", flag, "`");
            };
            const bool is_spare = std::ranges::count(role.spares, node) > 0;
            if (!state.is(node, is_spare ? node_flag::spare : node_flag::running))
                return lacks(is_spare ? "spare" : "running");
            if (is_exclusive && !state.is(node, node_flag::fenced)) return lacks("fenced");
        }
    }
    return {};
}

template <job_occupancy State>
class job_adaptor final : public job_list<typename State::job_id> {
public:
    using job_id = typename State::job_id;
    using job_type = basic_job<job_id>;

    /// Both must outlive it, and the state must not change meanwhile. A state that cannot look its
    /// jobs up is read whole, at once.
    job_adaptor(const State& state, const state_reader& nodes) : state_{&state}, nodes_{&nodes} {
        static_assert(
            flagged_occupancy<State>,
            "this planner gives a job's nodes to another, so the state must say which have "
            "failed: it needs `bool is(node_id, node_flag) const`");
        if constexpr (!searchable_occupancy<State>) std::ignore = read_all();
    }

    [[nodiscard]] const job_list<job_id>& list() const noexcept { return *this; }

    /// It lasts as long as this does.
    [[nodiscard]] const job_type& operator[](job_number job) const {
        if constexpr (built_in_state<State>) {
            if (row& own = rows_[job]; own.job == nullptr) {
                job_type& copy = copies_.emplace_back(defaulted<job_type>{});
                table().write_out(own.slot, copy);
                own.job = &copy;
            }
        }
        return *rows_[job].job;
    }

    [[nodiscard]] const job_type& peek(job_number job) const override {
        if constexpr (built_in_state<State>) {
            if (rows_[job].job == nullptr) {
                if (std::exchange(peeked_number_, std::nullopt) != job)
                    table().write_out(rows_[job].slot, peeked_);
                peeked_number_ = job;
                return peeked_;
            }
        }
        return *rows_[job].job;
    }

    [[nodiscard]] const job_id& id(job_number job) const override {
        if constexpr (built_in_state<State>) {
            if (rows_[job].job == nullptr) return table().id(rows_[job].slot);
        }
        return rows_[job].job->id;
    }

    [[nodiscard]] const role_list& roles(job_number job) const override {
        return (*this)[job].roles;
    }

    [[nodiscard]] const role_list& peek_roles(job_number job) const override {
        return peek(job).roles;
    }

    [[nodiscard]] result<> read_all() override {
        if (std::exchange(has_read_all_, true)) return this->fault();
        if constexpr (built_in_state<State>) {
            this->reserve(table().size());
            rows_.reserve(table().size());
            for (std::uint32_t slot = 0; slot < table().slots(); ++slot) {
                if (table().is_live(slot) &&
                    (numbers_.empty() || !numbers_.contains(table().id(slot))))
                    enter(slot);
            }
        } else {
            read_listed_jobs();
        }
        return this->fault();
    }

    /// The job with this identifier, if there is one.
    [[nodiscard]] std::optional<job_number> find(const job_id& wanted) {
        if constexpr (built_in_state<State>) {
            const auto slot = table().find(wanted);
            return slot ? number_of(*slot) : std::nullopt;
        } else if constexpr (searchable_occupancy<State>) {
            return number_of(state_->find_job(wanted));
        } else {
            return known_number(wanted);
        }
    }

    /// The job whose spare the node is, if there is one. No such job is kept in brief.
    [[nodiscard]] std::optional<job_number> keeper(node_id node) {
        if constexpr (searchable_occupancy<State>) {
            return number_of(state_->job_keeping(node));
        } else {
            const auto found = keepers_.find(node);
            return found == keepers_.end() ? std::nullopt : std::optional{found->second};
        }
    }

    [[nodiscard]] small_vector<job_number, 2> jobs_on(node_id node) override {
        small_vector<job_number, 2> found;
        if constexpr (searchable_occupancy<State>) {
            const auto add = [&](auto job) {
                if (const auto number = number_of(job)) found.push_back(*number);
            };
            if constexpr (divisible_occupancy<State>)
                std::ranges::for_each(state_->tenants_on(node), add);
            if constexpr (built_in_state<State>) {
                if (found.empty() && state_->is(node, node_flag::running))
                    add(insider::indexes_of(*state_).claims.runner(node));
            } else if (found.empty()) {
                add(state_->job_on(node));
            }
        } else {
            for (auto [at, end] = runners_.equal_range(node); at != end; ++at)
                found.push_back(at->second);
        }
        return found;
    }

    [[nodiscard]] std::string name(job_number job) const override {
        return text("job ", quote(id(job)));
    }

private:
    struct row {
        const job_type* job;  // Null while it is only in brief, in a cluster's `slot`.
        std::uint32_t slot = 0;
    };

    [[nodiscard]] const auto& table() const noexcept
        requires built_in_state<State>
    {
        return insider::jobs_of(*state_);
    }

    void read_listed_jobs() {
        using listing = decltype(state_->jobs());
        constexpr bool is_stored =
            std::is_lvalue_reference_v<std::ranges::range_reference_t<listing>> &&
            std::ranges::borrowed_range<listing> && std::ranges::forward_range<listing>;
        for (const job_type& job : state_->jobs()) {
            if (numbers_.empty() || !numbers_.contains(job.id)) {
                enter(is_stored ? job : copies_.emplace_back(job));
            } else if (!searchable_occupancy<State>) {
                this->report(invalid("job ", quote(job.id), " is listed twice"));
            }
        }
    }

    std::optional<job_number> known_number(const job_id& wanted) {
        for (; indexed_ < this->size(); ++indexed_) numbers_.emplace(id(indexed_), indexed_);
        const auto known = numbers_.find(wanted);
        return known == numbers_.end() ? std::nullopt : std::optional{known->second};
    }

    std::optional<job_number> number_of(const job_type* job) {
        if (job == nullptr) return std::nullopt;
        if (const auto known = known_number(job->id)) return known;
        const auto number = enter(*job);
        if (number) numbers_.emplace(job->id, *number);
        return number;
    }

    /// A job that is asked for by itself is about to be read, so it is copied at once.
    std::optional<job_number> number_of(std::uint32_t slot) {
        if (const auto known = known_number(table().id(slot))) return known;
        if (const job_type* const stored = table().stored(slot)) return number_of(stored);
        table().write_out(slot, copies_.emplace_back(defaulted<job_type>{}));
        return number_of(&copies_.back());
    }

    void enter(std::uint32_t slot) {
        rows_.push_back({table().stored(slot), slot});
        this->add(table().terms(slot));
    }

    std::optional<job_number> enter(const job_type& job) {
        if constexpr (!indexed_occupancy<State>) {
            auto valid = check_row(*nodes_, job.roles, job.terms);
            if (valid) valid = enter_claims(job.roles);
            if (!valid) {
                this->report(invalid("job ", quote(job.id), ": ", valid.error().message()));
                return std::nullopt;
            }
            numbers_.emplace(job.id, this->size());
        }
        rows_.push_back({&job});
        this->add(job.terms);
        return this->size() - 1;
    }

    /// Only tenants share a node, and only a borrower runs on a spare.
    result<> enter_claims(const role_list& of_job) {
        const auto shared = [&](node_id node, job_number other) {
            return invalid(nodes_->name(node), " is also in ", name(other));
        };
        for (const placement& role : of_job) {
            for (const node_id node : all_nodes(role)) {
                const bool is_spare = std::ranges::count(role.spares, node) > 0;
                if (const auto kept = keepers_.find(node);
                    kept != keepers_.end() && (is_spare || !role.request.borrow))
                    return shared(node, kept->second);
                const auto run = runners_.find(node);
                if (run != runners_.end() &&
                    !may_share(role.request, is_spare, roles(run->second), node))
                    return shared(node, run->second);
            }
        }
        for (const placement& role : of_job) {
            for (const node_id node : role.nodes) {
                const auto [first, last] = runners_.equal_range(node);
                if (node != no_node && (first == last || std::prev(last)->second != this->size()))
                    runners_.emplace(node, this->size());
            }
            for (const node_id node : role.spares) keepers_.emplace(node, this->size());
        }
        return {};
    }

    static bool may_share(const request& wanted, bool is_spare, const role_list& runner,
                          node_id node) {
        return std::ranges::any_of(runner, [&](const placement& role) {
            return (is_spare ? role.request.borrow : wanted.portion && role.request.portion) &&
                   std::ranges::count(role.nodes, node) > 0;
        });
    }

    const State* state_;
    const state_reader* nodes_;
    mutable std::vector<row> rows_;
    mutable std::list<job_type> copies_;  // Of jobs that are made on the fly, or kept in brief.
    mutable job_type peeked_ = defaulted<job_type>{};
    mutable std::optional<job_number> peeked_number_;
    std::unordered_map<job_id, job_number> numbers_;
    job_number indexed_ = 0;                      // The jobs before it are in `numbers_`.
    std::multimap<node_id, job_number> runners_;  // These two stay empty on an indexed state.
    std::map<node_id, job_number> keepers_;
    bool has_read_all_ = false;
};

}  // namespace rackfit::detail
