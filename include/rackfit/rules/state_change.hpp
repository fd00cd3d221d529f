#pragma once

/// \file
/// Changes any state, all or nothing. Every plan is entered through this.

#include <concepts>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <rackfit/rules/detail/entries.hpp>
#include <rackfit/rules/detail/host/job_context.hpp>
#include <rackfit/rules/detail/resize.hpp>

#ifndef RACKFIT_SEPARATE_COMPILATION
#include <rackfit/rules/check_available.hpp>
#endif

namespace rackfit::detail {

template <class State>
concept transactional = requires(State& state) { state.transaction().commit(); };

/// What a call that changes a state gave, if it can fail.
template <changeable_occupancy State, std::invocable Call>
result<> outcome_of(Call call) {
    if constexpr (std::same_as<std::invoke_result_t<Call>, result<>>) {
        static_assert(transactional<State>,
                      "a state whose changes can fail needs a transaction(), lest a plan be "
                      "entered by halves");
        return call();
    } else {
        call();
        return {};
    }
}

/// Runs `change`. A state that has transactions is rolled back if that fails or throws.
template <changeable_occupancy State, std::invocable Change>
result<> atomically(State& state, Change change) {
    if constexpr (transactional<State>) {
        auto scope = state.transaction();
        result<> done = change();
        if (done) scope.commit();
        return done;
    } else {
        return change();
    }
}

/// Gathers changes, checks them together on a view, and only then writes them. Jobs may trade
/// nodes.
template <changeable_occupancy State>
class state_change {
public:
    using job_id = typename State::job_id;

    /// The state must outlive it. `allowed` is what the jobs may take besides free nodes, and `now`
    /// the time against which holds are judged.
    state_change(State& state, const access& allowed, seconds now)
        : state_{&state}, host_{state}, allowed_{allowed}, now_{now} {}

    /// The jobs as they are before the change.
    [[nodiscard]] job_adaptor<State>& jobs() noexcept { return host_.jobs; }
    [[nodiscard]] const state_view& view() const noexcept { return host_.view; }

    /// Lets the jobs take the nodes of a hold.
    void allow_hold(const hold* own) noexcept { allowed_.own_hold = own; }

    /// Lets them take those of any hold.
    void ignore_holds() noexcept { ignores_holds_ = true; }

    /// What a running job is to become, for the caller to edit. With no roles it ends.
    [[nodiscard]] basic_job<job_id>& edit(job_number job) {
        const auto [at, is_new] = edited_.try_emplace(job, entries_.size());
        if (is_new) entries_.push_back({&jobs().roles(job), jobs()[job]});
        return entries_[at->second].after;
    }

    /// Adds a job, which starts now unless its terms say when.
    void start(basic_job<job_id> job) { entries_.push_back({nullptr, std::move(job)}); }

    /// For `down` and `cordoned`.
    [[nodiscard]] result<> set(node_flag flag, std::span<const node_id> nodes) {
        for (const node_id node : nodes) {
            if (!view().shape().nodes().contains(node)) return invalid("there is no node ", node);
            (flag == node_flag::down ? failed_ : cordoned_).push_back(node);
        }
        return {};
    }

    /// For a state whose cordons have reasons.
    void set_cordon_reason(std::string reason) { reason_ = std::move(reason); }

    /// Call it once. It is a `conflict` if a job may not take its new nodes.
    [[nodiscard]] result<> apply() {
        if (auto valid = check(); !valid) return valid;
        return atomically(*state_, [&] { return write(); });
    }

private:
    struct entry {
        const role_list* before;
        basic_job<job_id> after;
        std::optional<role_list> kept{};  // Between the two, if other jobs may want what it leaves.
    };

    /// Every job first gives up what it is to lose, and then each in turn takes what it is to gain.
    result<> check() {
        if (!jobs().fault()) return jobs().fault();
        state_view after = view().without();
        after.set(node_flag::down, failed_);
        for (entry& each : entries_) {
            if (auto valid = leave(each, after); !valid) return valid;
        }
        for (entry& each : entries_) {
            if (auto free = arrive(each, after); !free) return free;
        }
        return {};
    }

    result<> leave(entry& each, state_view& after) const {
        const role_list& roles = each.after.roles;
        if (each.before != nullptr) after.take_out(*each.before);
        if (roles.empty()) return {};
        if (auto valid = check_outlines(host_.state, roles); !valid) return valid;
        if (each.before == nullptr) return {};
        if (roles.size() != each.before->size())
            return invalid("job ", quote(each.after.id), " cannot change its roles");
        if (entries_.size() > 1) after.put_in(each.kept.emplace(claims_kept(*each.before, roles)));
        return {};
    }

    result<> arrive(entry& each, state_view& after) const {
        auto& [before, job, kept] = each;
        if (kept) after.take_out(*kept);
        if (kept && *kept == *before) kept.reset();
        access allowed = allowed_;
        allowed.owner = job.terms.owner;
        if (before != nullptr) {
            allowed.stay = remaining_stay(now_, job.terms.start, duration_of(job.roles));
            allowed.own = *before;
        } else {
            allowed.stay =
                expected_stay(job.terms.start ? job.terms.start : now_, duration_of(job.roles));
        }
        if (ignores_holds_) allowed.stay = {0, 0};
        auto free = check_available(after, job.roles, allowed);
        if (free) after.put_in(job.roles);
        return free;
    }

    /// The first call may move the host's jobs, so nothing here reads them.
    result<> write() {
        result<> done;
        const auto then = [&](auto call) {
            if (done) done = outcome_of<State>(call);
        };
        for (const node_id node : failed_) then([&] { return state_->set_down(node, true); });
        for (const entry& each : entries_) {
            const basic_job<job_id>& job = each.after;
            if (job.roles.empty()) then([&] { return state_->release(job.id); });
            if (each.kept) then([&] { return state_->record(job.id, *each.kept, job.terms); });
        }
        for (const entry& each : entries_) {
            const basic_job<job_id>& job = each.after;
            if (!job.roles.empty())
                then([&] { return state_->record(job.id, job.roles, job.terms); });
        }
        for (const node_id node : cordoned_) then([&] { return cordon(node); });
        return done;
    }

    auto cordon(node_id node) {
        if constexpr (requires { state_->set_cordoned(node, true, reason_); }) {
            return state_->set_cordoned(node, true, reason_);
        } else {
            return state_->set_cordoned(node, true);
        }
    }

    State* state_;
    job_context<State> host_;
    access allowed_;
    seconds now_;
    bool ignores_holds_ = false;
    std::vector<entry> entries_;
    std::map<job_number, std::size_t> edited_;
    std::vector<node_id> failed_;
    std::vector<node_id> cordoned_;
    std::string reason_;
};

}  // namespace rackfit::detail
