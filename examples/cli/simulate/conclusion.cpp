#include <cmath>
#include <cstdint>
#include <string>

#include <fmt/format.h>

#include "conclusion.hpp"
#include "table.hpp"
#include "terminal.hpp"
#include "text.hpp"

namespace cli::simulation {
namespace {

/// "120 (from 80 to 150)".
std::string with_range(const json& figure) {
    return fmt::format("{} (from {} to {})", std::llround(figure["mean"].get<double>()),
                       std::llround(figure["least"].get<double>()),
                       std::llround(figure["most"].get<double>()));
}

std::string wait_text(const json& seconds) {
    return seconds.is_null() ? "-" : duration_text(seconds.get<double>());
}

std::string wait_with_range(const json& figure) {
    return fmt::format("{} ({} to {})", wait_text(figure["mean"]), wait_text(figure["least"]),
                       wait_text(figure["most"]));
}

std::string verdict_text(const json& found) {
    const std::string amount = with_range(found["gpu_hours_gained"]);
    if (found["verdict"] == "none")
        return fmt::format(
            "There is no gain of even 0.1% in work done. The change in GPU-hours is {}.", amount);
    return fmt::format(
        "{} {} GPU-hours of work, or {:.1f}%, in these {}.",
        found["verdict"] == "gain" ? "rackfit gains"
                                   : "The gain depends on the assumptions and the seed. It is",
        amount, 100 * found["share_gained"].get<double>(), wait_text(found["period"]));
}

/// The reasons not to trust the conclusion.
std::string doubts_text(const json& replayed) {
    const json& error = replayed["baseline_error"];
    std::string doubts;
    if (const double dropped = mean_of(replayed["policies"][0], "dropped"); dropped > 0) {
        const json& largest = replayed["slicing"]["largest"];
        doubts = fmt::format(
            " {:.0f} of the jobs cannot run on this cluster, and are left out. The largest, {}, "
            "takes {} in slices of {}: check --cluster and --slice.",
            dropped, io::excerpt(largest["name"].get<std::string>()),
            counted(largest["nodes"], "node"), largest["slice"].get<std::uint32_t>());
    } else if (error["use"]["recorded"] > 1) {
        doubts = " The record uses more nodes than this cluster has.";
    }
    if (error["exceeds_gain"] == true)
        doubts += " The baseline misses the record's work by more than this gain.";
    if (error["exceeds_shortening"] == true)
        doubts += " The baseline misses the record's mean wait by more than rackfit shortens it.";
    return doubts;
}

json conclusion_section(const json& replayed) {
    const json& found = replayed["conclusion"];
    text_rows rows{{"Mean wait, by size", "recorded", "baseline", "rackfit"}};
    for (const json& each : found["waits"]) {
        rows.push_back({"up to " + counted(each["nodes"], "node"), wait_text(each["recorded"]),
                        wait_text(each["baseline"]),
                        each["candidate"].is_null() ? "-" : wait_with_range(each["candidate"])});
    }
    const json& wait = found["mean_wait"];
    json paragraphs{
        verdict_text(found),
        fmt::format("The mean wait is {}, against the baseline's {}.",
                    wait_with_range(wait["candidate"]), wait_with_range(wait["baseline_range"])),
        fmt::format(
            "Restarts caused by moves: {}. Each range is over all the seeds and assumptions.",
            with_range(found["restarts"]))};
    if (const std::string doubts = doubts_text(replayed); !doubts.empty())
        paragraphs.push_back("Take care." + doubts);
    return {{"title", "Conclusion"}, {"paragraphs", paragraphs}, {"rows", rows}};
}

json assumptions_section(const json& replayed) {
    text_rows rows{{"Jobs that can move", "restart", "GPU-hours gained", "mean wait", "restarts"}};
    for (const json& each : replayed["scenarios"]) {
        rows.push_back({fmt::format("{:.0f}%", 100 * each["movable"].get<double>()),
                        wait_text(each["restart"]), with_range(each["gpu_hours_gained"]),
                        wait_text(each["mean_wait"]["mean"]), with_range(each["restarts"])});
    }
    const json paragraphs{
        fmt::format(
            "The history has {} that ran, and {} that did not, which are left out. Jobs take "
            "whole nodes, in slices that each lie in one rack. That changes the size of {}, "
            "but not the node-hours. Work counts from the first submission to the last.",
            counted(replayed["jobs"], "job"), replayed["skipped"].get<std::uint64_t>(),
            counted(replayed["slicing"]["resized"], "job")),
        fmt::format("The record does not say which jobs can be moved, or how long a restart takes. "
                    "The conclusion's means are those of the first row. Each row has {}.",
                    counted(replayed["seeds"], "seed"))};
    return {{"title", "Assumptions"}, {"paragraphs", paragraphs}, {"rows", rows}};
}

json baseline_section(const json& replayed) {
    const json& error = replayed["baseline_error"];
    const json paragraphs = json::array({fmt::format(
        "The baseline is a policy like Slurm's blocks, with priority and backfill. It uses {:.1f}% "
        "of the node-hours, where the record has {:.1f}%; its mean wait is {}, "
        "where the record has {}.",
        100 * error["use"]["baseline"].get<double>(), 100 * error["use"]["recorded"].get<double>(),
        wait_text(error["mean_wait"]["baseline"]), wait_text(error["mean_wait"]["recorded"]))});
    return {{"title", "How far the baseline is from the record"},
            {"paragraphs", paragraphs},
            {"rows", json::array()}};
}

}  // namespace

json sections_of(const json& replayed) {
    return {conclusion_section(replayed), assumptions_section(replayed),
            baseline_section(replayed)};
}

void print_sections(const json& sections) {
    for (const json& each : sections) {
        fmt::print("{}\n", painted(each["title"].get<std::string>(), fmt::terminal_color::cyan));
        for (const json& paragraph : each["paragraphs"])
            fmt::print("{}\n", paragraph.get<std::string>());
        if (!each["rows"].empty()) print_rows(each["rows"].get<text_rows>());
        fmt::print("\n");
    }
}

}  // namespace cli::simulation
