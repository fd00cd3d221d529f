#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "capacity_report.hpp"
#include "chart.hpp"
#include "text.hpp"

namespace cli {
namespace {

std::string percent(const json& share, int decimals = 1) {
    return fmt::format("{:.{}f}%", 100 * share.get<double>(), decimals);
}

/// Null is never.
std::string period(const json& seconds) {
    if (seconds.is_null()) return "never";
    const double minutes = seconds.get<double>() / 60;
    if (minutes < 2) return fmt::format("{:.3g} seconds", minutes * 60);
    if (minutes < 120) return fmt::format("{:.1f} minutes", minutes);
    if (minutes < 48 * 60) return fmt::format("{:.1f} hours", minutes / 60);
    return fmt::format("{:.1f} days", minutes / 60 / 24);
}

void print_sizes(const json& reply) {
    fmt::print("{:>5}  {:>12}  {:>6}  {:>9}  {:>15}\n", "slice", "usable nodes", "share",
               "deviation", "99% of the time");
    for (const json& row : reply["sizes"]) {
        const double usable = row["usable_nodes"];
        fmt::print("{:5}  {:12.1f}  {:>6}  {:9.1f}  {:>15}{}\n", row["slice"].get<int>(), usable,
                   percent(usable / reply["nodes"].get<double>()), row["deviation"].get<double>(),
                   row.contains("quantiles") ? row["quantiles"]["0.01"].dump() : "unknown",
                   row["slice"] == reply["recommended"] ? "  recommended" : "");
    }
    fmt::print("\nRun slices of {}: the largest size within {:g}% of the most usable nodes.\n",
               reply["recommended"].get<int>(), 100 * reply["tolerance"].get<double>());
    if (reply.contains("overtaken")) {
        fmt::print("Slices of {} overtake them above {} unavailability.\n",
                   reply["overtaken"]["by"].get<int>(), percent(reply["overtaken"]["at"], 2));
    }
}

void print_curves(const json& reply) {
    std::vector<curve> curves;
    for (const json& row : reply["sizes"]) {
        curve each{fmt::format("slices of {}", row["slice"].get<int>()), row["curve"]};
        for (double& share : each.shares) share /= reply["nodes"].get<double>();
        curves.insert(row["slice"] == reply["recommended"] ? curves.begin() : curves.end(), each);
    }
    fmt::print("\nUsable share of the nodes, against unavailability:\n");
    print_chart(curves, reply["curve_to"]);
}

void print_job(const json& job) {
    fmt::print(
        "The job fits on the idle cluster {} of the time, and its slices are all whole {}.\n",
        percent(job["chance_of_fit"], 2), percent(job["chance_of_whole"], 2));
    if (!job.contains("spares_needed")) return;
    if (job["spares_needed"].is_null()) {
        fmt::print("No rack has room for enough spares to reach the target.\n");
    } else {
        fmt::print("It needs {} beside each slice to reach the target.\n",
                   counted(job["spares_needed"], "spare"));
    }
}

void print_interruptions(const json& times) {
    fmt::print("\nMean time between interruptions:\n  {:8} {:>14}  {:>18}\n", "", "any",
               "with no spare left");
    for (const auto& [part, each] : times.items()) {
        fmt::print("  {:8} {:>14}  {:>18}\n", part, period(each["any"]),
                   period(each["beyond_spares"]));
    }
}

void print_training(const json& training) {
    fmt::print("\nBest interval between checkpoints: {}, for {} effective training time.\n",
               period(training["best_interval"]), percent(training["best_effective"]));
    if (training.contains("effective")) {
        fmt::print("The given interval has {}.\n", percent(training["effective"]));
    }
}

void print_locality(const json& gain) {
    fmt::print(
        "A step of {:.3g} s against {:.3g} s is {} more throughput, and saves {} of the hours.\n",
        gain["step"].get<double>(), gain["scattered_step"].get<double>(),
        percent(gain["throughput"]), percent(gain["hours"]));
    if (gain.contains("per_hour")) {
        fmt::print("At the given price that is {:.0f} an hour, and {:.0f} a day.\n",
                   gain["per_hour"].get<double>(), gain["per_day"].get<double>());
    }
}

}  // namespace

void print_capacity(const json& reply) {
    if (reply.contains("sizes")) {
        print_sizes(reply);
        print_curves(reply);
        fmt::print("\nSlices of {} can use {:.1f} of the {} nodes.\n", reply["slice"].get<int>(),
                   reply["usable_nodes"].get<double>(), reply["nodes"].get<int>());
    }
    if (reply.contains("job")) print_job(reply["job"]);
    if (reply.contains("interruptions")) print_interruptions(reply["interruptions"]);
    if (reply.contains("training")) print_training(reply["training"]);
    if (reply.contains("locality")) {
        if (reply.contains("sizes")) fmt::print("\n");
        print_locality(reply["locality"]);
    }
}

}  // namespace cli
