#pragma once

/// \file
/// Slurm's words for the state of a node or a job, long and short, in any letter case.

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
    // Slurm marks a node that it is powering up as not responding, which is no fault.
    const bool is_starting = contains(lower_case(state), "powering_up");
    for (const std::string_view part : parts) {
        if (!is_starting || !is_one_of(part, {"not_responding", "no_respond"}))
            add_state_word(node, part);
    }
    if (contains(state, "*")) node.down = true;
    if (state.find_first_of("!%$@^") != std::string_view::npos) node.cordoned = true;
    return node;
}

[[nodiscard]] inline node_condition read_node_state(const location& at, std::string_view state) {
    if (const auto node = parse_node_state(state)) return *node;
    at.fail(excerpt(state), " is not a state of a node");
}

/// Whether a job in this state has its nodes. Nothing if it is not known. `squeue --long` cuts a
/// state to eight letters.
[[nodiscard]] inline std::optional<bool> holds_nodes(std::string_view state) {
    constexpr std::string_view running =
        " running r completing cg configuring cf suspended s stopped st resizing rs signaling si ";
    constexpr std::string_view others =
        " pending pd completed cd cancelled ca failed f timeout to node_fail nf preempted pr"
        " boot_fail bf deadline dl out_of_memory oom requeued rq requeue_fed rf requeue_hold rh"
        " special_exit se revoked rv resv_del_hold rd stage_out so expediting ";
    if (contains(state, " ")) return std::nullopt;
    const std::string word = text(" ", lower_case(state), state.size() < 8 ? " " : "");
    if (contains(running, word)) return true;
    return contains(others, word) ? std::optional{false} : std::nullopt;
}

[[nodiscard]] inline bool read_job_state(const location& at, std::string_view state) {
    if (const auto holds = holds_nodes(state)) return *holds;
    at.fail(excerpt(state), " is not a state of a job");
}

}  // namespace rackfit::io::detail
