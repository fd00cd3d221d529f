#pragma once

/// \file
/// What `rackfit simulate` compares, and the forms in which it reports.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <rackfit/io/job_trace.hpp>
#include <rackfit/sim/generate.hpp>
#include <rackfit/sim/options.hpp>
#include <rackfit/sim/outcome.hpp>
#include <rackfit/sim/policy.hpp>

#include "command.hpp"
#include "protocol.hpp"

namespace cli::simulation {

namespace sim = rackfit::sim;

struct named_policy {
    std::string name;
    sim::policy policy;
};

/// From which each seed draws its workload.
struct workload_spec {
    std::optional<io::job_trace> trace;
    sim::job_mix mix = sim::mixed_mix();
    std::uint32_t jobs = 8000;
    sim::assumptions assumed;
    std::optional<double> load;
    std::optional<double> demand;  ///< In nodes, in place of `load`.
    bool is_full_queue = false;

    std::optional<sim::fault_log> faults;
    /// Without it, the log names this cluster's nodes.
    std::optional<std::uint32_t> fault_servers;
    std::optional<sim::failure_model> failures;
};

struct study {
    rackfit::topology racks;
    workload_spec inputs{};
    std::vector<named_policy> policies{};
    sim::options costs{};
    std::uint32_t first_seed = 1;
    std::uint32_t seeds = 3;
    std::uint32_t threads = 1;
    std::optional<double> gpu_hour_price{};
};

/// Every policy's outcome for every seed.
using outcomes = std::vector<std::vector<sim::outcome>>;

/// The topology of `cluster`, a file; or else so many `racks`.
[[nodiscard]] rackfit::topology read_simulated_racks(const invocation& call, record& message);

/// The same for `serve`, where the cluster is the one that is loaded.
[[nodiscard]] rackfit::topology read_simulated_racks(session& context, record& message);

/// `usual` lists the policies, in case the message does not.
[[nodiscard]] study read_study(rackfit::topology racks, record& message, files_by files,
                               const json& usual);

/// Those of the studies' flags that have these names, or all; after `others`.
[[nodiscard]] std::vector<flag> study_flags(const std::vector<std::string_view>& names = {},
                                            const std::vector<flag>& others = {});

/// Does nothing without a path.
void write_report(const std::optional<field>& path, const std::function<std::string()>& content);

[[nodiscard]] sim::workload draw_workload(const study& plan, std::uint64_t seed);
[[nodiscard]] std::uint32_t gpus_per_node(const rackfit::topology& racks);

/// On several threads, with a progress bar if standard error is a terminal.
[[nodiscard]] outcomes run_study(const study& plan);

/// The answer of `--json`, from which the other forms are made.
[[nodiscard]] json summarise(const study& plan, const outcomes& runs);

void print_table(const json& summary);
[[nodiscard]] std::string to_csv(const json& summary);
[[nodiscard]] std::string to_svg(const json& summary);

/// One page that needs no other file. Its charts and rack maps are of the first seed.
[[nodiscard]] std::string to_html(json summary, const study& plan, const outcomes& runs);

}  // namespace cli::simulation
