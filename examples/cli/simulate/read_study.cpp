#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include <rackfit/io/trace.hpp>
#include <rackfit/topology/presets.hpp>

#include "message.hpp"
#include "run.hpp"
#include "study.hpp"
#include "text.hpp"

namespace cli::simulation {
namespace {

double number_within(const field& value, double least, double most) {
    if (value.number() < least || value.number() > most) {
        value.fail(
            fmt::format("must be {} to {}{}", least, most, most <= 1 ? ", or have a %" : ""));
    }
    return value.number();
}

std::int64_t seconds_from(const field& value, std::int64_t unit) {
    const auto length = static_cast<double>(unit);
    const double seconds = value.number() * length;
    if (seconds < 60 || seconds > sim::max_span) value.fail("must be from a minute to a century");
    return std::llround(seconds);
}

std::uint32_t count_in(const field& place, std::string_view digits, std::uint32_t least) {
    if (digits.empty()) place.fail("the number is missing");
    const auto value = to_number(std::string{digits});
    if (!value) place.fail(io::excerpt(digits), " is not a number");
    if (*value != std::floor(*value) || *value < least || *value > rackfit::max_nodes) {
        place.fail(io::excerpt(digits), " is not a whole number from ", least, " to ",
                   rackfit::max_nodes);
    }
    return static_cast<std::uint32_t>(*value);
}

rackfit::topology racks_counted(const std::optional<field>& racks) {
    return rackfit::nvl72(racks ? static_cast<std::uint32_t>(racks->whole(1, 65'536)) : 128);
}

/// Each member is named "NODES/SLICE".
sim::job_mix read_classes(const field& value) {
    sim::job_mix mix;
    value.for_each_member([&](const std::string& sizes, const field& share) {
        const std::size_t slash = sizes.find('/');
        if (slash == std::string::npos) value.fail("expected NODES/SLICE=SHARE");
        mix.push_back({count_in(value, sizes.substr(0, slash), 1),
                       count_in(value, sizes.substr(slash + 1), 1), share.count(1)});
        if (mix.back().nodes % mix.back().slice != 0) value.fail("a slice must divide the nodes");
    });
    return mix;
}

void read_jobs(record& message, files_by files, study& plan) {
    workload_spec& inputs = plan.inputs;
    const auto mix = message.find("mix");
    const auto classes = message.find("classes");
    if (mix && classes) mix->fail("give a mix or classes, not both");
    if (classes) inputs.mix = read_classes(*classes);
    if (mix) {
        inputs.mix = mix->one_of<sim::job_mix>({{"large", sim::large_mix()},
                                                {"mixed", sim::mixed_mix()},
                                                {"odd", sim::odd_mix()},
                                                {"small", sim::small_mix()}});
    }
    if (const auto path = message.find("trace")) {
        if (mix || classes) path->fail("give a trace or a mix of jobs, not both");
        const io::trace_options options{gpus_per_node(plan.racks)};
        auto read = files == files_by::path ? io::load_trace(path->string(), options)
                                            : io::parse_trace(path->string(), {"trace"}, options);
        if (!read) io::reject(read.error().message());
        if (read->jobs.empty()) path->fail("it has no job that ran");
        inputs.trace = std::move(*read);
        inputs.jobs = sim::max_jobs;
    }
    if (const auto jobs = message.find("jobs")) {
        inputs.jobs = static_cast<std::uint32_t>(jobs->whole(1, sim::max_jobs));
    }
    if (inputs.trace)
        inputs.jobs = std::min(inputs.jobs, static_cast<std::uint32_t>(inputs.trace->jobs.size()));
    message.read("movable", inputs.assumed.movable, number_within, 0, 1);
    message.read("estimate_error", inputs.assumed.estimate_error, number_within, 0, 10);
    if (message.find("no_estimates")) inputs.assumed.estimate_error.reset();
    message.read("load", inputs.load, number_within, 0.001, 1000);
    message.read("full_queue", inputs.is_full_queue, &field::flag);
    if (inputs.load && inputs.is_full_queue) message["load"].fail("a full queue has no load");
    message.read("demand", inputs.demand, number_within, 0.001, rackfit::max_nodes);
    if (inputs.demand && (inputs.load || inputs.is_full_queue))
        message["demand"].fail("it sets the load");
    if (!inputs.load && !inputs.demand && !(inputs.trace && inputs.trace->has_arrivals))
        inputs.is_full_queue = true;
    plan.costs.until_all_end = !inputs.is_full_queue;
}

void read_fault_log(const field& path, record& message, files_by files, study& plan) {
    auto log = files == files_by::path ? io::load_faults(path.string())
                                       : io::parse_faults(path.string(), {"faults"});
    if (!log) io::reject(log.error().message());
    const auto listed = std::max(static_cast<std::uint32_t>(log->servers.size()), 1U);
    message.read("fault_servers", plan.inputs.fault_servers, &field::count, listed);
    for (const std::string& name : log->servers) {
        if (plan.inputs.fault_servers || plan.racks.find_node(name)) continue;
        path.fail(io::excerpt(name), " is no node of this cluster. For the log of another, give ",
                  "--fault-servers: how many it had, sound ones included");
    }
    plan.inputs.faults = std::move(*log);
}

void read_failures(record& message, files_by files, study& plan) {
    const auto uptime = message.find("mtbf_days");
    const auto repair = message.find("repair_hours");
    const auto median = message.find("median_repair_hours");
    const auto share = message.find("unavailability");
    const bool has_model = uptime || repair || median || share;
    const auto log = message.find("faults");
    const auto none = message.find("no_failures");
    if (none && (has_model || log)) none->fail("another flag asks for failures");
    if (!log && message.find("fault_servers")) message["fault_servers"].fail("it needs --faults");
    if (log) read_fault_log(*log, message, files, plan);
    if (none || (log && !has_model)) return;

    sim::failure_model& model = plan.inputs.failures.emplace();
    if (uptime) model.mean_uptime = seconds_from(*uptime, sim::day);
    if (repair) model.mean_repair = seconds_from(*repair, sim::hour);
    if (share) {
        if (repair) share->fail("it sets the repair time, so give only one of them");
        const double down = number_within(*share, 0.00001, 0.9);
        const double seconds = static_cast<double>(model.mean_uptime) * down / (1 - down);
        model.mean_repair = std::clamp<std::int64_t>(std::llround(seconds), 1, sim::max_span);
    }
    if (median) model.median_repair = seconds_from(*median, sim::hour);
    if (model.median_repair > model.mean_repair) median->fail("must not be above the mean");
}

void apply_term(const field& place, std::string_view term, sim::policy& rules,
                sim::slices_of& slicing) {
    const std::size_t equals = term.find('=');
    const std::string_view word = term.substr(0, equals);
    const auto amount = [&](std::uint32_t least) {
        return equals == std::string_view::npos ? 1
                                                : count_in(place, term.substr(equals + 1), least);
    };
    if (term == "blind") {
        rules.placing = sim::placing::blind;
    } else if (term == "best_fit") {
        rules.placing = sim::placing::best_fit;
    } else if (term == "end_together") {
        rules.placing = sim::placing::end_together;
    } else if (term == "fifo") {
        rules.queueing = sim::queueing::fifo;
    } else if (term == "priority") {
        rules.queueing = sim::queueing::priority;
    } else if (term == "backfill") {
        rules.queueing = sim::queueing::backfill;
    } else if (term == "defrag") {
        rules.defrag = {.budget = {sim::quick_plan_work}};
    } else if (term == "wait") {
        rules.may_wait = true;
    } else if (word == "thrift" && word != term) {
        if (amount(0) > 1000) place.fail("thrift must be 0 to 1000");
        rules.thrift = static_cast<std::uint16_t>(amount(0));
    } else if (word == "spares") {
        rules.spares = amount(0);
    } else if (word == "reserve") {
        rules.reserve = amount(0);
    } else if (word == "slice" && word != term) {
        slicing = {amount(1), slicing.replacing.value_or(slicing.size)};
    } else {
        place.fail(io::excerpt(term), " is not one of blind, best_fit, end_together, fifo, ",
                   "priority, backfill, defrag, wait, thrift=N, spares=N, reserve=N, slice=N");
    }
}

void read_policies(record& message, const json& all, study& plan) {
    sim::policy common;
    sim::slices_of usual;
    message.read("slice", usual.size, &field::count, 1U);
    if (const auto queue = message.find("queue")) {
        common.queueing = queue->one_of<sim::queueing>({{"fifo", sim::queueing::fifo},
                                                        {"priority", sim::queueing::priority},
                                                        {"backfill", sim::queueing::backfill}});
    }

    const field list = message.find("policies").value_or(field{all});
    list.for_each([&](const field& each) {
        const std::string spelt = underscored(each.string());
        const std::string_view name = spelt;
        named_policy& added = plan.policies.emplace_back(named_policy{spelt, common});
        sim::slices_of slicing = usual;
        for (std::size_t start = 0; start <= name.size();) {
            const std::string_view term = name.substr(start, name.find('+', start) - start);
            apply_term(each, term, added.policy, slicing);
            start += term.size() + 1;
        }
        added.policy.slicing = slicing;
        if (added.policy.may_wait && !added.policy.defrag) each.fail("wait needs defrag");
    });
}

}  // namespace

std::uint32_t gpus_per_node(const rackfit::topology& racks) {
    return racks.tree().hierarchy().gpus_per_node.value_or(4);
}

rackfit::topology read_simulated_racks(const invocation& call, record& message) {
    const auto path = message.find("cluster");
    const auto racks = message.find("racks");
    if (path && racks) racks->fail("the cluster's file says how many there are");
    return path ? load_state(call, path->string()).cluster.topology() : racks_counted(racks);
}

rackfit::topology read_simulated_racks(session& context, record& message) {
    const auto racks = message.find("racks");
    return racks ? racks_counted(racks) : context.state().cluster.topology();
}

study read_study(rackfit::topology racks, record& message, files_by files, const json& usual) {
    study plan{.racks = std::move(racks),
               .threads = std::max(std::thread::hardware_concurrency(), 1U)};
    read_jobs(message, files, plan);
    read_failures(message, files, plan);
    read_policies(message, usual, plan);
    message.read("checkpoint_interval", plan.costs.checkpoint_interval, &field::seconds);
    message.read("checkpoint_write", plan.costs.checkpoint_write, &field::seconds);
    message.read("restart", plan.costs.restart, &field::seconds);
    message.read("slowdown", plan.costs.slowdown, &field::number);
    message.read("price", plan.gpu_hour_price, number_within, 0, 1e9);
    message.read("seed", plan.first_seed, &field::count, 0U);
    if (const auto seeds = message.find("seeds")) {
        plan.seeds = static_cast<std::uint32_t>(seeds->whole(1, 1000));
    }
    if (const auto threads = message.find("threads")) {
        plan.threads = static_cast<std::uint32_t>(threads->whole(1, 1024));
    }
    return plan;
}

}  // namespace cli::simulation
