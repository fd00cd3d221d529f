#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include <rackfit/operate/execute.hpp>

#include "job_flags.hpp"
#include "message.hpp"
#include "planning.hpp"
#include "rack_map.hpp"
#include "run.hpp"
#include "slices.hpp"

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
    defrag_settings settings = read_defrag_settings(message, common);
    message.read("shrink", settings.options.shrink, &field::flag);
    const auto name = message.find("take");
    if (name && common.commit) name->fail("a plan is either taken or committed");
    if (name && find_plan(context.state().plans, name->string()) != nullptr) {
        name->fail(io::excerpt(name->string()), " is in use");
    }
    message.finish();

    auto plan = std::visit(
        [&](const auto& goal) { return plan_defrag(state, goal, settings.cost, settings.options); },
        task.goal);
    if (!plan) return failure(plan.error(), state.topology());
    json reply = describe_plan(*plan, task.arrivals, state.topology());
    if (common.commit) {
        if (auto done = commit(state, *plan, task.arrivals); !done) return failure(done.error());
    } else if (name) {
        const auto taken =
            take(state, context.state().plans, std::move(*plan), name->string(), task.arrivals);
        if (!taken) return failure(taken.error());
    }
    return reply;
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
                 {"--consolidate", "/consolidate", number, "N",
                  "Gain slices of this size, in place of a job"}})),
            .run = run_defrag};
}

}  // namespace cli
