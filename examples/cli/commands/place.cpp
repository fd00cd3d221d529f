#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <rackfit/io/json/job.hpp>
#include <rackfit/model/span.hpp>
#include <rackfit/place/gang.hpp>
#include <rackfit/place/least_fragmentation.hpp>
#include <rackfit/place/place.hpp>

#include "job_flags.hpp"
#include "message.hpp"
#include "run.hpp"

namespace cli {
namespace {

enum class policy : std::uint8_t { usual, end_together, best_fit, first_fit, most_free };

policy read_policy(const field& value) {
    return value.one_of<policy>({{"default", policy::usual},
                                 {"end_together", policy::end_together},
                                 {"best_fit", policy::best_fit},
                                 {"first_fit", policy::first_fit},
                                 {"most_free", policy::most_free}});
}

rackfit::result<rackfit::proposal, rackfit::refusal> place_by(
    policy chosen, const cluster& state, const rackfit::request& wanted,
    const rackfit::place_options& options) {
    if (chosen == policy::best_fit) return place(state, wanted, rackfit::best_fit{}, options);
    if (chosen == policy::first_fit) return place(state, wanted, rackfit::first_fit{}, options);
    if (chosen == policy::most_free) return place(state, wanted, rackfit::most_free{}, options);
    return place(state, wanted, options);
}

json write_proposal(const rackfit::proposal& proposed, const rackfit::topology& named) {
    const rackfit::placement& placed = proposed;
    const rackfit::tree& shape = named.tree();
    json reply = success();
    write_nodes_of(reply, {&placed, 1}, named);
    const auto counts = rackfit::span_of(shape, rackfit::all_nodes(placed));
    for (std::uint32_t level = 0; level < counts.size(); ++level) {
        reply["span"][shape.name(rackfit::level_id{level})] = counts[level];
    }
    reply["optimal"] = proposed.optimal;
    io::put(reply, "slowest_link", rackfit::slowest_link(shape, placed.nodes));
    io::put(reply, "slowest_slice_link", rackfit::slowest_slice_link(shape, placed));
    return reply;
}

std::vector<rackfit::workload_class> read_mix(const field& list) {
    std::vector<rackfit::workload_class> mix;
    list.for_each([&](const field& each) {
        if (mix.size() == rackfit::max_roles)
            list.fail("has more than ", rackfit::max_roles, " classes");
        record members{each};
        mix.push_back({io::read_portion(members["portion"])});
        members.read("weight", mix.back().weight, &field::count, 0U);
        members.finish();
    });
    return mix;
}

struct placed_job {
    json reply;
    rackfit::role_list roles{};  ///< None if the reply is a refusal.
};

placed_job place_all_roles(const cluster& state, const rackfit::gang& wanted,
                           const rackfit::place_options& options) {
    const auto roles = place(state, wanted, options);
    if (!roles) return {failure(roles.error(), state.topology())};
    placed_job placed{success(), *roles};
    write_nodes_of(placed.reply, *roles, state.topology(), true);
    return placed;
}

placed_job answer_for(const rackfit::result<rackfit::proposal, rackfit::refusal>& placed,
                      const rackfit::topology& named) {
    if (!placed) return {failure(placed.error(), named)};
    return {write_proposal(*placed, named), {*placed}};
}

int run_place(const invocation& call) {
    json message = message_for(call);
    session context = open_session(call);
    const cluster& state = context.state().cluster;
    complete_job(message, context.state());
    message["commit"] = true;
    return ask_and_report(call, context, message, [&](const json& reply) {
        print_placement(state, message["job"]["id"]);
        if (!reply.value("optimal", true))
            fmt::print("The budget ran out: the span may not be least.\n");
        note_if_unsaved(call);
    });
}

}  // namespace

json place_operation(session& context, record& message) {
    cluster& state = context.state().cluster;
    const planning common = read_planning(message);
    const field given = message["job"];
    record members{given};
    pending_job job = read_job_or_gang(members, state, common.now);
    rackfit::place_options options{
        .now = common.now, .pinned = !job.terms.movable, .budget = common.budget};
    policy chosen = policy::usual;
    std::vector<rackfit::workload_class> mix;
    if (job.request.portion) message.read("mix", mix, read_mix);
    if (!job.gang && mix.empty() && (!job.request.portion || job.request.nodes > 1)) {
        message.read("policy", chosen, read_policy);
        if (chosen == policy::end_together && !(common.now && job.request.duration)) {
            message["policy"].fail("end_together needs the time now, and the job's duration");
        }
        message.read("order", options.order, &field::strings);
    }
    message.read("hold", options.hold, &field::string);
    bool describes = false;
    message.read("describe", describes, &field::flag);
    message.finish();
    for (rackfit::request& role : job.roles()) {
        if (!options.hold.empty()) role.hold = options.hold;
    }

    auto [reply, roles] = [&] {
        if (job.gang) return place_all_roles(state, *job.gang, options);
        return answer_for(
            mix.empty() ? place_by(chosen, state, job.request, options)
                        : place(state, job.request, rackfit::least_fragmentation{mix}, options),
            state.topology());
    }();
    if (roles.empty()) return reply;
    reply["id"] = job.id;
    if (describes)
        reply["job"] = io::write_job(cluster::job_type{job.id, roles, job.terms}, state.topology());
    if (!common.commit) return reply;
    const auto done =
        state.commit(job.id, roles, job.terms, {.hold = options.hold, .now = options.now});
    return done ? reply : failure(done.error());
}

command place_command() {
    using enum value_kind;
    return {
        .name = "place",
        .summary = "Find nodes for a job, on the fewest blocks and racks",
        .examples =
            "  rackfit place topology.conf --nodes 128 --slice 16 --spares 1\n"
            "  rackfit place topology.conf --nodes 64 --slice 8 --group block=32 --save "
            "state.json\n"
            "  rackfit place state.json --id eval --nodes 12 --within rack --movable --commit\n"
            "  rackfit place state.json --role 8/8 --role 4/4 --replicas 6 --replica-within block\n"
            "  rackfit place state.json --gpus 1 --gpu-share 500 --cpu 8\n"
            "  rackfit place state.json --nodes 16 --slice 8 --gpus 2",
        .cluster = cluster_use::changes,
        .flags = job_flags(
            {{"--policy", "/policy", word, "NAME",
              "For ties: default, best_fit, end_together, first_fit, most_free"},
             {"--order", "/order", texts, "LEVEL", "Compare the span of this level first"},
             {"--hold", "/hold", text, "NAME", "The job may use this hold while it runs"},
             {"--now", "/now", number, "SECONDS", "The present time"},
             {"--budget", "/budget", number, "STEPS", "The most work that the search may do"}}),
        .run = run_place};
}

}  // namespace cli
