#pragma once

/// \file
/// Slurm's hostlists, such as "gpu[001-018,037],login1".

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/text/hostlist_pattern.hpp>

namespace rackfit::io {
namespace detail {

/// A name, split before its trailing number.
struct numbered_name {
    std::string_view prefix;
    std::string_view digits;

    explicit numbered_name(std::string_view name) {
        constexpr std::size_t most_digits = 18;  // So that the number and the next fit in 64 bits.
        const std::size_t count = name.size() - (name.find_last_not_of("0123456789") + 1);
        prefix = name.substr(0, name.size() - std::min(count, most_digits));
        digits = name.substr(prefix.size());
    }

    /// Whether the name is `steps` after this one in a range that starts here.
    [[nodiscard]] bool leads_to(const numbered_name& other, std::uint64_t steps) const {
        const std::string next = std::to_string(std::stoull(std::string{digits}) + steps);
        return other.digits ==
               std::string(std::max(digits.size(), next.size()) - next.size(), '0') + next;
    }
};

/// The inside of a bracket, for names with one prefix.
[[nodiscard]] inline std::string fold_numbers(std::span<const numbered_name> names) {
    std::string ranges;
    while (!names.empty()) {
        std::size_t count = 1;
        while (count < std::min<std::size_t>(names.size(), max_hostlist_range) &&
               names[0].leads_to(names[count], count)) {
            ++count;
        }
        ranges += text(ranges.empty() ? "" : ",", names[0].digits);
        if (count > 1) ranges += text("-", names[count - 1].digits);
        names = names.subspan(count);
    }
    return ranges;
}

}  // namespace detail

/// The names that a hostlist stands for, in Slurm's order, repeats included. It is `invalid` if the
/// list is malformed, or beyond a limit. It takes time in proportion to the names.
[[nodiscard]] inline result<std::vector<std::string>> expand_hostlist(std::string_view list) {
    return detail::guarded([&] {
        std::vector<std::string> names;
        detail::hostlist_pattern{list}.for_each(
            [&](std::string name) { names.push_back(std::move(name)); });
        return names;
    });
}

/// A hostlist that expands to exactly these names, in this order. It is `invalid` if a name is
/// empty or has a character that a hostlist would read as syntax. It takes linear time.
[[nodiscard]] inline result<std::string> compress_hostlist(std::span<const std::string> names) {
    std::vector<detail::numbered_name> split;
    for (const std::string& name : names) {
        if (name.empty() || name.find_first_of("[], \t\r\n") != std::string::npos) {
            return rackfit::detail::invalid("a hostlist cannot hold ", excerpt(name));
        }
        split.emplace_back(name);
    }
    std::string list;
    for (auto first = split.begin(); first != split.end();) {
        const auto last = std::find_if(first + 1, split.end(), [&](const auto& other) {
            return first->digits.empty() || other.digits.empty() || other.prefix != first->prefix;
        });
        list += detail::text(list.empty() ? "" : ",", first->prefix);
        list += last - first == 1 ? std::string{first->digits}
                                  : detail::text("[", detail::fold_numbers({first, last}), "]");
        first = last;
    }
    return list;
}

}  // namespace rackfit::io
