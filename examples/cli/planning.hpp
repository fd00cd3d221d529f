#pragma once

/// \file
/// What the operations on defragmentation plans share.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <rackfit/defrag/execution.hpp>
#include <rackfit/defrag/options.hpp>
#include <rackfit/io/write_commands.hpp>
#include <rackfit/model/cost.hpp>

#include "command.hpp"
#include "protocol.hpp"

namespace cli {

using named_plan = rackfit::basic_defrag_plan<std::string>;
using arrival_list = std::vector<rackfit::basic_arrival<std::string>>;
using defrag_execution = rackfit::basic_execution<std::string>;

struct defrag_settings {
    rackfit::defrag_options options;
    std::function<std::int64_t(const cluster::job_type&, rackfit::disruption)> cost;
};

/// The members that say what may be disturbed, at what cost, and by which solver.
[[nodiscard]] defrag_settings read_defrag_settings(record& message, const planning& common,
                                                   const io::state& saved);

/// The same and `shrink`, which to a repair means one of its rungs.
[[nodiscard]] defrag_settings read_settings_for_room(record& message, const planning& common,
                                                     const io::state& saved);

/// `flags`, followed by those that fill these members.
[[nodiscard]] std::vector<flag> with_defrag_flags(std::vector<flag> flags);

/// Makes all the moves of a plan at once, and logs them.
[[nodiscard]] rackfit::result<> commit_and_log(io::state& saved, const named_plan& plan,
                                               const arrival_list& arrivals);

/// What a message wants done with its plan, besides describing it.
class plan_use {
public:
    /// It reads `take`, `as` and `describe`.
    plan_use(session& context, record& message, const planning& common);

    [[nodiscard]] std::optional<io::control_program> program() const noexcept { return program_; }
    [[nodiscard]] bool changes_state() const noexcept { return commits_ || name_; }

    /// Adds the whole `plan`, as `commit` takes it, if that was asked for.
    void describe(json& reply, const named_plan& plan, const arrival_list& arrivals) const;

    /// Adds the `commands`, if they were asked for. Call it before the state changes.
    void write_commands(json& reply, const named_plan& plan, const arrival_list& arrivals) const;

    /// Commits or takes the plan, if that was asked for.
    [[nodiscard]] rackfit::result<> enter(named_plan plan, const arrival_list& arrivals) const;

private:
    io::state* saved_;
    bool commits_;
    bool describes_ = false;
    std::optional<std::string> name_;
    std::optional<io::control_program> program_;
};

inline constexpr flag as_commands{
    "--as", "/as", value_kind::text, "PROGRAM",
    "Print the plan as a script for scontrol or kubectl. Nothing is run"};

/// Adds where the waiting jobs go, as `batch` says it, and for a lone one also as `place` does.
void write_target(json& reply, const named_plan& plan, const arrival_list& arrivals,
                  const rackfit::topology& named);

/// Adds the steps, and the moves and evictions that they come to.
void write_steps(json& reply, const std::vector<rackfit::basic_step<std::string>>& steps,
                 const rackfit::topology& named);

/// The answer for a plan: its target, its cost and its steps.
[[nodiscard]] json describe_plan(const named_plan& plan, const arrival_list& arrivals,
                                 const rackfit::topology& named);

void print_waves(const json& steps, const rackfit::topology& named);

/// Prints the steps wave by wave, and their cost.
void print_steps(const json& reply, const rackfit::topology& named);

}  // namespace cli
