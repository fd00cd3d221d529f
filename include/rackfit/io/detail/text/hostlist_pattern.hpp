#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <rackfit/io/detail/text/faults.hpp>
#include <rackfit/io/limits.hpp>

namespace rackfit::io::detail {

inline constexpr std::string_view host_separators = ", \t\r\n";

/// Adds up what hostlists would expand to, and refuses too much.
struct expansion {
    std::uint64_t hosts = 0;
    std::uint64_t bytes = 0;

    expansion& operator+=(const expansion& more) {
        hosts += more.hosts;
        bytes += more.bytes;
        if (hosts > max_nodes) reject("there are more than ", max_nodes, " nodes");
        if (bytes > max_input_bytes) reject("the names take more than ", max_input_bytes, " bytes");
        return *this;
    }
};

/// A Slurm hostlist, parsed and measured but not yet expanded. It refers to its text.
class hostlist_pattern {
public:
    explicit hostlist_pattern(std::string_view list) {
        while (!list.empty()) {
            if (host_separators.find(list.front()) == std::string_view::npos) {
                items_.push_back(take_item(list));
            } else {
                list.remove_prefix(1);
            }
        }
    }

    [[nodiscard]] const expansion& size() const noexcept { return size_; }

    template <std::invocable<std::string> Visit>
    void for_each(Visit visit) const {
        for (const item& each : items_) {
            std::vector<position> odometer(each.brackets.size());
            do {
                visit(name_at(each, odometer));
            } while (advance(each, odometer));
        }
    }

private:
    struct range {
        std::uint64_t first;
        std::uint64_t count;
        std::size_t width;
    };
    struct bracket {
        std::string_view prefix;
        std::vector<range> ranges;
    };
    struct item {
        std::vector<bracket> brackets;
        std::string_view suffix;
    };
    struct position {
        std::size_t range = 0;
        std::uint64_t offset = 0;
    };

    item take_item(std::string_view& list) {
        item parsed;
        std::uint64_t hosts = 1;
        std::uint64_t longest = 0;
        for (;;) {
            const std::string_view literal = list.substr(0, list.find_first_of("[, \t\r\n"));
            list.remove_prefix(literal.size());
            longest += literal.size();
            if (!list.starts_with('[')) {
                parsed.suffix = literal;
                break;
            }
            const std::size_t close = list.find(']');
            if (close == std::string_view::npos)
                reject("hostlist: ", excerpt(list), " lacks a ']'");
            parsed.brackets.push_back({literal, parse_ranges(list.substr(1, close - 1))});
            list.remove_prefix(close + 1);
            std::uint64_t values = 0;
            std::size_t widest = 0;
            for (const range& each : parsed.brackets.back().ranges) {
                values += each.count;
                widest = std::max({widest, each.width, text(each.first + each.count - 1).size()});
            }
            constexpr std::uint64_t too_many = max_nodes + 1;
            hosts = std::min(hosts * std::min(values, too_many), too_many);
            longest += widest;
        }
        size_ += {hosts, hosts * longest};
        return parsed;
    }

    static std::vector<range> parse_ranges(std::string_view inside) {
        std::vector<range> ranges;
        for (std::size_t start = 0; start <= inside.size();) {
            const std::string_view part = inside.substr(start, inside.find(',', start) - start);
            const std::string_view low = part.substr(0, part.find('-'));
            const std::uint64_t first = parse_number(low, part);
            const std::uint64_t last = low.size() + 1 < part.size()
                                           ? parse_number(part.substr(low.size() + 1), part)
                                           : first;
            if (last < first) reject("hostlist: the range ", excerpt(part), " runs backwards");
            if (last - first >= max_hostlist_range) {
                reject("hostlist: the range ", excerpt(part), " has more than ", max_hostlist_range,
                       " values");
            }
            ranges.push_back({first, last - first + 1, low.size()});
            start += part.size() + 1;
        }
        return ranges;
    }

    /// Slurm skips leading blanks, yet counts them in the width.
    static std::uint64_t parse_number(std::string_view digits, std::string_view whole) {
        digits.remove_prefix(std::min(digits.find_first_not_of(" \t"), digits.size()));
        std::uint64_t value = 0;
        const char* const last = std::to_address(digits.end());
        const auto [end, fault] = std::from_chars(std::to_address(digits.begin()), last, value);
        if (fault != std::errc{} || end != last) {
            reject("hostlist: ", excerpt(whole), " is not a number or a range of numbers");
        }
        return value;
    }

    static std::string name_at(const item& pattern, const std::vector<position>& odometer) {
        std::string name;
        for (std::size_t i = 0; i < odometer.size(); ++i) {
            const range& values = pattern.brackets[i].ranges[odometer[i].range];
            const std::string digits = std::to_string(values.first + odometer[i].offset);
            name += pattern.brackets[i].prefix;
            name.append(std::max(values.width, digits.size()) - digits.size(), '0');
            name += digits;
        }
        return name += pattern.suffix;
    }

    /// In Slurm's order: the last bracket turns fastest, then the first, then the second.
    static bool advance(const item& pattern, std::vector<position>& odometer) {
        for (std::size_t turn = 0; turn < odometer.size(); ++turn) {
            const std::size_t wheel = (turn == 0 ? odometer.size() : turn) - 1;
            const std::vector<range>& ranges = pattern.brackets[wheel].ranges;
            position& at = odometer[wheel];
            if (++at.offset < ranges[at.range].count) return true;
            at.offset = 0;
            if (++at.range < ranges.size()) return true;
            at.range = 0;
        }
        return false;
    }

    std::vector<item> items_;
    expansion size_;
};

}  // namespace rackfit::io::detail
