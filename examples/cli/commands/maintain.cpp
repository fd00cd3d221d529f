#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <rackfit/operate/maintain.hpp>

#include "message.hpp"
#include "planning.hpp"
#include "run.hpp"
#include "slices.hpp"
#include "terminal.hpp"
#include "text.hpp"

namespace cli {
namespace {

using named_maintenance = rackfit::basic_maintenance_plan<std::string>;

json write_racks(const std::vector<rackfit::domain_id>& racks, const rackfit::topology& named) {
    json paths = json::array();
    for (const rackfit::domain_id rack : racks) paths.push_back(named.path(rack));
    return paths;
}

json write_residents(const std::vector<rackfit::basic_resident<std::string>>& all,
                     const rackfit::topology& named) {
    json list = json::array();
    for (const auto& [rack, job, until] : all)
        io::put(list.emplace_back(json{{"domain", named.path(rack)}, {"id", job}}), "until", until);
    return list;
}

json describe_maintenance(const named_maintenance& made, const rackfit::topology& named) {
    json reply = success();
    if (made.racks.empty() && !made.blockers.empty()) {
        const auto& [rack, job, until] = made.blockers.front();
        reply = failure({rackfit::status::blocked,
                         fmt::format("every rack that waits has a pinned job, such as {} on {}",
                                     io::excerpt(job), named.path_name(rack))});
    }
    reply["domains"] = write_racks(made.racks, named);
    write_steps(reply, made.moves.steps, named);
    reply["cost"] = made.moves.cost;
    reply["awaited"] = write_residents(made.awaited, named);
    reply["later"] = json::array();
    for (const auto& each : made.later)
        reply["later"].push_back(
            {{"domains", write_racks(each.racks, named)}, {"cost", each.cost}});
    reply["blockers"] = write_residents(made.blockers, named);
    return reply;
}

/// The goal, and whether the message says which racks wait.
std::pair<rackfit::maintenance, bool> read_maintenance(record& message,
                                                       const rackfit::topology& named) {
    rackfit::maintenance goal;
    message.read("at_once", goal.at_once, &field::count, 1U);
    message.read("patience", goal.patience, &field::seconds);
    message.read("reason", goal.reason, &field::string);
    const auto list = message.find("domains");
    if (list)
        list->for_each(
            [&](const field& each) { goal.domains.push_back(read_domain(each, named)); });
    const auto all = message.find("all");
    if (!all || !all->flag()) return {goal, list.has_value()};
    if (list) all->fail("give all, or some domains");
    goal.domains = {rackfit::tree::root};
    return {goal, true};
}

/// A wave whose steps are being carried out can neither end nor be planned again.
rackfit::result<> check_no_plan(const io::state& saved, const std::string& reason) {
    for (const defrag_execution& run : saved.plans) {
        if (run.rest.reason == std::string{rackfit::wave_prefix} + reason)
            return rackfit::error{
                rackfit::status::conflict,
                "the wave's plan " + io::excerpt(run.name) + " is under way: finish or abandon it"};
    }
    return {};
}

/// A wave that still has jobs is planned again, as when one has overrun.
rackfit::result<> resume_wave(const cluster& state, rackfit::maintenance& goal) {
    const std::vector<rackfit::node_id> nodes = nodes_in_wave(state, goal.reason);
    if (nodes.empty()) return {};
    if (jobs_on(state, nodes).empty())
        return rackfit::error{
            rackfit::status::conflict,
            "a wave of " + io::excerpt(goal.reason) +
                " is under way: say when it is done, or uncordon it to give it up"};
    goal.wave = domains_touched(state.tree(), nodes, state.tree().rack_level());
    goal.domains.insert(goal.domains.end(), goal.wave.begin(), goal.wave.end());
    return {};
}

json end_maintenance_wave(cluster& state, const std::string& reason, const plan_use& use) {
    auto changes = state.transaction();
    auto nodes = end_wave(state, reason);
    if (!nodes)
        return failure(
            {nodes.status(), nodes.error().message() + "; plan the wave again to move it"});
    if (nodes->empty())
        return failure(
            {rackfit::status::conflict, "no wave of " + io::excerpt(reason) + " is under way"});
    std::erase_if(*nodes, [&](rackfit::node_id node) {
        return state.is(node, rackfit::node_flag::cordoned) ||
               state.is(node, rackfit::node_flag::down);
    });
    json reply = success();
    reply["opened"] = io::write_nodes(*nodes, state.topology());
    reply["waiting"] = write_racks(racks_waiting(state, reason), state.topology());
    if (use.program()) {
        const auto command = io::to_uncordon_command(*use.program(), state.topology(), *nodes);
        if (!command) io::reject("as: ", command.error().message());
        reply["commands"] = *command;
    }
    if (use.changes_state()) changes.commit();
    return reply;
}

std::string rack_names(const json& paths) {
    std::vector<std::string> names;
    for (const json& path : paths)
        names.push_back(fmt::format("{}", fmt::join(path.get<std::vector<std::string>>(), "/")));
    return printable(fmt::format("{}", fmt::join(names, ", ")));
}

void print_residents(const json& all, const char* verb) {
    for (const json& each : all) {
        fmt::print("{} {} {}, {}\n", rack_names(json::array({each["domain"]})), verb,
                   printable(each["id"].get<std::string>()),
                   each.contains("until") ? "which is due to end at " + each["until"].dump()
                                          : "which has no known end, or is overdue");
    }
}

void print_schedule(const json& reply, const rackfit::topology& named) {
    std::int64_t total = reply["cost"];
    fmt::print("Schedule\n  now  {} (cost {})\n", rack_names(reply["domains"]), total);
    for (int number = 2; const json& wave : reply["later"]) {
        fmt::print("  {:3}  {} (cost {})\n", number++, rack_names(wave["domains"]),
                   wave["cost"].get<std::int64_t>());
        total += wave["cost"].get<std::int64_t>();
    }
    fmt::print("The moves cost about {} in all, if no job starts or ends.\n", total);
    print_residents(reply["blockers"], "is blocked by the pinned job");
    print_residents(reply["awaited"], "waits for");
    if (!reply["steps"].empty()) fmt::print("\nTo empty {}:\n", rack_names(reply["domains"]));
    print_waves(reply["steps"], named);
}

int run_maintain(const invocation& call) {
    json message = message_for(call);
    session context = open_session(call);
    message["commit"] = true;
    const json reply = answer(context, message);
    if (!call.json && reply["status"] == "blocked" && reply.contains("blockers"))
        print_residents(reply["blockers"], "is blocked by the pinned job");
    return save_and_report(call, context, reply, [&](const json& /*reply*/) {
        if (reply.contains("commands")) {
            fmt::print("{}", reply["commands"].get<std::string>());
            return;
        }
        if (reply.contains("opened")) {
            fmt::print("{} opened. {} left.\n", counted(reply["opened"].size(), "node"),
                       counted(reply["waiting"].size(), "rack"));
        } else if (reply["domains"].empty()) {
            fmt::print("No rack waits for this --reason. To begin, give --all or a --domain.\n");
        } else {
            print_schedule(reply, context.state().cluster.topology());
        }
        note_if_unsaved(call);
    });
}

}  // namespace

json maintain_operation(session& context, record& message) {
    cluster& state = context.state().cluster;
    const planning common = read_planning(message);
    auto [goal, has_domains] = read_maintenance(message, state.topology());
    const defrag_settings settings = read_defrag_settings(message, common, context.state());
    const plan_use use{context, message, common};
    bool is_done = false;
    message.read("done", is_done, &field::flag);
    if (is_done && (has_domains || message.find("take")))
        message["done"].fail("it ends a wave, and plans none");
    message.finish();
    if (const auto free = check_no_plan(context.state(), goal.reason); !free)
        return failure(free.error());
    if (is_done) return end_maintenance_wave(state, goal.reason, use);

    if (!has_domains) goal.domains = racks_waiting(state, goal.reason);
    if (const auto resumed = resume_wave(state, goal); !resumed) return failure(resumed.error());
    auto made = plan_maintenance(state, goal, settings.cost, settings.options);
    if (!made) return failure(made.error(), state.topology());
    json reply = describe_maintenance(*made, state.topology());
    if (use.program()) reply["commands"] = "";
    if (made->racks.empty()) return reply;
    use.describe(reply, made->moves, {});
    // The nodes of the jobs that are waited for must be closed too.
    named_plan whole_racks = made->moves;
    whole_racks.drained.clear();
    for (const rackfit::domain_id rack : made->racks)
        std::ranges::copy(state.tree().nodes(rack), std::back_inserter(whole_racks.drained));
    use.write_commands(reply, whole_racks, {});
    if (!use.changes_state()) return reply;
    auto changes = state.transaction();
    auto done = goal.wave.empty() ? begin_wave(state, goal, made->racks) : rackfit::result<>{};
    if (done) done = use.enter(std::move(made->moves), {});
    if (!done) return failure(done.error());
    changes.commit();
    return reply;
}

command maintain_command() {
    using enum value_kind;
    return {
        .name = "maintain",
        .summary = "Empty every rack in turn, moving each job about once",
        .examples =
            "  rackfit maintain state.json --all --at-once 2            # print the schedule\n"
            "  rackfit maintain state.json --all --at-once 2 --commit   # begin the first wave\n"
            "  rackfit maintain state.json --done --commit              # end it\n"
            "  rackfit maintain state.json --at-once 2 --commit         # begin the next",
        .cluster = cluster_use::changes,
        .flags = with_defrag_flags(
            {{"--all", "/all", none, "", "Every rack waits"},
             {"--domain", "/domains", texts, "DOMAIN",
              "Or these racks or blocks (default: those left from the last wave)"},
             {"--at-once", "/at_once", number, "N", "The most racks in a wave (default 1)"},
             {"--patience", "/patience", seconds, "SECONDS",
              "With --now, wait for jobs that end this soon (default 1800)"},
             {"--reason", "/reason", text, "TEXT", "That of its cordons (default: maintenance)"},
             {"--done", "/done", none, "", "End the wave that is under way, and lift its cordon"},
             as_commands}),
        .run = run_maintain};
}

}  // namespace cli
