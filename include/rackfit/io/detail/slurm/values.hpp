#pragma once

/// \file
/// Slurm's spellings of times, resources and constraints.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <rackfit/io/detail/sources/job_draft.hpp>
#include <rackfit/io/detail/text/lines.hpp>
#include <rackfit/io/detail/text/time_text.hpp>

namespace rackfit::io::detail {

/// The seconds in "2-10:00:00", "10:00:00", "10:00" or so many minutes. Nothing for "UNLIMITED".
[[nodiscard]] inline std::optional<std::int64_t> parse_time_limit(std::string_view limit) {
    const auto seconds = guarded([&] { return read_duration(limit, true, 60); });
    return seconds && *seconds > 0 ? std::optional{*seconds} : std::nullopt;
}

/// Seconds since 1970, or a date. Slurm prints dates in the local time zone, and by default names
/// none.
[[nodiscard]] inline std::optional<std::int64_t> parse_slurm_time(std::string_view value) {
    if (is_digits(value)) return to_count(value) == 0U ? std::nullopt : to_count(value);
    const std::optional<std::time_t> as_utc = parse_date(value);
    constexpr std::size_t date_and_hour = 13;
    if (value.find_first_of("Z+-", date_and_hour) != std::string_view::npos) return as_utc;
    std::tm parts{};
    if (!as_utc || ::gmtime_r(&*as_utc, &parts) == nullptr) return std::nullopt;
    parts.tm_isdst = -1;
    return std::max<std::int64_t>(std::mktime(&parts), 0);
}

/// Slurm's priorities take 32 bits without a sign, and `priority/basic` counts down from the top.
/// This keeps them apart near both ends, and in order.
[[nodiscard]] constexpr std::int32_t narrowed_priority(std::uint32_t priority) noexcept {
    constexpr std::uint32_t quarter = 1U << 30U;
    return static_cast<std::int32_t>(priority >= 3 * quarter ? priority - 2 * quarter
                                                             : std::min(priority, quarter));
}

struct gres_count {
    std::uint32_t gpus = 0;
    std::string type{};      ///< If they all have one.
    bool has_parts = false;  ///< It names shards or MPS shares of GPUs.
};

/// The GPUs in "gpu:a100:4(S:0-1),nic:2", "gres/gpu:4", "gres:gpu" or "gpu(CNT:4)".
[[nodiscard]] inline gres_count parse_gres(std::string_view list) {
    std::string bare;
    for (bool is_outside = true; const std::string_view part : split(list, "()")) {
        if (is_outside || part.starts_with("CNT:")) bare += part.substr(is_outside ? 0 : 3);
        is_outside = !is_outside;
    }
    gres_count count;
    for (const std::string_view item : words(bare, ",")) {
        word_list parts = words(item, ":/=");
        std::erase_if(
            parts, [](std::string_view part) { return is_one_of(part, {"gres", "no_consume"}); });
        if (parts.empty()) continue;
        count.has_parts = count.has_parts || is_one_of(parts[0], {"shard", "mps"});
        if (!is_word(parts[0], "gpu")) continue;
        const auto number = to_count(parts.back());
        const std::string_view type = parts.size() > (number ? 2U : 1U) ? parts[1] : "";
        count.type = count.gpus == 0 || type == count.type ? type : "";
        count.gpus = std::min(count.gpus + std::min(number.value_or(1), max_nodes), max_nodes);
    }
    return count;
}

/// An amount in "cpu=8,mem=64G,gres/gpu=4", or 0. Memory is in MiB, and others count K as 1,024.
[[nodiscard]] inline std::int64_t tres_amount(std::string_view list, std::string_view name) {
    for (const std::string_view item : words(list, ",")) {
        const word_list pair = split(item, "=");
        if (pair.size() != 2 || pair[0] != name || pair[1].empty()) continue;
        const std::size_t unit = std::string_view{"KMGTP"}.find(pair[1].back());
        const bool has_unit = unit != std::string_view::npos;
        double amount =
            to_finite(std::string{pair[1].substr(0, pair[1].size() - (has_unit ? 1 : 0))})
                .value_or(0);
        if (has_unit)
            amount = std::ldexp(amount, 10 * (static_cast<int>(unit) + (name == "mem" ? -1 : 1)));
        return std::llround(std::clamp(amount, 0.0, 1e12));
    }
    return 0;
}

/// The parts of a constraint between the separators that lie outside parentheses.
[[nodiscard]] inline word_list outer_parts(std::string_view constraint,
                                           std::string_view separators) {
    word_list parts;
    std::size_t start = 0;
    bool is_inside = false;
    for (std::size_t at = 0; at <= constraint.size(); ++at) {
        const std::string_view each = constraint.substr(at, 1);
        is_inside = each == "(" || (is_inside && each != ")");
        if (each.empty() || (!is_inside && contains(separators, each))) {
            parts.push_back(constraint.substr(start, at - start));
            start = at + 1;
        }
    }
    return parts;
}

/// A constraint such as "a&(b|c)" or "(a&b)|c". Nothing for one with counts or brackets, or that
/// mixes operators without parentheses.
[[nodiscard]] inline std::optional<node_filter> parse_features(std::string_view constraint) {
    const bool is_choice = outer_parts(constraint, "|").size() > 1;
    const std::string_view inner = is_choice ? "&," : "|";
    node_filter filter;
    for (const std::string_view part : outer_parts(constraint, is_choice ? "|" : "&,")) {
        const bool is_bracketed = part.starts_with('(') && part.ends_with(')');
        node_term term;
        for (const std::string_view name :
             is_bracketed ? split(part.substr(1, part.size() - 2), inner) : word_list{part}) {
            if (name.empty() || name.find_first_of("&,|()[]*!") != std::string_view::npos)
                return std::nullopt;
            if (is_choice || term.empty()) term.push_back({"feature"});
            term.back().values.emplace_back(name);
        }
        is_choice ? filter.any.push_back(std::move(term))
                  : filter.all.push_back(std::move(term.front()));
    }
    return filter;
}

}  // namespace rackfit::io::detail
