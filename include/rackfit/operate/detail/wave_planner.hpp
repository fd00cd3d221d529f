#pragma once

/// \file
/// From a state to the next wave of a maintenance, under all the jobs' rules.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/plan_for.hpp>
#include <rackfit/operate/detail/wave_order.hpp>
#include <rackfit/operate/maintenance.hpp>

namespace rackfit::detail::waves {

/// The racks of the domains, in ascending order.
[[nodiscard]] inline result<std::vector<domain_id>> racks_of(const tree& shape,
                                                             const maintenance& goal) {
    if (goal.at_once == 0) return invalid("at_once: must be at least 1");
    if (!is_time(goal.patience)) return not_a_time("patience");
    if (goal.reason.empty()) return invalid("reason: must not be empty");
    node_set nodes{shape.nodes()};
    for (const domain_id domain : goal.domains) {
        if (!shape.domains().contains(domain))
            return invalid("domains: there is no domain ", domain);
        if (domain != tree::root && shape.level_of(domain) > shape.rack_level())
            return invalid("domains: each must be a whole ", shape.name(shape.rack_level()),
                           ", or wider");
        nodes.insert(shape.nodes(domain));
    }
    std::vector<domain_id> racks = domains_touched(shape, nodes.to_vector(), shape.rack_level());
    for (const domain_id rack : goal.wave) {
        if (!std::ranges::binary_search(racks, rack))
            return invalid("wave: domain ", rack, " is no rack that waits");
    }
    return racks;
}

class wave_planner {
public:
    using numbered_plan = basic_maintenance_plan<job_number>;

    /// All must outlive it. \pre The jobs have all been read, and `racks` is `racks_of` the goal.
    wave_planner(const state_view& view, job_reader& jobs, const maintenance& goal,
                 const defrag_options& options, std::vector<domain_id> racks)
        : view_{&view},
          jobs_{&jobs},
          goal_{&goal},
          options_{&options},
          racks_{std::move(racks)},
          done_{node_set::full(shape().nodes())},
          counts_{room_counts{shape().largest_domain(shape().rack_level())}} {}

    [[nodiscard]] result<numbered_plan, refusal> run(meter& work) {
        if (auto counted = count(); !counted) return counted.error();
        meter ordering{work, work.left() / 4};
        const std::vector<wave> order = order_waves(counts_, goal_->at_once, ordering);
        std::vector<std::uint32_t> chosen;
        chosen.reserve(goal_->wave.size());
        for (const domain_id rack : goal_->wave)
            chosen.push_back(*number_of(shape().nodes(rack)[0]));
        if (chosen.empty() && order.empty()) return std::move(made_);
        if (chosen.empty()) chosen = order.front().racks;
        auto whole = empty(chosen, work);
        if (whole) {
            made_.moves = std::move(*whole);
            return written(chosen, order);
        }
        if (whole.status() == status::invalid || !goal_->wave.empty()) return whole.error();
        const auto fewer = choose_one_by_one(order, work);
        if (!fewer) return fewer.error();
        return written(*fewer, order);
    }

private:
    /// Racks whose jobs have nowhere to go are put off. Once it has one rack, it tries only a few
    /// in vain.
    [[nodiscard]] result<std::vector<std::uint32_t>> choose_one_by_one(
        const std::vector<wave>& order, meter& work) {
        constexpr int most_refusals = 8;
        std::vector<std::uint32_t> chosen;
        std::string first_cause;
        bool is_proved = true;
        int refusals = 0;
        for (const std::uint32_t rack :
             order | std::views::transform(&wave::racks) | std::views::join) {
            if (chosen.size() == goal_->at_once || refusals == most_refusals) break;
            if (is_proved = is_proved && !work.spent(); work.spent() && !first_cause.empty()) break;
            chosen.push_back(rack);
            auto part = empty(chosen, work);
            if (part) {
                made_.moves = std::move(*part);
                continue;
            }
            chosen.pop_back();
            refusals += chosen.empty() ? 0 : 1;
            is_proved = is_proved && part.status() != status::unknown;
            if (first_cause.empty()) first_cause = part.error().message();
        }
        if (!chosen.empty()) return chosen;
        return error{is_proved ? status::blocked : status::unknown,
                     text("no rack that waits could be emptied; for the first, ", first_cause)};
    }

    [[nodiscard]] const tree& shape() const noexcept { return view_->shape(); }

    [[nodiscard]] std::optional<std::uint32_t> number_of(node_id node) const {
        const auto found =
            std::ranges::lower_bound(racks_, shape().domain_of(node, shape().rack_level()));
        if (found == racks_.end() || !shape().nodes(*found).contains(node)) return std::nullopt;
        return static_cast<std::uint32_t>(found - racks_.begin());
    }

    [[nodiscard]] seconds end_of(job_number job) const {
        const std::int64_t end =
            expected_stay(jobs_->terms(job).start, duration_of(jobs_->roles(job))).until;
        return end < max_seconds && end > options_->now.value_or(0) ? seconds{end} : std::nullopt;
    }

    [[nodiscard]] bool is_awaited(job_number job) const {
        return options_->now && end_of(job) && *end_of(job) - *options_->now <= goal_->patience;
    }

    /// A node that has tenants counts for the first of them.
    [[nodiscard]] counts::job slices_of(job_number job, node_set& seen) const {
        counts::job found;
        for (const placement& role : jobs_->roles(job)) {
            std::map<std::uint32_t, std::uint32_t> by_rack;
            for_each_node(role, [&](node_id node) {
                if (const auto rack = number_of(node))
                    by_rack[*rack] += seen.contains(node) ? 0U : 1U;
                seen.insert(node);
            });
            const std::uint32_t unit = role.request.slice + role.request.spares;
            for (auto [rack, nodes] : by_rack) {
                found.nodes += nodes;
                do {
                    found.slices.push_back({rack, std::min(nodes, unit)});
                } while ((nodes -= found.slices.back().nodes) > 0);
            }
        }
        std::ranges::sort(found.slices, std::greater{}, &counts::slice::nodes);
        return found;
    }

    void note_resident(job_number job, const counts::job& found) {
        std::set<std::uint32_t> racks;
        for (const counts::slice each : found.slices) racks.insert(each.rack);
        for (const std::uint32_t rack : racks) {
            (is_awaited(job) ? made_.awaited : made_.blockers)
                .push_back({racks_[rack], job, end_of(job)});
            if (!is_awaited(job)) counts_.racks[rack].is_blocked = true;
        }
    }

    [[nodiscard]] result<> count() {
        const node_set free = view_->free(shape().nodes());
        for (const domain_id rack : racks_) {
            done_.erase(shape().nodes(rack));
            counts_.racks.push_back({free.count(shape().nodes(rack))});
        }
        for (const domain_id rack : shape().domains(shape().rack_level())) {
            if (!std::ranges::binary_search(racks_, rack))
                counts_.done.add(free.count(shape().nodes(rack)));
        }
        node_set seen{shape().nodes()};
        std::multimap<std::pair<std::uint32_t, std::uint32_t>, std::pair<job_number, counts::job>,
                      std::greater<>>
            by_size;
        for (job_number job = 0; job < jobs_->size(); ++job) {
            counts::job found = slices_of(job, seen);
            if (found.slices.empty()) continue;
            if (is_awaited(job) || !jobs_->terms(job).movable) {
                note_resident(job, found);
                continue;
            }
            const auto cost = view_->policy().cost(job, disruption::move);
            if (!cost)
                return invalid("cost: that of ", jobs_->name(job), " must be 0 to ", max_cost);
            found.cost = *cost;
            by_size.emplace(std::pair{found.slices.front().nodes, found.nodes},
                            std::pair{job, found});
        }
        for (auto& [size, entry] : by_size) {
            for (const counts::slice each : entry.second.slices) {
                auto& jobs = counts_.racks[each.rack].jobs;
                if (std::ranges::count(jobs, size32(movable_)) == 0)
                    jobs.push_back(size32(movable_));
            }
            movable_.push_back(entry.first);
            counts_.jobs.push_back(std::move(entry.second));
        }
        return {};
    }

    /// The movers that can all go to racks that are done, taking the largest first.
    [[nodiscard]] std::vector<job_number> going_whole(const state_view& closed,
                                                      const std::vector<job_number>& movers,
                                                      meter& work) const {
        state_view vacated = closed.without();
        for (const job_number job : movers) vacated.take_out(jobs_->roles(job));
        placement_problem together{vacated};
        std::vector<job_number> whole;
        for (const job_number job : movers) {
            access allowed = access_for(*jobs_, job, options_->now);
            allowed.region = &done_;
            const std::size_t before = together.roles.size();
            for (const placement& role : jobs_->roles(job)) {
                count_rules& rule = together.add(role.request, allowed, job).rule;
                rule.need = role.request.nodes / rule.slice * rule.unit;
            }
            meter share{work, work.left() / (4 * movers.size())};
            if (solve(together, share) == fit::yes) {
                whole.push_back(job);
            } else {
                together.roles.resize(before);
            }
        }
        return whole;
    }

    /// Each job that can goes whole to racks that are done, and the others leave that room alone.
    /// If there is no such plan, it gives up the second wish, and then the first.
    [[nodiscard]] result<defrag::numbered_plan, refusal> empty(
        const std::vector<std::uint32_t>& racks, meter& work) const {
        node_set nodes{shape().nodes()};
        std::set<std::uint32_t> numbers;
        for (const std::uint32_t rack : racks) {
            nodes.insert(shape().nodes(racks_[rack]));
            numbers.insert(counts_.racks[rack].jobs.begin(), counts_.racks[rack].jobs.end());
        }
        state_view closed = view_->without();
        closed.set(node_flag::cordoned, nodes.to_vector());
        node_set drained = nodes;
        for (const auto& each : made_.awaited) drained.erase(all_nodes(jobs_->roles(each.job)));
        std::vector<job_number> movers;
        node_set aside = node_set::full(shape().nodes());
        aside -= done_;
        for (const std::uint32_t number : numbers) {
            const std::vector<node_id> own =
                all_nodes(jobs_->roles(movers.emplace_back(movable_[number])));
            drained.insert(own);
            aside.insert(own);
        }
        drained &= nodes;

        defrag::objective target{.drained = drained.to_vector(),
                                 .reason = text(wave_prefix, goal_->reason)};
        for (const job_number job : movers) target.regions[job] = &aside;
        for (const job_number job : going_whole(closed, movers, work)) target.regions[job] = &done_;
        std::optional<defrag::numbered_plan> best;
        for (const node_set* wish : {&std::as_const(aside), &done_}) {
            meter share{work, work.left() / 8};
            target.wants_reason = false;
            auto made = defrag::plan_for(closed, *jobs_, target, *options_, share);
            if (made && moves_only(*made, movers)) return made;
            if (made && (!best || made->cost < best->cost)) best = std::move(*made);
            std::erase_if(target.regions, [&](const auto& each) { return each.second == wish; });
        }
        if (best) return std::move(*best);
        meter share{work, work.left() / 2};
        target.wants_reason = true;
        return defrag::plan_for(closed, *jobs_, target, *options_, share);
    }

    [[nodiscard]] static bool moves_only(const defrag::numbered_plan& made,
                                         const std::vector<job_number>& movers) {
        return std::ranges::all_of(
            made.steps, [&](const auto& step) { return std::ranges::count(movers, step.job) > 0; });
    }

    [[nodiscard]] numbered_plan written(const std::vector<std::uint32_t>& chosen,
                                        const std::vector<wave>& order) {
        for (const std::uint32_t rack : chosen) made_.racks.push_back(racks_[rack]);
        std::ranges::sort(made_.racks);
        const auto is_chosen = [&](domain_id rack) {
            return std::ranges::binary_search(made_.racks, rack);
        };
        std::erase_if(made_.awaited, [&](const auto& each) { return !is_chosen(each.rack); });
        for (const wave& each : order) {
            // The first wave that was foreseen may have proved too large.
            const bool is_split = &each == order.data() && goal_->wave.empty();
            const std::size_t most = is_split ? chosen.size() : each.racks.size();
            for (std::size_t listed = 0; const std::uint32_t rack : each.racks) {
                if (is_chosen(racks_[rack])) continue;
                if (listed++ % most == 0) made_.later.emplace_back();
                std::vector<domain_id>& racks = made_.later.back().racks;
                racks.insert(std::ranges::upper_bound(racks, racks_[rack]), racks_[rack]);
                made_.later.back().cost += each.cost / std::ssize(each.racks) +
                                           (listed == 1 ? each.cost % std::ssize(each.racks) : 0);
            }
        }
        return std::move(made_);
    }

    const state_view* view_;
    job_reader* jobs_;
    const maintenance* goal_;
    const defrag_options* options_;
    std::vector<domain_id> racks_;
    node_set done_;
    counts counts_;
    std::vector<job_number> movable_;  ///< By their number in `counts_`.
    numbered_plan made_;
};

}  // namespace rackfit::detail::waves
