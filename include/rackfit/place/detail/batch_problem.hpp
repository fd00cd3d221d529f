#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include <rackfit/place/detail/batch_search.hpp>
#include <rackfit/place/detail/place_gang.hpp>
#include <rackfit/place/waiting_job.hpp>

namespace rackfit::detail {

[[nodiscard]] inline result<std::vector<request>> requests_of(const state_reader& state,
                                                              const waiting_job& job) {
    if (job.value && (*job.value < 1 || *job.value > max_cost))
        return invalid("value: must be 1 to ", max_cost);
    if (const auto* roles = std::get_if<gang>(&job.wanted)) return requests_of(state, *roles);
    const request& wanted = *std::get_if<request>(&job.wanted);
    if (auto valid = resolve(state, wanted); !valid) return valid.error();

    return std::vector{wanted};
}

/// The waiting jobs, each at its least size.
class batch_problem {
public:
    /// The view must outlive it.
    explicit batch_problem(const state_view& view) : joint_{view} {}

    [[nodiscard]] result<> read(const std::vector<waiting_job>& waiting,
                                const place_options& options) {
        const auto allowed = access_for(view().state(), options.hold, options.now, std::nullopt);
        if (!allowed) return allowed.error();
        for (std::size_t roles = 0; const waiting_job& job : waiting) {
            auto wanted = requests_of(view().state(), job);
            if (!wanted) return invalid("jobs[", jobs_.size(), "].", wanted.error().message());
            roles += std::max<std::size_t>(wanted->size(), 1);
            if (roles > max_batch_roles)
                return invalid("jobs: a batch has at most ", max_batch_roles, " roles");
            access_.emplace_back(*allowed).stay = expected_stay(options.now, duration_of(*wanted));
            add(std::move(*wanted), job.value);
        }
        return {};
    }

    [[nodiscard]] batch solve(const budget& allowed) {
        meter work{allowed};
        batch_search search{joint_, jobs_};
        std::vector<std::uint32_t> as_given(jobs_.size());
        std::iota(as_given.begin(), as_given.end(), 0U);
        batch best = one_by_one(as_given, [&] { return work.apart(allowed.work); });
        if (std::ranges::any_of(best.jobs, &role_list::empty) && search.order() != as_given) {
            meter half{work, work.left() / 2};
            batch densest = one_by_one(search.order(), [&] { return meter{half, half.left()}; });
            if (densest.value > best.value) best = std::move(densest);
        }
        search.must_beat(best.value);
        search.run(work);
        if (search.value() > best.value) best = written(search, work);
        best.upper_bound = search.upper_bound();
        best.optimal = best.value == best.upper_bound;
        return best;
    }

private:
    [[nodiscard]] const state_view& view() const noexcept { return joint_.view(); }

    void add(std::vector<request> wanted, std::optional<std::int64_t> value) {
        constexpr std::size_t most_kinds = 256;
        const std::uint32_t number = size32(jobs_);
        const auto like = std::ranges::find_if(
            kinds_, [&](std::uint32_t other) { return requests_[other] == wanted; });
        batch_job& made =
            jobs_.emplace_back(batch_job{.kind = like != kinds_.end() ? *like : number});
        if (like == kinds_.end() && kinds_.size() < most_kinds) kinds_.push_back(number);
        for (const request& role : requests_.emplace_back(std::move(wanted)))
            made.nodes += joint_.add(role, access_.back(), number).rule.need;
        made.value = value.value_or(made.nodes);
        made.roles = std::exchange(joint_.roles, {});
    }

    /// Each job goes where `place` would put it. `meter_for_one` gives the work for a job.
    template <std::invocable MeterForOne>
    [[nodiscard]] batch one_by_one(const std::vector<std::uint32_t>& order,
                                   MeterForOne meter_for_one) const {
        batch made{std::vector<role_list>(jobs_.size())};
        state_view after = view().without();
        std::vector<bool> is_refused(jobs_.size());
        for (const std::uint32_t number : order) {
            meter work = meter_for_one();
            if (is_refused[jobs_[number].kind] || !work.spend(view().shape().leaves().size()))
                continue;
            auto roles = place_least(after, requests_[number], access_[number], work);
            is_refused[jobs_[number].kind] = !roles;
            if (!roles) continue;
            after.put_in(made.jobs[number] = std::move(*roles));
            made.value += jobs_[number].value;
        }
        return made;
    }

    [[nodiscard]] batch written(const batch_search& search, meter& work) {
        batch made{std::vector<role_list>(jobs_.size()), search.value()};
        joint_.roles.clear();
        for (const std::uint32_t number : search.chosen())
            std::ranges::copy(jobs_[number].roles, std::back_inserter(joint_.roles));
        std::vector<assignment> found = search.nodes();
        apply_policy(joint_, found, work);
        for (std::size_t at = 0; at < found.size(); ++at) {
            const resolved_role& role = joint_.roles[at];
            role_list& placed = made.jobs[role.job];
            placed.push_back(extended(view().shape(), {requests_[role.job][placed.size()]},
                                      role.rule, found[at]));
        }
        return made;
    }

    placement_problem joint_;
    std::vector<std::vector<request>> requests_;
    std::vector<access> access_;
    std::vector<batch_job> jobs_;
    std::vector<std::uint32_t> kinds_;  ///< The first job of each, as far as they are told apart.
};

template <class>
result<batch> place_batch(const state_view& view, const std::vector<waiting_job>& waiting,
                          const place_options& options) {
    if (!options.order.empty()) return invalid("order: a batch takes none");
    batch_problem problem{view};
    if (auto read = problem.read(waiting, options); !read) return read.error();
    return problem.solve(options.budget);
}

}  // namespace rackfit::detail
