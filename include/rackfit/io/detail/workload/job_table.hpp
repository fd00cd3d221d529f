#pragma once

/// \file
/// Jobs from a table with named columns: CSV, or the output of `sacct`.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/io/detail/text/table.hpp>
#include <rackfit/io/detail/text/time_text.hpp>
#include <rackfit/io/job_trace.hpp>
#include <rackfit/sim/detail/validate.hpp>

namespace rackfit::io::detail {

/// Takes the first line off a text.
inline std::string_view take_line(std::string_view& rest) noexcept {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    return line;
}

/// `sacct` without `--parsable` rules its columns with dashes under the header. This puts tabs
/// between them and blanks the ruler, so that lines keep their numbers. Other text is unchanged.
[[nodiscard]] inline std::string without_ruler(std::string_view content) {
    const std::size_t at = content.substr(0, 4096).find("\n---");
    if (at == std::string_view::npos) return std::string{content};
    std::string_view from_ruler = content.substr(at + 1);
    const std::string_view ruler = trim(take_line(from_ruler));
    if (ruler.find_first_not_of("- ") != std::string_view::npos) return std::string{content};
    std::string out;
    while (!content.empty()) {
        const std::string_view line = take_line(content);
        for (std::size_t column = 0; line.data() != ruler.data() && column < line.size();
             ++column) {
            const bool is_gap =
                column < ruler.size() && ruler[column] == ' ' && line[column] == ' ';
            out += is_gap ? '\t' : line[column];
        }
        out += '\n';
    }
    return out;
}

/// The words by which schedulers and spreadsheets say that there is no value.
[[nodiscard]] inline bool is_absent(std::string_view cell) {
    if (starts_like_number(cell)) return false;
    const std::string key = column_key(cell);
    return key.empty() || key == "unknown" || key == "none" || key == "unlimited" || key == "n/a" ||
           key == "na" || key == "null" || key.starts_with("partition");
}

[[nodiscard]] inline bool read_truth(std::string_view cell, bool /*has_point*/) {
    const std::string word = lower_case(cell);
    if (word == "true" || word == "yes" || word == "y" || word == "1") return true;
    if (word == "false" || word == "no" || word == "n" || word == "0") return false;
    reject(excerpt(cell), " is neither true nor false");
}

/// `sacct` writes 2,048 nodes as 2K, and 1,536 as 1.50K.
[[nodiscard]] inline std::int64_t read_node_count(std::string_view cell, bool has_point) {
    if (!cell.ends_with('K')) return read_whole(cell, has_point, 0, max_nodes);
    const double count = 1024 * read_number(cell.substr(0, cell.size() - 1), true);
    if (count < 0 || count > max_nodes || count != std::floor(count))
        reject(excerpt(cell), " is not a number of nodes up to ", max_nodes);
    return std::llround(count);
}

/// A spreadsheet saves a date without a format as days since 1900, which would pass for seconds.
[[nodiscard]] constexpr bool could_be_day_number(std::int64_t time) noexcept {
    return time >= 36'526 && time <= 54'789;  // The years 2000 to 2049.
}

[[noreturn]] inline void refuse_day_numbers(const table& rows, std::size_t column,
                                            const char* as_seconds) {
    rows.fail("column ", excerpt(rows.header()[column]),
              " could be a spreadsheet's day numbers: format them as 2024-01-31 23:59:00, ",
              "or name the column ", as_seconds, " if they are seconds");
}

inline void refuse_totals(const table& rows, std::size_t name) {
    if (column_key(rows.cell(0)) == "total" || column_key(rows.cell(name)) == "total") {
        rows.fail("this looks like a row of totals: remove it, or give it another name");
    }
}

class job_table_reader {
public:
    /// The table must outlive it.
    job_table_reader(table& rows, std::uint32_t gpus_per_node)
        : rows_{&rows},
          gpus_per_node_{gpus_per_node},
          id_{rows.find({"job_id", "job_id_raw", "id", "job", "name", "job_name"})},
          arrival_{rows.find({"arrival", "arrival_s", "arrival_time", "submit", "submit_time",
                              "submitted", "creation_time", "start", "start_time"})},
          start_{rows.find({"start", "start_time", "scheduled_time"})},
          end_{rows.find({"end", "end_time", "deletion_time"})},
          nodes_{rows.find({"nodes", "nnodes", "num_nodes", "node_num", "alloc_nodes"})},
          gpus_{rows.find({"gpus", "gpu_count", "gpu_num", "num_gpu", "num_gpus"})},
          slice_{rows.find({"slice", "segment", "segment_size"})},
          movable_{rows.find({"movable"})},
          priority_{rows.find({"priority"})},
          count_{rows.find({"count"})},
          is_sacct_{rows.find({"nnodes", "alloc_nodes"}) && rows.find({"job_id", "job_id_raw"})} {
        find(run_,
             {"seconds", "duration", "duration_s", "run_time", "service_sec", "elapsed_raw",
              "elapsed"},
             1);
        find(run_, {"minutes", "dur_min", "duration_min"}, 60);
        find(run_, {"hours", "duration_h"}, sim::hour);
        find(estimate_, {"estimate", "time_limit", "requested_time", "walltime"}, 1);
        find(estimate_, {"time_limit_raw"}, 60);
        if (!run_ && !(start_ && end_)) (void)rows.require({"duration"});
        if (!gpus_) nodes_ = nodes_ ? nodes_ : rows.require({"nodes"});
        // GPUs carry over to nodes of another size, but a slice is in the trace's own nodes.
        if (nodes_ && slice_) gpus_.reset();
    }

    [[nodiscard]] job_trace read() {
        job_trace trace{.has_arrivals = arrival_.has_value()};
        for (std::uint64_t row = 1; rows_->next(); ++row) {
            const std::string_view id = id_ ? rows_->cell(*id_) : "";
            if (is_sacct_ && id.find('.') != std::string_view::npos) continue;  // A job's step.
            refuse_totals(*rows_, id_.value_or(0));
            const auto count = count_ ? rows_->whole(*count_, 0, sim::max_jobs) : 1;
            if (std::ssize(trace.jobs) + count > sim::max_jobs) {
                rows_->fail("there are more than ", sim::max_jobs, " jobs");
            }
            auto job = read_job();
            if (!job) {
                trace.skipped += static_cast<std::uint64_t>(count);
                continue;
            }
            constexpr std::size_t longest_name = 200;
            job->name = id.empty() ? text("row", row) : cut(id, longest_name);
            trace.jobs.insert(trace.jobs.end(), static_cast<std::size_t>(count), *job);
        }
        if (!trace.jobs.empty() &&
            std::ranges::all_of(trace.jobs, could_be_day_number, &sim::job::arrival) &&
            arrival_ != rows_->find({"arrival_s"}))
            refuse_day_numbers(*rows_, *arrival_, "arrival_s");
        return trace;
    }

private:
    using column = std::optional<std::size_t>;

    struct duration_column {
        std::size_t number;
        std::int64_t unit;
    };

    void find(std::optional<duration_column>& found, std::initializer_list<std::string_view> names,
              std::int64_t unit) const {
        if (const column number = rows_->find(names); number && !found) found = {*number, unit};
    }

    [[nodiscard]] bool has(column number) const {
        return number && !is_absent(rows_->cell(*number));
    }

    [[nodiscard]] std::int64_t duration(duration_column in) const {
        return rows_->read(in.number, [&](std::string_view cell, bool has_point) {
            return read_duration(cell, has_point, in.unit);
        });
    }

    /// 0 if the job never ran.
    [[nodiscard]] std::int64_t run_time() const {
        if (start_ && !has(start_)) return 0;
        if (run_) return duration(*run_);
        if (!has(end_)) return 0;
        const auto seconds = rows_->read(*end_, read_time) - rows_->read(*start_, read_time);
        if (seconds < 0) rows_->fail("the job ends before it starts");
        return seconds;
    }

    [[nodiscard]] std::optional<sim::job> read_job() const {
        const auto nodes = gpus_
                               ? rackfit::detail::divide_up(
                                     static_cast<std::uint32_t>(rows_->whole(*gpus_, 0, max_nodes)),
                                     gpus_per_node_)
                               : static_cast<std::uint32_t>(rows_->read(*nodes_, read_node_count));
        sim::job job{.seconds = run_time(), .nodes = nodes};
        if (job.seconds == 0 || job.nodes == 0) return std::nullopt;
        if (arrival_) job.arrival = rows_->read(*arrival_, read_time);
        if (start_ && start_ != arrival_)
            job.recorded_wait = std::clamp<std::int64_t>(
                rows_->read(*start_, read_time) - job.arrival, 0, sim::max_span);
        if (const auto slice =
                has(slice_) ? rows_->whole(*slice_, is_sacct_ ? 0 : 1, max_nodes) : 0;
            slice > 0)
            job.slice = static_cast<std::uint32_t>(is_sacct_ ? std::min<std::int64_t>(slice, nodes)
                                                             : slice);
        if (estimate_ && has(estimate_->number)) job.estimate = duration(*estimate_);
        if (job.estimate == 0) job.estimate.reset();
        if (has(movable_)) job.movable = rows_->read(*movable_, read_truth);
        if (has(priority_)) {
            // Slurm's priorities are unsigned, and the few beyond this are all equally urgent.
            using limits = std::numeric_limits<std::int32_t>;
            const auto priority = rows_->whole(*priority_, limits::min(), std::int64_t{1} << 32U);
            job.priority =
                static_cast<std::int32_t>(std::min<std::int64_t>(priority, limits::max()));
        }
        if (auto valid = sim::detail::validate(job); !valid) rows_->fail(valid.error().message());
        return job;
    }

    table* rows_;
    std::uint32_t gpus_per_node_;
    column id_, arrival_, start_, end_, nodes_, gpus_, slice_, movable_, priority_, count_;
    bool is_sacct_;
    std::optional<duration_column> run_;
    std::optional<duration_column> estimate_;
};

}  // namespace rackfit::io::detail
