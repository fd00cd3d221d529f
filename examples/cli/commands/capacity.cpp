#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <rackfit/capacity/checkpoints.hpp>
#include <rackfit/capacity/distribution.hpp>
#include <rackfit/capacity/interruptions.hpp>
#include <rackfit/capacity/locality.hpp>
#include <rackfit/capacity/sizing.hpp>

#include "capacity_report.hpp"
#include "message.hpp"
#include "run.hpp"

namespace cli {
namespace {

using rackfit::fleet;
using rackfit::job_shape;
using rackfit::time_span;

constexpr std::size_t most_sizes = 64;
constexpr unsigned curve_steps = 50;

/// A model has run out of budget.
struct too_large : std::runtime_error {
    using runtime_error::runtime_error;
};

time_span read_span(const field& value) {
    return time_span{value.number()};
}

time_span read_days(const field& value) {
    if (!(value.number() > 0)) value.fail("must be more than 0");
    return time_span{value.number() * 24 * 3600};
}

json write_span(time_span span) {
    return span == rackfit::never ? json{} : json(span.count());
}

/// Without `racks`, they are those of the cluster that is loaded.
std::vector<rackfit::rack_group> read_racks(session& context, record& message) {
    std::vector<rackfit::rack_group> racks;
    if (message.find("racks") || message.find("rack_size") || !context.has_state()) {
        racks.push_back({message["racks"].count(1), message["rack_size"].count(1)});
    } else {
        const rackfit::tree& shape = context.state().cluster.tree();
        for (const rackfit::domain_id rack : shape.domains(shape.slice_level())) {
            if (!shape.nodes(rack).empty()) racks.push_back({1, shape.nodes(rack).size()});
        }
    }
    if (const auto others = message.find("other_racks")) {
        others->for_each_member([&](const std::string& name, const field& count) {
            std::uint32_t size = 0;
            std::from_chars(name.data(), name.data() + name.size(), size);
            if (size == 0 || std::to_string(size) != name) {
                others->fail(io::excerpt(name), " is not a number of nodes");
            }
            racks.push_back({count.count(1), size});
        });
    }
    return message.object().require(normalised(rackfit::fleet{racks})).racks;
}

/// Works out the parts of the answer that are about a fleet.
class fleet_study {
public:
    fleet_study(session& context, record& message, json& reply)
        : message_{&message}, reply_{&reply}, machines_{read_racks(context, message)} {
        machines_.unavailability = message["unavailability"].number();
        message.read("rack_unavailability", machines_.rack_unavailability, &field::number);
        machines_ = require(normalised(machines_));
        std::uint32_t nodes = 0;
        for (const auto [racks, size] : machines_.racks) nodes += racks * size;
        reply["nodes"] = nodes;
    }

    void run() {
        const auto slice = message_->find("slice");
        bool is_compared = !slice;
        message_->read("compare", is_compared, &field::flag);
        job_.slice = slice ? slice->count(1) : 0;
        if (is_compared || !slice) add_comparison();
        job_.nodes = job_.slice;
        (*reply_)["slice"] = job_.slice;
        add_estimate(*reply_, job_.slice);
        message_->read("spares", job_.spares, &field::count, 0U);
        if (const auto nodes = message_->find("nodes")) add_job(nodes->count(1));
        if (const auto mtbf = message_->find("node_mtbf_days")) add_interruptions(read_days(*mtbf));
    }

private:
    template <class T>
    T require(const rackfit::result<T>& outcome) const {
        if (outcome.status() == rackfit::status::unknown)
            throw too_large{outcome.error().message()};
        return message_->object().require(outcome);
    }

    /// The quantiles are left out if they would take too long.
    void add_estimate(json& object, std::uint32_t slice) const {
        const rackfit::node_estimate usable = require(usable_nodes(machines_, slice));
        object["usable_nodes"] = usable.mean;
        object["deviation"] = usable.deviation();
        if (const auto spread =
                usable_distribution(machines_, slice, {.budget = {.work = 20'000'000}})) {
            for (const double chance : {0.01, 0.1, 0.5, 0.9, 0.99}) {
                object["quantiles"][fmt::format("{}", chance)] = spread->quantile(chance);
            }
        }
    }

    void add_comparison() {
        // The curves repeat this work at each step.
        rackfit::sizing_options options{.budget = {.work = rackfit::budget{}.work / curve_steps}};
        if (const auto list = message_->find("sizes")) {
            list->for_each([&](const field& each) { options.sizes.push_back(each.count(1)); });
            if (options.sizes.size() > most_sizes) list->fail("must be at most ", most_sizes);
        }
        message_->read("tolerance", options.tolerance, &field::number);
        const rackfit::slice_comparison compared = require(compare_slices(machines_, options));
        if (job_.slice == 0) job_.slice = compared.recommended.slice;
        json& reply = *reply_;
        reply["best"] = compared.best.slice;
        reply["recommended"] = compared.recommended.slice;
        reply["tolerance"] = options.tolerance;
        add_overtaking(compared, options.tolerance);
        const double right = std::clamp(2 * machines_.unavailability, 0.1, 1.0);
        reply["curve_to"] = right;
        for (const rackfit::slice_yield& each : compared.sizes) {
            json& row = reply["sizes"].emplace_back(json{{"slice", each.slice}});
            add_estimate(row, each.slice);
            row["curve"] = curve_of(each.slice, right);
        }
    }

    [[nodiscard]] json curve_of(std::uint32_t slice, double right) const {
        json points;
        fleet varied = machines_;
        for (unsigned step = 0; step <= curve_steps; ++step) {
            varied.unavailability = std::min(1.0, right * step / curve_steps);
            points.push_back(usable_nodes(varied, slice).value().mean);
        }
        return points;
    }

    /// Where the recommendation first falls out of the tolerance, as more nodes are down.
    void add_overtaking(const rackfit::slice_comparison& compared, double tolerance) {
        const rackfit::budget each_share{.work = rackfit::budget{}.work / compared.sizes.size()};
        json first;
        for (const rackfit::slice_yield& each : compared.sizes) {
            const auto point = overtaking_point(machines_, each.slice, compared.recommended.slice,
                                                {.lead = tolerance, .budget = each_share});
            if (!point) return;
            if (*point && (first.is_null() || **point < first["at"].get<double>())) {
                first = {{"by", each.slice}, {"at", **point}};
            }
        }
        if (!first.is_null()) (*reply_)["overtaken"] = first;
    }

    void add_job(std::uint32_t nodes) {
        job_.nodes = nodes;
        message_->read("spread", job_.spread, &field::flag);
        json& job = (*reply_)["job"];
        job["chance_of_fit"] = require(chance_of_fit(machines_, job_));
        job["chance_of_whole"] = require(chance_of_whole(machines_, job_));
        if (const auto target = message_->find("target")) {
            const auto spares = spares_needed(machines_, job_, target->number());
            job["spares_needed"] =
                spares.status() == rackfit::status::impossible ? json{} : json(require(spares));
        }
    }

    void add_interruptions(time_span node_mtbf) {
        rackfit::reliability parts{node_mtbf, machines_.unavailability};
        message_->read("rack_mtbf_days", parts.rack_mtbf, read_days);
        std::uint32_t reserve = 0;
        message_->read("reserve", reserve, &field::count, 0U);
        const auto add = [&](const char* part, rackfit::interruption_times times) {
            (*reply_)["interruptions"][part] = {{"any", write_span(times.any)},
                                                {"beyond_spares", write_span(times.beyond_spares)}};
        };
        const std::uint32_t largest = machines_.racks.back().size;
        add("slice", require(job_interruptions(parts, {job_.slice, job_.slice, job_.spares})));
        add("rack", require(rack_interruptions(parts, {{1, largest}}, reserve)));
        const rackfit::interruption_times of_job = require(job_interruptions(parts, job_));
        const bool has_job = reply_->contains("job");
        if (has_job) add("job", of_job);
        add("cluster", require(rack_interruptions(parts, machines_.racks, reserve)));
        if (const auto write = message_->find("write"); write && has_job) {
            add_training({.mtbi = of_job.any, .write = read_span(*write)});
        }
    }

    void add_training(rackfit::checkpointing costs) {
        message_->read("restart", costs.restart, read_span);
        const time_span best = require(best_interval(costs));
        json& training = (*reply_)["training"];
        training["best_interval"] = write_span(best);
        training["best_effective"] = require(effective_training_time(costs, best));
        if (const auto interval = message_->find("interval")) {
            training["effective"] = require(effective_training_time(costs, read_span(*interval)));
        }
    }

    record* message_;
    json* reply_;
    fleet machines_;
    job_shape job_;
};

json study_locality(record& message, time_span step) {
    const field& whole = message.object();
    rackfit::step_times steps{.local = step};
    if (const auto share = message.find("communication")) {
        const rackfit::step_profile measured{step, share->number(), message["bandwidth"].number()};
        steps.scattered = whole.require(step_time(measured, message["slowest_link"].number()));
    } else {
        steps.scattered = read_span(message["scattered_step"]);
    }
    const auto price = message.find("price");
    const auto gpus = static_cast<std::uint32_t>(price ? message["gpus"].whole(1, UINT32_MAX) : 0);
    const auto gain = whole.require(price_of_locality(steps, gpus, price ? price->number() : 0));
    json out{{"step", steps.local.count()},
             {"scattered_step", steps.scattered.count()},
             {"throughput", gain.throughput},
             {"hours", gain.hours}};
    if (price) out.update({{"per_hour", gain.per_hour}, {"per_day", gain.per_day}});
    return out;
}

/// A key that would have no effect is a mistake.
void check_companions(record& message) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 15> needs{{
        {"spread", "nodes"},
        {"target", "nodes"},
        {"rack_mtbf_days", "node_mtbf_days"},
        {"reserve", "node_mtbf_days"},
        {"write", "node_mtbf_days"},
        {"write", "nodes"},
        {"restart", "write"},
        {"interval", "write"},
        {"scattered_step", "step"},
        {"communication", "step"},
        {"bandwidth", "communication"},
        {"slowest_link", "communication"},
        {"price", "step"},
        {"price", "gpus"},
        {"gpus", "price"},
    }};
    const json& given = message.object().value();
    const auto has = [&](std::string_view key) {
        return given.contains(key) && !given[key].is_null();
    };
    for (const auto& [key, companion] : needs) {
        if (has(key) && !has(companion))
            message[key].fail("needs ", io::excerpt(companion), " too");
    }
}

int run_capacity(const invocation& call) {
    json message = message_for(call);
    session context;
    if (message.contains("cluster")) context.replace(load_state(call, message["cluster"]));
    message.erase("cluster");
    if (message.contains("unavailability")) message["compare"] = true;
    return ask_and_report(call, context, message, print_capacity);
}

}  // namespace

json capacity_operation(session& context, record& message) {
    check_companions(message);
    json reply = success();
    const auto step = message.find("step");
    try {
        if (!step || message.find("unavailability")) fleet_study{context, message, reply}.run();
    } catch (const too_large& fault) {
        return failure({rackfit::status::unknown, fault.what()});
    }
    if (step) reply["locality"] = study_locality(message, read_span(*step));
    message.finish();
    return reply;
}

command capacity_command() {
    using enum value_kind;
    return {
        .name = "capacity",
        .summary = "Compare slice sizes as nodes fail, and price interruptions and locality",
        .examples =
            "  rackfit capacity --racks 128 --rack-size 18 --unavailability 2%\n"
            "  rackfit capacity --cluster topology.conf --unavailability 2% --nodes 1024 \\\n"
            "      --slice 16 --spares 1 --node-mtbf 490 --write 30 --restart 600\n"
            "  rackfit capacity --step 1.39 --scattered-step 1.59 --gpus 10000 --price 13.3",
        .flags =
            {{"--racks", "/racks", number, "N", "Racks"},
             {"--rack-size", "/rack_size", number, "N", "Nodes in each"},
             {"--other-racks", "/other_racks", counts, "SIZE=N", "More racks, of another size"},
             {"--cluster", "/cluster", text, "FILE", "Take the racks from a file instead"},
             {"--unavailability", "/unavailability", number, "P", "The share of nodes down"},
             {"--rack-unavailability", "/rack_unavailability", number, "P",
              "The share of whole racks out"},
             {"--sizes", "/sizes", numbers, "N,...", "The slice sizes to choose from"},
             {"--tolerance", "/tolerance", number, "P", "What a larger slice may cost (1%)"},
             {"--slice", "/slice", number, "N", "The job's slice, if not the recommended one"},
             {"--nodes", "/nodes", number, "N", "A job's size, for its chances"},
             {"--spares", "/spares", number, "N", "Spares beside each slice"},
             {"--spread", "/spread", none, "", "At most one slice a rack"},
             {"--target", "/target", number, "P",
              "Find the spares that keep the job whole this often"},
             {"--node-mtbf", "/node_mtbf_days", number, "DAYS", "A node's mean time to failure"},
             {"--rack-mtbf", "/rack_mtbf_days", number, "DAYS", "The same for a whole rack"},
             {"--reserve", "/reserve", number, "N", "Nodes in reserve in each rack"},
             {"--write", "/write", seconds, "SECONDS", "How long a checkpoint stalls the job"},
             {"--restart", "/restart", seconds, "SECONDS", "How long the job takes to resume"},
             {"--interval", "/interval", seconds, "SECONDS", "Training between checkpoints"},
             {"--step", "/step", seconds, "SECONDS", "A training step, placed well"},
             {"--scattered-step", "/scattered_step", seconds, "SECONDS", "The same, scattered"},
             {"--communication", "/communication", number, "P",
              "Or the share of --step spent communicating,"},
             {"--bandwidth", "/bandwidth", number, "GB/S", "the link that this was measured on,"},
             {"--slowest-link", "/slowest_link", number, "GB/S", "and the scattered job's link"},
             {"--gpus", "/gpus", number, "N", "The job's GPUs"},
             {"--price", "/price", number, "AMOUNT", "Of one GPU-hour"}},
        .run = run_capacity};
}

}  // namespace cli
