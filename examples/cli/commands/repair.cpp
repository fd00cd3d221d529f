#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <rackfit/operate/repair_failures.hpp>
#include <rackfit/repair/repair.hpp>

#include "message.hpp"
#include "planning.hpp"
#include "run.hpp"
#include "slices.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using rackfit::rung;
using named_repair = rackfit::basic_job_repair<std::string>;

rung read_rung(const field& value) {
    return value.one_of<rung>({{"spare", rung::spare},
                               {"rack", rung::rack},
                               {"reclaim", rung::reclaim},
                               {"move", rung::move},
                               {"defrag", rung::defrag},
                               {"shrink", rung::shrink}});
}

rackfit::rung_set read_rungs(record& message) {
    rackfit::rung_set rungs = rackfit::repair_options{}.rungs;
    if (const auto list = message.find("rungs")) {
        rungs = {};
        list->for_each([&](const field& each) { rungs.insert(read_rung(each)); });
    }
    for (const rung extra : {rung::defrag, rung::shrink}) {
        if (const auto wanted = message.find(to_string(extra))) {
            wanted->flag() ? rungs.insert(extra) : rungs.erase(extra);
        }
    }
    return rungs;
}

json write_repair(const named_repair& repair, const rackfit::topology& named) {
    json entry{{"id", repair.job}, {"status", to_string(repair.status)}};
    io::put(entry, "message", repair.message);
    write_nodes_of(entry, repair.to, named);
    json& slices = entry["slices"] = json::array();
    for (const rackfit::slice_repair& each : repair.slices) {
        json& slice = slices.emplace_back(json{{"slice", each.slice}});
        io::put(slice, "role", each.role);
        if (each.by) {
            slice["by"] = to_string(*each.by);
        } else {
            slice["short_by"] = each.short_by;
        }
    }
    return entry;
}

/// "n04 -> n17", for the ranks of one slice that differ between a job as it was and as it is.
std::string describe_change(const cluster& before, const json& repair, const json& slice) {
    const std::size_t role = slice.value("role", 0U);
    const rackfit::placement& was = before.find_job(repair["id"])->roles[role];
    const json& now = (repair.contains("roles") ? repair["roles"][role] : repair)["placement"];
    const json old = io::write_nodes(was.slice(slice["slice"]), before.topology());
    if (slice["by"] == "shrink") return name_list(old) + " given up";

    // Pieces that the job gave up no longer count towards the ranks.
    const std::size_t step = was.request.ranks_per_step();
    std::set<std::size_t> dropped;
    for (const json& each : repair["slices"]) {
        if (each.value("role", 0U) == role && each.value("by", "") == "shrink" &&
            each["slice"] < slice["slice"]) {
            dropped.insert(each["slice"].get<std::size_t>() * old.size() / step);
        }
    }

    const std::size_t first =
        slice["slice"].get<std::size_t>() * old.size() - dropped.size() * step;
    json from = json::array();
    json to = json::array();
    for (std::size_t rank = 0; rank < old.size(); ++rank) {
        if (old[rank] == now[first + rank]) continue;
        if (!old[rank].is_null()) from.push_back(old[rank]);
        to.push_back(now[first + rank]);
    }
    const std::string gpus = repair.contains("gpus") ? ", GPUs " + repair["gpus"].dump() : "";
    return (from.empty() ? "vacant" : name_list(from)) + " -> " + name_list(to) + gpus;
}

void print_repair(const cluster& before, const json& repair) {
    const std::string id =
        painted(printable(repair["id"].get<std::string>()), fmt::terminal_color::cyan);
    if (repair["status"] == "ok") {
        fmt::print("{}: mended\n", id);
    } else {
        fmt::print("{}: {}: {}\n", id,
                   painted(repair["status"].get<std::string>(), fmt::terminal_color::red),
                   printable(repair["message"].get<std::string>()));
    }
    for (const json& slice : repair["slices"]) {
        if (!slice.contains("by")) continue;
        fmt::print("  {}  {:7}  {}\n", slice_name(slice), slice["by"].get<std::string>(),
                   describe_change(before, repair, slice));
    }
}

int run_repair(const invocation& call) {
    json message = message_for(call);
    session context = open_session(call);
    const cluster before = context.state().cluster;
    message["commit"] = true;
    const json reply = answer(context, message);
    const int status = save_and_report(call, context, reply, [&](const json& /*reply*/) {
        if (reply["repairs"].empty()) fmt::print("No job needs repair.\n");
        for (const json& repair : reply["repairs"]) print_repair(before, repair);
        for (const json& id : reply["reclaimed_from"]) {
            fmt::print("{}: evicted\n", printable(id.get<std::string>()));
        }
        print_waves(reply["steps"], before.topology());
        note_if_unsaved(call);
    });
    const auto is_mended = [](const json& repair) { return repair["status"] == "ok"; };
    if (status != exit_done) return status;
    return std::ranges::all_of(reply["repairs"], is_mended) ? exit_done : exit_no_fit;
}

/// Nothing if the message names no node and no domain.
std::optional<std::vector<rackfit::node_id>> read_failed(record& message,
                                                         const rackfit::topology& named) {
    std::vector<rackfit::node_id> nodes;
    message.read("failed", nodes, io::read_nodes, std::cref(named));
    std::set<rackfit::domain_id> domains;
    if (const auto paths = message.find("failed_domains")) {
        paths->for_each([&](const field& each) { domains.insert(read_domain(each, named)); });
    }
    if (nodes.empty() && domains.empty()) return std::nullopt;
    for (const rackfit::domain_id domain : domains) {
        std::ranges::copy(named.tree().nodes(domain), std::back_inserter(nodes));
    }
    return nodes;
}

std::vector<rackfit::basic_damaged_slice<std::string>> damage_of(
    const io::state& saved, const std::optional<std::vector<std::string>>& jobs) {
    auto damaged = damaged_slices(saved.cluster, saved.plans);
    if (jobs)
        std::erase_if(damaged,
                      [&](const auto& each) { return std::ranges::count(*jobs, each.job) == 0; });
    return damaged;
}

json describe_repairs(const rackfit::basic_repair_plan<std::string>& plan,
                      const rackfit::topology& named) {
    json repairs = json::array();
    for (const named_repair& each : plan.repairs) repairs.push_back(write_repair(each, named));
    json borrowers = json::array();
    for (const auto& borrower : plan.reclaimed_from) borrowers.push_back(borrower.id);
    json reply = success();
    reply["repairs"] = std::move(repairs);
    reply["reclaimed_from"] = std::move(borrowers);
    reply["optimal"] = plan.optimal;
    write_steps(reply, plan.steps, named);
    return reply;
}

}  // namespace

json repair_operation(session& context, record& message) {
    cluster& state = context.state().cluster;
    const planning common = read_planning(message);
    const auto failed = read_failed(message, state.topology());
    std::optional<std::vector<std::string>> only;
    if (!failed) message.read("jobs", only, &field::strings);
    bool describes = false;
    message.read("describe", describes, &field::flag);
    const rackfit::rung_set rungs = read_rungs(message);
    const defrag_settings settings = read_defrag_settings(message, common, context.state());
    message.finish();

    const rackfit::repair_options options{.rungs = rungs,
                                          .evict_only = settings.options.evict_only,
                                          .evict_below = settings.options.evict_below,
                                          .limits = settings.options.limits,
                                          .solver = settings.options.solver,
                                          .budget = common.budget,
                                          .now = common.now};
    const auto& plans = context.state().plans;
    // The log needs the owners of the jobs that are evicted.
    const auto before = common.commit && options.evict_below ? std::optional{state} : std::nullopt;
    auto changes = state.transaction();
    const auto plan =
        failed ? repair_failures(state, plans, *failed, settings.cost, options)
               : plan_repair(state, damage_of(context.state(), only), settings.cost, options);
    if (!plan) return failure(plan.error());
    json reply = describe_repairs(*plan, state.topology());
    for (std::size_t at = 0; describes && at < plan->repairs.size(); ++at) {
        const named_repair& each = plan->repairs[at];
        const auto* const job = state.find_job(each.job);
        reply["repairs"][at]["job"] =
            io::write_job(cluster::job_type{each.job, each.to,
                                            job != nullptr ? job->terms : rackfit::job_terms{}},
                          state.topology());
    }
    if (!common.commit) return reply;
    if (!failed) {
        if (const auto done = commit(state, *plan); !done) return failure(done.error());
    }
    log_moves(context.state().moves, moves_in(before ? *before : state, plan->steps, plan->time));
    changes.commit();
    return reply;
}

command repair_command() {
    using enum value_kind;
    return {.name = "repair",
            .summary = "Mark nodes as failed, and mend the jobs that ran on them",
            .examples =
                "  rackfit repair state.json --failed 'gpu[004,131]' --commit\n"
                "  rackfit repair state.json --failed-domain block0/rack3 --defrag --shrink\n"
                "  rackfit repair state.json --commit    # every job that is still damaged",
            .cluster = cluster_use::changes,
            .flags = with_defrag_flags(
                {{"--failed", "/failed", text, "HOSTLIST", "The nodes that have failed"},
                 {"--failed-domain", "/failed_domains", texts, "DOMAIN",
                  "A rack or block that has failed whole"},
                 {"--rung", "/rungs", texts, "NAME",
                  "Allow only these: spare, rack, reclaim, move, defrag, shrink"},
                 {"--shrink", "/shrink", none, "", "Shrink elastic jobs too, if need be"},
                 {"--defrag", "/defrag", none, "",
                  "Move other jobs too, if need be, as the flags below allow"}}),
            .run = run_repair};
}

}  // namespace cli
