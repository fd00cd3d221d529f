#pragma once

/// \file
/// A plan that is being carried out, in JSON.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/check/step.hpp>
#include <rackfit/defrag/detail/steps/arrivals.hpp>
#include <rackfit/defrag/execution.hpp>
#include <rackfit/io/json/job.hpp>
#include <rackfit/io/json/step.hpp>

namespace rackfit::io {
namespace detail {

[[nodiscard]] inline role_list read_role_object(const field& value, const topology& named) {
    record members{value};
    role_list roles = read_roles(members, named);
    members.finish();
    for (const placement& role : roles)
        value.require(rackfit::detail::check_outline(named.tree(), role));
    return roles;
}

[[nodiscard]] inline placement read_target(const field& value, const topology& named) {
    record members{value};
    placement target = read_role(members, named);
    members.finish();
    value.require(check(named.tree(), target));
    return target;
}

template <saved_id JobId>
[[nodiscard]] basic_step<JobId> read_step(const field& value, std::size_t number,
                                          const topology& named) {
    record members{value};
    basic_step<JobId> step{.kind = read_step_kind(members["kind"]),
                           .job = read_id<JobId>(members["id"]),
                           .from = read_role_object(members["from"], named)};
    members.read("to", step.to, read_role_object, std::cref(named));
    members.read("cost", step.cost, read_cost);
    members.read("wave", step.wave, &field::count, 0U);
    if (const auto after = members.find("after")) {
        after->for_each([&](const field& each) {
            if (step.after.emplace_back(each.count()) >= number)
                each.fail("must be an earlier step");
        });
    }
    members.finish();
    value.require(rackfit::detail::checker::check_change(named.tree(), step));
    return step;
}

template <saved_id JobId>
[[nodiscard]] basic_defrag_plan<JobId> read_plan(record& members, const topology& named) {
    basic_defrag_plan<JobId> plan;
    members["steps"].for_each([&](const field& each) {
        plan.steps.push_back(read_step<JobId>(each, plan.steps.size(), named));
        plan.cost += plan.steps.back().cost;
    });
    if (const auto list = members.find("placements")) {
        list->for_each(
            [&](const field& each) { plan.placements.push_back(read_target(each, named)); });
    }
    members.read("gang", plan.is_gang, &field::flag);
    members.read("drained", plan.drained, read_nodes, std::cref(named));
    members.read("opened", plan.opened, read_target, std::cref(named));
    members.read("gained", plan.gained, &field::count, 0U);
    members.read("optimal", plan.optimal, &field::flag);
    members.read("time", plan.time, &field::seconds);
    members.read("reason", plan.reason, &field::string);
    if (const auto bound = members.find("lower_bound")) {
        // A sum of costs may be too large for `whole`, which reads through a double.
        const auto given = bound->value().is_number_unsigned()
                               ? bound->value().get<std::uint64_t>()
                               : static_cast<std::uint64_t>(bound->whole(0, max_cost));
        if (given > static_cast<std::uint64_t>(plan.cost))
            bound->fail("must be no more than the cost of the steps");
        plan.lower_bound = static_cast<std::int64_t>(given);
    }
    return plan;
}

template <saved_id JobId>
void write_plan(json& object, const basic_defrag_plan<JobId>& plan, const topology& named) {
    json& steps = object["steps"] = json::array();
    for (const auto& step : plan.steps) steps.push_back(write_step(step, named));
    for (const placement& target : plan.placements) {
        object["placements"].push_back(write_role_object({target}, named));
    }
    if (!plan.drained.empty()) object["drained"] = write_nodes(plan.drained, named);
    if (!plan.opened.nodes.empty()) object["opened"] = write_role_object({plan.opened}, named);
    put(object, "gang", plan.is_gang);
    put(object, "gained", plan.gained);
    put(object, "optimal", plan.optimal, true);
    put(object, "time", plan.time);
    put(object, "reason", plan.reason);
    put(object, "lower_bound", static_cast<std::uint64_t>(plan.lower_bound));
}

template <saved_id JobId>
[[nodiscard]] basic_history<JobId> read_history(record& members, const topology& named) {
    const auto read_ids = [](const field& list) {
        std::vector<JobId> ids;
        list.for_each([&](const field& each) { ids.push_back(read_id<JobId>(each)); });
        return ids;
    };
    basic_history<JobId> past;
    members.read("stopped", past.stopped, read_ids);
    members.read("exempt", past.exempt, read_ids);
    members.read("avoided", past.avoided, read_nodes, std::cref(named));
    if (const auto list = members.find("paid")) {
        list->for_each([&](const field& each) {
            record payment{each};
            past.paid.push_back({read_id<JobId>(payment["id"]), {}, read_cost(payment["cost"])});
            payment.read("owner", past.paid.back().owner, &field::string);
            payment.finish();
        });
    }
    return past;
}

template <saved_id JobId>
void write_history(json& object, const basic_history<JobId>& past, const topology& named) {
    for (const JobId& id : past.stopped) object["stopped"].push_back(text(id));
    for (const JobId& id : past.exempt) object["exempt"].push_back(text(id));
    if (!past.avoided.empty()) object["avoided"] = write_nodes(past.avoided, named);
    for (const auto& each : past.paid) {
        put(object["paid"].emplace_back(json{{"id", text(each.job)}, {"cost", each.cost}}), "owner",
            each.owner);
    }
}

template <saved_id JobId>
[[nodiscard]] std::vector<basic_arrival<JobId>> read_arrivals(
    const field& list, const basic_defrag_plan<JobId>& plan) {
    std::vector<basic_arrival<JobId>> arrivals;
    list.for_each([&](const field& each) {
        record members{each};
        arrivals.push_back({read_id<JobId>(members["id"]), read_terms(members)});
        members.finish();
    });
    list.require(rackfit::detail::defrag::check_arrivals(plan, arrivals));
    return arrivals;
}

}  // namespace detail

/// A plan with its progress, as the state file lists it.
template <saved_id JobId>
[[nodiscard]] basic_execution<JobId> read_execution(const field& value, const topology& named) {
    record members{value};
    basic_execution<JobId> run{members["name"].string(), detail::read_plan<JobId>(members, named),
                               detail::read_history<JobId>(members, named)};
    members.read("derailed", run.derailed, &field::flag);
    if (const auto arrivals = members.find("arrivals"))
        run.arrivals = detail::read_arrivals(*arrivals, run.rest);
    members.finish();
    return run;
}

/// The inverse of `read_execution`.
template <saved_id JobId>
[[nodiscard]] json write_execution(const basic_execution<JobId>& run, const topology& named) {
    json object{{"name", run.name}};
    detail::write_plan(object, run.rest, named);
    detail::write_history(object, run.history, named);
    put(object, "derailed", run.derailed);
    for (const auto& each : run.arrivals) {
        write_terms(object["arrivals"].emplace_back(json{{"id", detail::text(each.id)}}),
                    each.terms);
    }
    return object;
}

}  // namespace rackfit::io
