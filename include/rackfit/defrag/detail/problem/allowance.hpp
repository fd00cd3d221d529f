#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/defrag/execution.hpp>
#include <rackfit/defrag/options.hpp>
#include <rackfit/rules/detail/host/job_reader.hpp>

namespace rackfit::detail::defrag {

/// What is left of the limits after the disruptions that count against them.
class allowance {
public:
    allowance(const job_reader& jobs, const defrag_options& options,
              const basic_history<job_number>& past)
        : limits_{options.limits},
          cost_{limits_.cost.value_or(std::numeric_limits<std::int64_t>::max())} {
        if (limits_.moves) quotas_.push_back(*limits_.moves);
        std::unordered_set<job_number> counted;
        for (const auto& each : past.paid) {
            debit(each.owner, each.cost);
            counted.insert(each.job);
        }
        if (!limits_.window) return;
        for (const past_move& each : limits_.earlier) {
            if (options.now.value_or(0) - each.time < *limits_.window) debit(each.owner, each.cost);
        }
        for (job_number job = 0; job < jobs.size(); ++job) {
            const auto& last = jobs.terms(job).last_move;
            if (last && options.now.value_or(0) - last->time < *limits_.window &&
                !counted.contains(job)) {
                debit(jobs.terms(job).owner, last->cost);
            }
        }
    }

    [[nodiscard]] std::int64_t cost() const noexcept { return cost_; }
    [[nodiscard]] const std::vector<std::uint32_t>& quotas() const noexcept { return quotas_; }

    /// The quotas that disturbing a job of this owner counts against.
    [[nodiscard]] small_vector<std::uint32_t, 2> quotas_of(const std::string& owner) {
        small_vector<std::uint32_t, 2> numbers;
        if (limits_.moves) numbers.push_back(0);
        if (limits_.per_owner && !owner.empty()) {
            const auto [entry, is_new] = owners_.try_emplace(owner, size32(quotas_));
            if (is_new) quotas_.push_back(*limits_.per_owner);
            numbers.push_back(entry->second);
        }
        return numbers;
    }

private:
    void debit(const std::string& owner, std::int64_t cost) {
        cost_ = excess(cost_, cost);
        for (const std::uint32_t quota : quotas_of(owner))
            quotas_[quota] = excess(quotas_[quota], 1U);
    }

    disruption_limits limits_;
    std::int64_t cost_;
    std::vector<std::uint32_t> quotas_;
    std::map<std::string, std::uint32_t, std::less<>> owners_;
};

}  // namespace rackfit::detail::defrag
