/// \file
/// The command `reference`, which prints `docs/reference.md` from the lists that the program runs
/// on.

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "message.hpp"
#include "operations.hpp"

namespace cli {
namespace {

/// An item of a list. It names the key only if that is not the flag's own name.
std::string item_for(const flag& given) {
    std::string key{given.member.substr(1)};
    std::ranges::replace(key, '/', '.');
    if (key.starts_with("job.")) key.erase(0, key.find('.') + 1);
    const std::string_view word = given.name.substr(given.name.find_first_not_of('-'));
    return fmt::format("- `{}{}{}`{}: {}\n", given.name, given.value_name.empty() ? "" : " ",
                       given.value_name, key == underscored(word) ? "" : " (`" + key + "`)",
                       given.help);
}

/// A flag that several commands share is listed once, under them all.
void print_flags(const std::vector<command>& all) {
    std::vector<std::pair<std::string, std::string>> sections;
    for (const command& each : all) {
        for (const flag& given : each.flags) {
            const std::string item = item_for(given);
            std::vector<std::string_view> users;
            for (const command& other : all) {
                if (std::ranges::count(other.flags, item, item_for) > 0)
                    users.push_back(other.name);
            }
            if (users.front() != each.name) continue;
            const std::string title = fmt::format("{}", fmt::join(users, ", "));
            const auto known =
                std::ranges::find(sections, title, &decltype(sections)::value_type::first);
            (known == sections.end() ? sections.emplace_back(title, "") : *known).second += item;
        }
    }
    for (const auto& [title, items] : sections) fmt::print("\n**{}**\n\n{}", title, items);
}

int run_reference(const invocation& /*call*/) {
    fmt::print(
        "# Commands, flags and messages\n\n`rackfit reference` prints this page. "
        "[The program](program.md) says what all commands and messages share.\n\n## Commands\n\n");
    const std::vector<command> all = commands();
    for (const command& each : all) fmt::print("- `{}`: {}\n", each.name, each.summary);
    fmt::print(
        "\n## Flags\n\nA flag fills the key of its own name in a message, or the key in brackets. "
        "The keys that describe a new job lie under `job`.\n");
    print_flags(all);
    fmt::print(
        "\n## Messages\n\nThe operation, `op`, takes the keys of its command's flags, and any that "
        "are "
        "named here. A planner changes the state only with `commit`.\n\n");
    for (const operation& each : operations()) {
        fmt::print("- **`{}`**{}{}{}{}\n", each.name, each.takes.empty() ? "" : " ", each.takes,
                   each.gives.empty() ? "" : " → ", each.gives);
    }
    return exit_done;
}

}  // namespace

command reference_command() {
    return {.name = "reference",
            .summary = "Print every command, flag and message, as Markdown",
            .examples = "  rackfit reference | less",
            .run = run_reference,
            .has_text_output = false};
}

}  // namespace cli
