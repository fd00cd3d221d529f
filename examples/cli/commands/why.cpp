#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <rackfit/operate/diagnose.hpp>

#include "job_flags.hpp"
#include "message.hpp"
#include "planning.hpp"
#include "queue.hpp"
#include "run.hpp"
#include "slices.hpp"
#include "terminal.hpp"
#include "text.hpp"

namespace cli {
namespace {

using named_diagnosis = rackfit::basic_diagnosis<std::string>;

/// Without the time, no job can be told to have ended.
json write_start(const named_diagnosis& found, std::optional<std::int64_t> now,
                 const rackfit::topology& named) {
    if (!now) return failure({rackfit::status::unknown, "the time now is needed to tell"});
    if (!found.start) return failure(found.start.error(), named);
    json reply{{"status", "ok"},
               {"from", found.start->during.from},
               {"wait", found.start->during.from - *now}};
    write_nodes_of(reply, found.start->roles, named);
    return reply;
}

json write_diagnosis(const named_diagnosis& found, const pending_job& job, const cluster& state,
                     std::optional<std::int64_t> now) {
    const rackfit::topology& named = state.topology();
    json reply{{"status", "ok"}, {"id", job.id}, {"fits", !found.refused}};
    if (!found.refused) return reply;
    reply["refusal"] = failure(*found.refused, named);
    if (job.gang) reply["role"] = found.role;
    reply["binding"] = found.binding.empty() ? json{} : json(found.binding);
    reply["misses"] = json::array();
    for (const rackfit::near_miss& miss : found.misses) {
        const auto nodes = state.tree().nodes(miss.domain);
        reply["misses"].emplace_back(write_miss(miss, named))["jobs"] =
            jobs_on(state, {nodes.begin(), nodes.end()});
    }
    reply["waiting"] = write_start(found, now, named);
    const auto write_way = [&](const auto& plan) {
        return plan ? describe_plan(*plan, {{job.id}}, named) : failure(plan.error(), named);
    };
    reply["moving"] = write_way(found.moves);
    reply["evicting"] = write_way(found.evictions);
    reply["changes"] = json::array();
    for (const rackfit::request_change& each : found.changes) {
        json& change = reply["changes"].emplace_back(
            json{{"field", each.field}, {"value", each.value ? json(*each.value) : json{}}});
        job.gang ? io::write_gang(change["job"], each.wanted, named)
                 : io::write_request(change["job"], each.wanted.roles.front(), named);
    }
    return reply;
}

/// "a, b, c and 4 more".
std::string some_names(const json& list) {
    constexpr std::size_t most = 4;
    std::vector<std::string> names;
    for (const json& each : list) {
        if (names.size() < most) names.push_back(each.is_string() ? each : each["id"]);
    }
    return printable(
        fmt::format("{}{}", fmt::join(names, ", "),
                    list.size() > most ? fmt::format(" and {} more", list.size() - most) : ""));
}

std::string plan_in_words(const json& plan) {
    if (plan["status"] == "impossible") return "no plan can help";
    if (plan["status"] != "ok") return "no: " + printable(plan["message"].get<std::string>());
    std::string words;
    for (const auto& [key, verb] :
         {std::pair{"moves", "move"}, {"evictions", "evict"}, {"shrunk", "shrink"}}) {
        if (plan.contains(key) && !plan[key].empty())
            words += fmt::format("{} {}, ", verb, some_names(plan[key]));
    }
    return fmt::format("{}at a cost of {}{}", words, plan["cost"].get<std::int64_t>(),
                       plan["optimal"] == true ? "" : " or perhaps less");
}

std::string start_in_words(const json& start) {
    if (start["status"] == "ok" && start["wait"] <= 1)
        return "it starts once the jobs that are overdue have ended";
    if (start["status"] == "ok")
        return fmt::format("it starts in {}, if jobs end when they are due and none passes it",
                           duration_text(start["wait"].get<double>()));
    if (start["status"] == "blocked")
        return "no start can be foreseen: the jobs in its way have no known end, or the nodes are "
               "closed";
    return start["status"] == "impossible"
               ? "it never starts"
               : "not known: " + printable(start["message"].get<std::string>());
}

std::string change_in_words(const json& change) {
    const std::string field = change["field"];
    if (change["value"].is_null()) return "drop its " + field;
    const auto value = change["value"].get<std::uint64_t>();
    if (field == "slice") return fmt::format("take slices of {}", value);
    if (field == "nodes_and_slice") return "ask for one slice of " + counted(value, "node");
    if (field == "duration") return "run for " + duration_text(static_cast<double>(value));
    return "ask for " + counted(value, field.substr(0, field.size() - 1));
}

void print_diagnosis(const json& reply) {
    const std::string name = printable(reply["id"].get<std::string>());
    if (reply.contains("reason"))
        fmt::print("The scheduler's reason: {}\n", printable(reply["reason"].get<std::string>()));
    if (reply["fits"] == true) {
        fmt::print("{} fits now, so no rule of placement holds it back.\n", name);
        return;
    }
    fmt::print("{} does not fit: {}\n", name,
               printable(reply["refusal"]["message"].get<std::string>()));
    if (reply["binding"].is_string())
        fmt::print(
            "The rule that binds: {}{}\n", reply["binding"].get<std::string>(),
            reply.contains("role") ? ", with role " + reply["role"].dump() + " the hardest" : "");
    if (!reply["misses"].empty()) fmt::print("Nearest to one more slice:\n");
    for (const json& miss : reply["misses"]) {
        fmt::print("  {} is {} short{}{}\n",
                   printable(fmt::format(
                       "{}", fmt::join(miss["path"].get<std::vector<std::string>>(), "/"))),
                   counted(miss["short_by"], "node"), miss["jobs"].empty() ? "" : ", and runs ",
                   some_names(miss["jobs"]));
    }
    std::vector<std::string> changes;
    for (const json& each : reply["changes"]) changes.push_back(change_in_words(each));
    fmt::print("\n  Wait    {}\n  Move    {}\n  Evict   {}\n  Change  {}\n",
               start_in_words(reply["waiting"]), plan_in_words(reply["moving"]),
               plan_in_words(reply["evicting"]),
               changes.empty() ? "no one change makes it fit"
                               : fmt::format("{}", fmt::join(changes, "; or ")));
}

int run_why(const invocation& call) {
    json message = message_for(call);
    session context = open_session(call);
    const std::string id = message["job"]["id"];
    if (context.state().cluster.find_job(id) != nullptr)
        io::reject("job ", io::excerpt(id), " is running");
    if (message["job"].size() == 1 && !is_queued(message["job"], context.state()))
        io::reject("the queue has no job ", io::excerpt(id),
                   "; give --nodes to ask about a new one");
    complete_job(message, context.state());
    return ask_and_report(call, context, message, print_diagnosis);
}

}  // namespace

json why_operation(session& context, record& message) {
    const io::state& saved = context.state();
    planning common;
    message.read("now", common.now, &field::seconds);
    message.read("budget", common.budget.work, read_work);
    const field given = message["job"];
    record members{given};
    const pending_job job = read_job_or_gang(members, saved.cluster, common.now);
    defrag_settings settings = read_settings_for_room(message, common, context.state());
    message.finish();
    if (!settings.options.evict_below) settings.options.evict_below = job.terms.priority;

    const auto found = diagnose(saved.cluster, job.gang.value_or(rackfit::gang{{job.request}}),
                                settings.cost, settings.options);
    if (!found) return failure(found.error());
    json reply = write_diagnosis(*found, job, saved.cluster, common.now);
    const auto queued =
        std::ranges::find(saved.queue, job.id, &rackfit::basic_queued_job<std::string>::id);
    if (queued != saved.queue.end()) io::put(reply, "reason", queued->reason);
    return reply;
}

command why_command() {
    std::vector<flag> flags = job_flags(with_defrag_flags(
        {{"--shrink", "/shrink", value_kind::none, "", "Elastic jobs may give up slices"}}));
    *std::ranges::find(flags, "--id", &flag::name) = {
        "job",
        "/job/id",
        value_kind::text,
        "JOB",
        "A job of the queue, or a name for one that the flags describe",
        true};
    return {.name = "why",
            .summary = "Say why a job waits, and what would start it",
            .examples =
                "  rackfit why state.json 4711 --now \"$(date +%s)\"\n"
                "  rackfit why state.json train --nodes 64 --slice 16 --priority 5",
            .cluster = cluster_use::reads,
            .flags = flags,
            .run = run_why};
}

}  // namespace cli
