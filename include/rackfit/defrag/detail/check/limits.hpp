#pragma once

/// \file
/// The checker's count of what a plan disturbs. It shares no code with the planner.

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/defrag/options.hpp>
#include <rackfit/defrag/plan.hpp>
#include <rackfit/rules/detail/host/job_adaptor.hpp>

namespace rackfit::detail::checker {

template <key JobId>
[[nodiscard]] result<> check_permitted(const basic_step<JobId>& step, const job_terms& terms,
                                       const defrag_options& options) {
    const auto job = [&] { return text("job ", quote(step.job)); };
    const bool takes_nodes_away = step.kind == step_kind::evict || step.kind == step_kind::shrink;
    if (!takes_nodes_away && options.evict_only) return invalid(job(), " may not be moved");
    if (takes_nodes_away && !(options.evict_below && terms.priority < *options.evict_below))
        return invalid(job(), " may not be evicted");
    if (step.kind == step_kind::shrink && !options.shrink)
        return invalid(job(), " may not be shrunk");
    if (terms.last_move &&
        excess(options.now.value_or(0), terms.last_move->time) < options.limits.cooldown) {
        return invalid(job(), " was moved lately");
    }
    return {};
}

/// The limits on moves, cost and owners. One that earlier moves have overdrawn allows no more.
template <job_occupancy State>
[[nodiscard]] result<> check_totals(job_adaptor<State>& jobs,
                                    const basic_defrag_plan<typename State::job_id>& plan,
                                    const defrag_options& options) {
    const disruption_limits& limits = options.limits;
    std::uint32_t moves = 0;
    std::int64_t cost = 0;
    std::map<std::string, std::uint32_t> by_owner;
    if (auto read = jobs.read_all(); !read) return read;
    const auto count = [&](const past_move& past) {
        if (!limits.window || options.now.value_or(0) - past.time >= *limits.window) return;
        ++moves;
        ++by_owner[past.owner];
        cost += past.cost;
    };
    for (const past_move& each : limits.earlier) count(each);
    for (job_number job = 0; job < jobs.size(); ++job) {
        if (const auto& last = jobs.terms(job).last_move)
            count({last->time, last->cost, jobs.terms(job).owner});
    }
    for (const auto& step : plan.steps) {
        if (step.kind == step_kind::resume) continue;
        const job_terms& terms = jobs.terms(*jobs.find(step.job));
        if (auto valid = check_permitted(step, terms, options); !valid) return valid;
        cost += step.cost;
        if (limits.moves && ++moves > *limits.moves) return invalid("limits.moves: it is passed");
        if (limits.cost && step.cost > 0 && cost > *limits.cost)
            return invalid("limits.cost: it is passed");
        if (limits.per_owner && !terms.owner.empty() &&
            ++by_owner[terms.owner] > *limits.per_owner) {
            return invalid("limits.per_owner: it is passed for ", quote(terms.owner));
        }
    }
    return {};
}

/// In each wave, an owner's jobs that are disturbed: those that have a step, or are stopped.
template <job_occupancy State>
[[nodiscard]] result<> check_at_once(job_adaptor<State>& jobs,
                                     const basic_defrag_plan<typename State::job_id>& plan,
                                     std::uint32_t limit) {
    std::map<std::string, std::uint32_t> disturbed;
    std::vector<std::string> back_after_wave;
    std::uint32_t wave = 0;
    for (const auto& step : plan.steps) {
        if (std::exchange(wave, step.wave) != step.wave) {
            for (const std::string& owner : back_after_wave)
                disturbed[owner] = excess(disturbed[owner], 1U);
            back_after_wave.clear();
        }
        const std::string& owner = jobs.terms(*jobs.find(step.job)).owner;
        if (owner.empty()) continue;
        if (step.kind != step_kind::resume && ++disturbed[owner] > limit) {
            return invalid("limits.per_owner_at_once: it is passed for ", quote(owner));
        }
        if (step.kind != step_kind::stop) back_after_wave.push_back(owner);
    }
    return {};
}

}  // namespace rackfit::detail::checker
