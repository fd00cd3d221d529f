#include <algorithm>
#include <array>
#include <concepts>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include <rackfit/operate/execute.hpp>
#include <rackfit/operate/wait_or_move.hpp>

#include "job_flags.hpp"
#include "message.hpp"
#include "planning.hpp"
#include "rack_map.hpp"
#include "run.hpp"
#include "slices.hpp"
#include "text.hpp"

namespace cli {
namespace {

struct defrag_task {
    std::variant<rackfit::room_for, rackfit::gang, rackfit::drain, rackfit::consolidate> goal;
    arrival_list arrivals;
};

rackfit::drain read_drain(const field& value, const rackfit::topology& named) {
    record members{value};
    rackfit::drain goal;
    members.read("nodes", goal.nodes, io::read_nodes, std::cref(named));
    if (const auto list = members.find("domains")) {
        list->for_each(
            [&](const field& each) { goal.domains.push_back(read_domain(each, named)); });
    }
    members.read("reason", goal.reason, &field::string);
    members.finish();
    return goal;
}

defrag_task read_task(record& message, const cluster& state, const planning& common) {
    const auto job = message.find("job");
    const auto jobs = message.find("jobs");
    const auto drain = message.find("drain");
    const auto slice = message.find("consolidate");
    if (std::ranges::count(
            std::array{job.has_value(), jobs.has_value(), drain.has_value(), slice.has_value()},
            true) != 1) {
        io::reject("give one goal: a job, several jobs, what to drain, or a slice to consolidate");
    }
    if (drain) return {read_drain(*drain, state.topology()), {}};
    if (slice) return {rackfit::consolidate{slice->count(1)}, {}};
    defrag_task task;
    std::set<std::string> ids;
    const auto add = [&](const field& each) {
        pending_job waiting = read_pending_job(each, state, common.now);
        if (!ids.insert(waiting.id).second) each.fail(io::excerpt(waiting.id), " is listed twice");
        std::get<rackfit::room_for>(task.goal).requests.push_back(std::move(waiting.request));
        task.arrivals.push_back({std::move(waiting.id), std::move(waiting.terms)});
    };
    if (jobs) {
        jobs->for_each(add);
        return task;
    }
    record members{*job};
    const pending_job one = read_job_or_gang(members, state, common.now);
    if (one.gang) return {*one.gang, {{one.id, one.terms}}};
    return {rackfit::room_for{{one.request}}, {{one.id, one.terms}}};
}

std::optional<rackfit::waiting_terms> read_waiting(record& message, const defrag_task& task) {
    rackfit::waiting_terms terms;
    message.read("restart", terms.restart, &field::seconds);
    message.read("estimate_error", terms.estimate_error, &field::count, 0U);
    const auto may_wait = message.find("may_wait");
    if (!may_wait || !may_wait->flag()) return std::nullopt;
    if (task.arrivals.empty()) may_wait->fail("only a job can wait");
    return terms;
}

using named_advice = rackfit::basic_advice<std::string>;

template <rackfit::defrag_goal Goal>
rackfit::result<named_advice, rackfit::refusal> advise(
    const cluster& state, const Goal& goal, const defrag_settings& settings,
    const std::optional<rackfit::waiting_terms>& waiting) {
    if constexpr (std::same_as<Goal, rackfit::room_for> || std::same_as<Goal, rackfit::gang>) {
        if (waiting) return wait_or_move(state, goal, settings.cost, settings.options, *waiting);
    }
    auto plan = plan_defrag(state, goal, settings.cost, settings.options);
    if (!plan) return plan.error();
    return named_advice{std::move(*plan)};
}

json describe_wait(const named_advice& advised, std::int64_t now) {
    const auto hours = [](std::int64_t seconds) { return static_cast<double>(seconds) / 3600; };
    return {{"status", "wait"},
            {"message", fmt::format("ask again in {}, or when a job ends: moving now would lose "
                                    "{:.1f} node-hours, and waiting about {:.1f}",
                                    duration_text(static_cast<double>(*advised.wait_until - now)),
                                    hours(advised.plan_loss), hours(advised.expected_loss))},
            {"until", *advised.wait_until},
            {"plan_loss", advised.plan_loss},
            {"expected_loss", advised.expected_loss}};
}

void print_change(const cluster& before, const cluster& after) {
    const rackfit::tree& shape = before.tree();
    const auto runner = [](const cluster& state, rackfit::node_id node) {
        const auto* job = state.job_on(node);
        return std::tuple{style_of(state, node).name, job != nullptr ? job->id : "",
                          state.room(node)};
    };
    std::vector<rackfit::domain_id> changed;
    for (const rackfit::domain_id rack : shape.domains(shape.rack_level())) {
        const auto differs = [&](rackfit::node_id n) {
            return runner(before, n) != runner(after, n);
        };
        if (std::ranges::any_of(shape.nodes(rack), differs)) changed.push_back(rack);
    }
    if (changed.empty()) return;
    fmt::print("\nThe racks that change, before:\n");
    print_map(before, changed);
    fmt::print("\nAfter:\n");
    print_map(after, changed);
}

int run_defrag(const invocation& call) {
    json message = message_for(call);
    session context = open_session(call);
    const cluster& state = context.state().cluster;
    const cluster before = state;
    if (message.contains("job")) complete_job(message, context.state());
    message["commit"] = true;
    return ask_and_report(call, context, message, [&](const json& reply) {
        if (reply.contains("commands")) {
            fmt::print("{}", reply["commands"].get<std::string>());
            return;
        }
        print_steps(reply, state.topology());
        if (message.contains("job")) print_placement(state, message["job"]["id"]);
        if (message.contains("drain"))
            fmt::print("Drained and cordoned: {}\n", name_list(reply["drained"]));
        if (message.contains("consolidate"))
            fmt::print("Slices gained: {}\n", reply["gained"].get<int>());
        print_change(before, state);
        note_if_unsaved(call);
    });
}

}  // namespace

json defrag_operation(session& context, record& message) {
    cluster& state = context.state().cluster;
    const planning common = read_planning(message);
    const defrag_task task = read_task(message, state, common);
    const defrag_settings settings = read_settings_for_room(message, common, context.state());
    const plan_use use{context, message, common};
    const auto waiting = read_waiting(message, task);
    message.finish();

    auto advised = std::visit(
        [&](const auto& goal) { return advise(state, goal, settings, waiting); }, task.goal);
    if (!advised) return failure(advised.error(), state.topology());
    if (advised->wait_until) return describe_wait(*advised, *common.now);
    json reply = describe_plan(advised->plan, task.arrivals, state.topology());
    use.describe(reply, advised->plan, task.arrivals);
    use.write_commands(reply, advised->plan, task.arrivals);
    const auto entered = use.enter(std::move(advised->plan), task.arrivals);
    return entered ? reply : failure(entered.error());
}

command defrag_command() {
    using enum value_kind;
    return {.name = "defrag",
            .summary = "Move the cheapest jobs to make room, to empty racks, or to gain slices",
            .examples =
                "  rackfit defrag state.json --id train --nodes 64 --slice 16 --commit\n"
                "  rackfit defrag state.json --drain r7 --per-owner-at-once 1\n"
                "  rackfit defrag state.json --consolidate 16 --max-moves 10",
            .cluster = cluster_use::changes,
            .flags = job_flags(with_defrag_flags(
                {{"--drain", "/drain/domains", texts, "DOMAIN",
                  "Empty this rack or block, in place of a job"},
                 {"--shrink", "/shrink", none, "",
                  "An elastic job may give up slices instead of being evicted"},
                 {"--drain-nodes", "/drain/nodes", text, "HOSTLIST", "Empty these nodes"},
                 {"--reason", "/drain/reason", text, "TEXT", "That of the drain's cordon"},
                 {"--may-wait", "/may_wait", none, "",
                  "Advise waiting where that loses less; it needs --now"},
                 {"--restart-time", "/restart", seconds, "SECONDS",
                  "What a moved job loses, unless it says (default 600)"},
                 {"--estimate-error", "/estimate_error", number, "PERCENT",
                  "How far durations are typically off (default 30)"},
                 as_commands,
                 {"--consolidate", "/consolidate", number, "N",
                  "Gain slices of this size, in place of a job"}})),
            .run = run_defrag};
}

}  // namespace cli
