#pragma once

/// \file
/// The commands, as data. The command line is a client of the protocol: each flag fills one member
/// of a message, so a word means the same in both, and one piece of code validates it.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

enum class value_kind : std::uint8_t {
    none,     ///< A switch.
    number,   ///< A percent sign divides it by 100.
    seconds,  ///< A length of time, which may have a unit: s, m, h or d.
    text,     ///< Taken as it is.
    word,     ///< One of a fixed set, in which a dash stands for an underscore.
    texts,    ///< The flag may be repeated.
    numbers,  ///< The flag may be repeated, or the numbers separated by commas.
    counts,   ///< NAME=NUMBER. The flag may be repeated.
};

struct flag {
    std::string_view name;    ///< Without dashes in front, it is an argument by position.
    std::string_view member;  ///< A JSON pointer into the message.
    value_kind kind;
    std::string_view value_name;
    std::string_view help;
    bool required = false;
};

enum class cluster_use : std::uint8_t { none, reads, changes };

struct invocation;

struct command {
    std::string_view name;
    std::string_view summary;
    std::string_view examples;
    cluster_use cluster = cluster_use::none;
    std::vector<flag> flags{};
    int (*run)(const invocation&) = nullptr;  ///< Returns the exit status.
    bool has_text_output = true;              ///< Then `--json` asks for JSON in its place.
};

/// A command as it was typed.
struct invocation {
    struct setting {
        const flag* given;
        std::vector<std::string> values;
    };

    const command* chosen = nullptr;
    std::vector<setting> settings;
    std::string cluster;            ///< A path, or "-" for standard input.
    std::vector<std::string> with;  ///< More that is known of it.
    std::string topology;
    std::vector<std::string> levels;
    std::string nvlink_level;
    std::string save;
    bool commit = false;
    bool json = false;
    mutable bool has_saved = false;  ///< From then on, no fault may end in `exit_bad_input`.
};

inline constexpr int exit_done = 0;
inline constexpr int exit_no_fit = 1;
inline constexpr int exit_bad_input = 2;

command place_command();
command release_command();
command grow_command();
command set_terms_command();
command earliest_command();
command hold_command();
command release_hold_command();
command cordon_command();
command uncordon_command();
command tag_command();
command list_command();
command equip_command();
command defrag_command();
command maintain_command();
command why_command();
command show_command();
command repair_command();
command restore_command();
command reserve_command();
command health_command();
command carry_command();
command pack_command();
command capacity_command();
command simulate_command();
command replay_command();
command size_command();
command convert_command();
command diff_command();
command export_command();
command serve_command();
command reference_command();

/// All of them, in the order of the help.
std::vector<command> commands();

/// Runs the command, and reports any fault.
int run(const invocation& call);

}  // namespace cli
