#pragma once

/// \file
/// Times and durations as schedulers and spreadsheets write them, in whole seconds.

#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include <rackfit/core/limits.hpp>
#include <rackfit/io/detail/text/number_text.hpp>

namespace rackfit::io::detail {

/// Takes numbers and marks off the front of a text.
class time_scanner {
public:
    explicit time_scanner(std::string_view source) noexcept : rest_{source} {}

    [[nodiscard]] bool is_done() const noexcept { return is_sound_ && rest_.empty(); }

    bool skip(std::string_view marks) noexcept {
        if (rest_.empty() || marks.find(rest_.front()) == std::string_view::npos) return false;
        rest_.remove_prefix(1);
        return true;
    }

    void expect(std::string_view marks) noexcept { is_sound_ = skip(marks) && is_sound_; }

    /// A number that is missing or above `most` spoils the scan.
    std::int64_t number(std::uint32_t most) noexcept {
        std::uint32_t value = 0;
        const auto [end, fault] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        is_sound_ = is_sound_ && fault == std::errc{} && value <= most;
        rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
        return is_sound_ ? value : 0;
    }

    void skip_fraction() noexcept {
        if (!skip(".,")) return;
        while (skip("0123456789")) {
        }
    }

private:
    std::string_view rest_;
    bool is_sound_ = true;
};

/// Seconds east of Greenwich, from "Z", "+02", "+02:00", "+0200" or nothing.
[[nodiscard]] inline std::int64_t scan_zone(time_scanner& in) noexcept {
    in.skip(" ");
    const bool is_west = in.skip("-");
    if (in.skip("Z") || (!is_west && !in.skip("+"))) return 0;
    const std::int64_t first = in.number(1400);
    std::int64_t minutes = first > 14 ? first / 100 * 60 + first % 100 : first * 60;
    if (in.skip(":")) minutes += in.number(59);
    return (is_west ? -60 : 60) * minutes;
}

/// A date with the year first, and perhaps a time of day and a zone. Without a zone it is UTC.
[[nodiscard]] inline std::optional<std::int64_t> parse_date(std::string_view cell) noexcept {
    namespace chrono = std::chrono;
    time_scanner in{cell};
    const chrono::year year{static_cast<int>(in.number(9999))};
    in.expect("-/.");
    const chrono::month month{static_cast<unsigned>(in.number(12))};
    in.expect("-/.");
    const chrono::year_month_day date{year, month,
                                      chrono::day{static_cast<unsigned>(in.number(31))}};
    std::int64_t seconds = 0;
    if (in.skip("T ")) {
        seconds = 3600 * in.number(23);
        in.expect(":");
        seconds += 60 * in.number(59);
        if (in.skip(":")) seconds += in.number(60);
        in.skip_fraction();
        seconds -= scan_zone(in);
    }
    if (!in.is_done() || !date.ok() || year < chrono::year{1970}) return std::nullopt;
    return chrono::seconds{chrono::sys_days{date}.time_since_epoch()}.count() + seconds;
}

/// A number of units, each `unit` seconds long. Any positive amount is a second at least.
[[nodiscard]] inline std::int64_t read_seconds(std::string_view cell, bool has_point,
                                               std::int64_t unit) {
    const double seconds = read_number(cell, has_point) * static_cast<double>(unit);
    if (seconds < 0 || seconds > static_cast<double>(max_seconds)) {
        reject(excerpt(cell), " is not from 0 to ", max_seconds, " seconds");
    }
    return seconds > 0 && seconds < 1 ? 1 : std::llround(seconds);
}

[[nodiscard]] inline bool looks_like_date(std::string_view cell) noexcept {
    return cell.find_first_of(":/") != std::string_view::npos ||
           std::ranges::count(cell, '-') > 1 ||
           (std::ranges::count(cell, '.') == 2 && !groups_thousands(cell, '.'));
}

/// Seconds from any epoch, or a date.
[[nodiscard]] inline std::int64_t read_time(std::string_view cell, bool has_point) {
    if (!looks_like_date(cell)) return read_seconds(cell, has_point, 1);
    const auto time = parse_date(cell);
    if (!time || *time < 0)
        reject(excerpt(cell), " is not a time: write it as 2024-01-31 23:59:00");
    return *time;
}

/// A number of units, or as Slurm writes one: MM:SS, HH:MM:SS or D-HH:MM:SS.
[[nodiscard]] inline std::int64_t read_duration(std::string_view cell, bool has_point,
                                                std::int64_t unit) {
    if (cell.find(':') == std::string_view::npos) return read_seconds(cell, has_point, unit);
    constexpr std::uint32_t most = 1'000'000;
    time_scanner in{cell};
    std::int64_t seconds = in.number(most);
    const bool has_days = in.skip("-");
    if (has_days) seconds = 24 * seconds + in.number(23);
    in.expect(":");
    seconds = 60 * seconds + in.number(59);
    if (in.skip(":")) {
        seconds = 60 * seconds + in.number(59);
    } else if (has_days) {
        seconds *= 60;
    }
    in.skip_fraction();
    if (!in.is_done()) reject(excerpt(cell), " is not a duration: write it as 1-23:59:00");
    return seconds;
}

}  // namespace rackfit::io::detail
