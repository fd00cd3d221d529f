#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <rackfit/place/earliest_gang.hpp>

#include "job_flags.hpp"
#include "message.hpp"
#include "planning.hpp"
#include "run.hpp"
#include "slices.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

int run_earliest(const invocation& call) {
    json message = message_for(call);
    session context = open_session(call);
    complete_job(message, context.state());
    message["commit"] = true;
    return ask_and_report(call, context, message, [&](const json& reply) {
        const std::int64_t from = reply["from"];
        const cluster& state = context.state().cluster;
        const rackfit::hold& kept = *state.find_hold(reply["id"].get<std::string>());
        fmt::print("{}: can start at {}, in {} s, on {}\n",
                   printable(reply["id"].get<std::string>()), from,
                   from - message["now"].get<std::int64_t>(),
                   name_list(io::write_nodes(kept.nodes, state.topology())));
        note_if_unsaved(call);
    });
}

int run_hold(const invocation& call) {
    session context = open_session(call);
    return ask_and_report(call, context, message_for(call), [&](const json& reply) {
        fmt::print("Held: {}\n", name_list(reply["nodes"]));
        for (const json& id : reply["in_the_way"]) {
            fmt::print("  {} may still run then\n", printable(id.get<std::string>()));
        }
        note_if_unsaved(call);
    });
}

int run_release_hold(const invocation& call) {
    session context = open_session(call);
    return ask_and_report(call, context, message_for(call), [&](const json& reply) {
        for (const json& name : reply["released"]) {
            fmt::print("{}: released\n", printable(name.get<std::string>()));
        }
        if (reply["released"].empty()) fmt::print("No hold was released\n");
        note_if_unsaved(call);
    });
}

/// A plan's hold goes with its plan.
void refuse_hold_of_plan(session& context, const std::string& name) {
    if (find_plan(context.state().plans, name) != nullptr) {
        io::reject("the hold ", io::excerpt(name), " belongs to a plan: finish or abandon that");
    }
}

void write_forecast_nodes(json& reply, const rackfit::forecast& planned,
                          const rackfit::topology& named) {
    write_nodes_of(reply, {&static_cast<const rackfit::placement&>(planned), 1}, named);
}

void write_forecast_nodes(json& reply, const rackfit::gang_forecast& planned,
                          const rackfit::topology& named) {
    write_nodes_of(reply, planned.roles, named, true);
}

/// Holds the nodes of a forecast, if there is one, and gives the answer.
template <class Forecast>
json hold_forecast(cluster& state, const std::string& id,
                   const rackfit::result<Forecast, rackfit::refusal>& planned) {
    if (!planned) return failure(planned.error(), state.topology());
    json reply = success();
    reply["id"] = id;
    io::write_period(reply, planned->during);
    reply["from"] = planned->during.from;
    write_forecast_nodes(reply, *planned, state.topology());
    reply["optimal"] = planned->optimal;
    // A node that the job's team holds then is kept for it already.
    rackfit::hold kept = hold_for(id, *planned);
    for (const rackfit::hold& other : state.holds()) {
        if (other.during.overlaps(kept.during))
            std::erase_if(kept.nodes, [&](rackfit::node_id node) {
                return std::ranges::binary_search(other.nodes, node);
            });
    }
    const auto held = state.add_hold(std::move(kept));
    return held ? reply : failure(held.error());
}

json jobs_in_the_way(const cluster& state, const rackfit::hold& kept) {
    std::set<std::string> ids = jobs_on(state, kept.nodes);
    std::erase_if(ids, [&](const std::string& id) {
        return !rackfit::expected_stay(*state.find_job(id)).overlaps(kept.during);
    });
    return ids;
}

}  // namespace

json earliest_operation(session& context, record& message) {
    cluster& state = context.state().cluster;
    const planning common = read_planning(message);
    const field given = message["job"];
    record members{given};
    const pending_job job = read_job_or_gang(members, state, common.now);
    rackfit::place_options options{.now = message["now"].seconds(), .budget = common.budget};
    if (!job.gang) message.read("order", options.order, &field::strings);
    message.finish();
    refuse_hold_of_plan(context, job.id);

    auto changes = state.transaction();
    state.release_hold(job.id);
    json reply = job.gang ? hold_forecast(state, job.id, earliest(state, *job.gang, options))
                          : hold_forecast(state, job.id, earliest(state, job.request, options));
    if (common.commit && reply["status"] == "ok") changes.commit();
    return reply;
}

json hold_operation(session& context, record& message) {
    cluster& state = context.state().cluster;
    const std::string name = message["name"].string();
    std::vector<rackfit::node_id> nodes = read_nodes_and_domains(message, state.topology());
    const rackfit::period during = io::read_period(message);
    std::string owner;
    message.read("owner", owner, &field::string);
    message.finish();

    if (auto held = state.add_hold({name, std::move(nodes), during, std::move(owner)}); !held) {
        return failure(held.error());
    }
    json reply = success();
    reply["nodes"] = io::write_nodes(state.find_hold(name)->nodes, state.topology());
    reply["in_the_way"] = jobs_in_the_way(state, *state.find_hold(name));
    return reply;
}

json release_hold_operation(session& context, record& message) {
    cluster& state = context.state().cluster;
    std::optional<std::string> name;
    std::optional<std::int64_t> now;
    message.read("name", name, &field::string);
    message.read("now", now, &field::seconds);
    message.finish();
    if (!name && !now) io::reject("give the name of a hold, or the time now");
    if (name) refuse_hold_of_plan(context, *name);

    json reply = success();
    reply["released"] = now ? json(state.expire_holds(*now)) : json::array();
    if (name && state.release_hold(*name)) reply["released"].push_back(*name);
    return reply;
}

command earliest_command() {
    using enum value_kind;
    return {.name = "earliest",
            .summary = "Find when and where a job will fit, and hold those nodes for it",
            .examples =
                "  rackfit earliest state.json --id big --nodes 128 --slice 16 --now 900 --commit\n"
                "  rackfit place state.json --id big --nodes 128 --slice 16 --hold big --now 4500",
            .cluster = cluster_use::changes,
            .flags = job_flags(
                {{"--now", "/now", number, "SECONDS", "The present time", true},
                 {"--order", "/order", texts, "LEVEL", "Compare the span of this level first"},
                 {"--budget", "/budget", number, "STEPS", "The most work that the search may do"}}),
            .run = run_earliest};
}

command hold_command() {
    using enum value_kind;
    return {
        .name = "hold",
        .summary = "Keep nodes for maintenance or a reservation, always or for a period",
        .examples = "  rackfit hold state.json fw --domain r3 --from 7200 --until 9000 --commit",
        .cluster = cluster_use::changes,
        .flags = {{"name", "/name", text, "NAME", "The hold", true},
                  {"--nodes", "/nodes", text, "HOSTLIST", "The nodes to hold"},
                  {"--domain", "/domains", texts, "DOMAIN", "A rack or block to hold whole"},
                  {"--from", "/from", number, "SECONDS", "Jobs that end by then may enter"},
                  {"--until", "/until", number, "SECONDS", "When it is over"},
                  {"--owner", "/owner", text, "NAME", "Jobs of this owner may use it"}},
        .run = run_hold};
}

command release_hold_command() {
    using enum value_kind;
    return {.name = "release-hold",
            .summary = "End a hold, or all whose periods are over",
            .examples =
                "  rackfit release-hold state.json fw --commit\n"
                "  rackfit release-hold state.json --now 9000 --commit",
            .cluster = cluster_use::changes,
            .flags = {{"name", "/name", text, "NAME", "The hold"},
                      {"--now", "/now", number, "SECONDS", "End the holds that are over by now"}},
            .run = run_release_hold};
}

}  // namespace cli
