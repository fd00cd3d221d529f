#pragma once

/// \file
/// Slurm's words for the state of a node or a job, long and short, in any letter case.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include <rackfit/io/detail/sources/findings.hpp>
#include <rackfit/io/detail/text/lines.hpp>

namespace rackfit::io::detail {

/// Adds what one state or flag means. False if it is not known.
inline bool add_state_word(node_condition& node, std::string_view word) {
    if (is_one_of(word,
                  {"down", "error", "fail", "failg", "failing", "future", "futr", "inval",
                   "invalid", "invalid_reg", "not_responding", "no_respond", "unknown", "unk"})) {
        node.down = true;
    } else if (is_one_of(word, {"draining", "drng"})) {
        node.cordoned = node.busy = true;
    } else if (is_one_of(word, {"drain", "drained", "maint", "maintenance", "reboot", "boot",
                                "reboot_requested", "reboot_issued", "power_down", "pow_dn",
                                "powering_down", "powring_dn", "perfctrs", "npc"})) {
        node.cordoned = true;
    } else if (is_one_of(word, {"allocated", "alloc", "mixed", "mix", "completing", "comp"})) {
        node.busy = true;
    } else if (is_one_of(word, {"reserved", "resv"})) {
        node.reserved = true;
    } else if (is_one_of(word, {"blocked", "block"})) {
        node.blocked = true;
    } else {
        // A node that is powered down to save energy is started when a job needs it.
        return is_one_of(
            word, {"idle",       "planned",  "plnd",          "cloud",          "external",
                   "ext",        "dynamic",  "dynamic_norm",  "dynamic_future", "powered_down",
                   "powered_dn", "power_up", "pow_up",        "powering_up",    "resume",
                   "resm",       "undrain",  "cancel_reboot", "canc_r",         "reboot_canceled"});
    }
    if (is_one_of(word, {"failg", "failing"})) node.busy = true;
    return true;
}

/// Reads "mix-", "down*" or "IDLE+DRAIN". Nothing unless the first word is known; a later one that
/// is not may be a newer flag, and is passed over.
[[nodiscard]] inline std::optional<node_condition> parse_node_state(std::string_view state) {
    constexpr std::string_view suffixes = "*~#!%$@^-+";
    node_condition node;
    const word_list parts = words(state, suffixes);
    if (parts.empty() || !add_state_word(node, parts.front())) return std::nullopt;
    for (const std::string_view part : parts) add_state_word(node, part);
    if (contains(state, "*")) node.down = true;
    if (state.find_first_of("!%$@^") != std::string_view::npos) node.cordoned = true;
    return node;
}

[[nodiscard]] inline node_condition read_node_state(const location& at, std::string_view state) {
    if (const auto node = parse_node_state(state)) return *node;
    at.fail(excerpt(state), " is not a state of a node");
}

/// Whether a job in this state has its nodes. Nothing if it is not known.
[[nodiscard]] inline std::optional<bool> holds_nodes(std::string_view state) {
    if (is_one_of(state, {"running", "r", "completing", "cg", "configuring", "cf", "suspended", "s",
                          "stopped", "st", "resizing", "rs", "signaling", "si"})) {
        return true;
    }
    constexpr std::string_view others =
        " pending pd completed cd cancelled ca failed f timeout to node_fail nf preempted pr"
        " boot_fail bf deadline dl out_of_memory oom requeued rq requeue_fed rf requeue_hold rh"
        " special_exit se revoked rv resv_del_hold rd stage_out so expediting ";
    if (contains(others, text(" ", lower_case(state), " "))) return false;
    return std::nullopt;
}

[[nodiscard]] inline bool read_job_state(const location& at, std::string_view state) {
    if (const auto holds = holds_nodes(state)) return *holds;
    at.fail(excerpt(state), " is not a state of a job");
}

/// Adds a tag such as "partition=gpu" for each item of a list.
inline void add_tags(node_report& node, std::string_view kind, std::string_view list) {
    for (const std::string_view each : words(list, ",")) {
        if (each != "(null)" && is_utf8(each)) node.tags.push_back(text(kind, "=", each));
    }
}

/// A node's own word on its topologies is "name:rack,other:spine:leaf". This is the path in the one
/// that is wanted, or else in the first.
[[nodiscard]] inline std::vector<std::string> path_in_topology(std::string_view list,
                                                               std::string_view wanted) {
    for (const std::string_view each : words(list, ",")) {
        const word_list parts = words(each, ":");
        if (parts.size() > 1 && parts.size() <= max_levels && is_utf8(each) &&
            (wanted.empty() || parts[0] == wanted)) {
            return {parts.begin() + 1, parts.end()};
        }
    }
    return {};
}

}  // namespace rackfit::io::detail
