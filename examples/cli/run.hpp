#pragma once

/// \file
/// What the commands share: reading the cluster, asking, saving, and the exit status.

#include <functional>

#include <rackfit/operate/follow.hpp>

#include "command.hpp"
#include "protocol.hpp"

namespace cli {

/// A cluster in any format; "-" is standard input. Warnings go to standard error.
[[nodiscard]] io::state load_state(const invocation& call, const std::string& path);

/// The cluster that the command names, if it takes one. Warnings go to standard error.
[[nodiscard]] session open_session(const invocation& call,
                                   rackfit::basic_changes<std::string>* changes = nullptr);

/// Saves the state for --save or --commit. False if neither was given.
bool save_if_asked(const invocation& call, session& context);

/// Sends the message. If the answer is `ok` it saves the state, where that was asked for, and calls
/// `report`, unless JSON was. Returns the exit status.
int ask_and_report(const invocation& call, session& context, const json& message,
                   const std::function<void(const json&)>& report);

/// The same, for an answer that the command has already.
int save_and_report(const invocation& call, session& context, const json& reply,
                    const std::function<void(const json&)>& report);

/// Tells the user if a change was only planned.
void note_if_unsaved(const invocation& call);

/// Names as a hostlist, or as JSON if a hostlist cannot hold them. It is safe to print.
[[nodiscard]] std::string name_list(const json& names);

}  // namespace cli
