#pragma once

/// \file
/// Copies a caller's sizes into tables, and checks them. Nothing after this is a template.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <ranges>
#include <string>
#include <string_view>

#include <rackfit/core/result.hpp>
#include <rackfit/pack/concepts.hpp>
#include <rackfit/pack/detail/problem/size_table.hpp>
#include <rackfit/pack/limits.hpp>
#include <rackfit/pack/packing.hpp>

namespace rackfit::detail {

template <scalar_size Number>
[[nodiscard]] constexpr bool is_amount(Number number, amount most) noexcept {
    const auto exact = static_cast<wide_amount>(number);
    return exact >= 0 && exact <= most;
}

/// "18" or "(4, 96, 512)".
[[nodiscard]] inline std::string size_text(size_view size) {
    std::string parts;
    for (const amount each : size) parts += text(parts.empty() ? "" : ", ", each);
    return size.size() == 1 ? parts : text("(", parts, ")");
}

/// Reads one size at a time, without allocating.
class size_reader {
public:
    /// False if the size is beyond a limit.
    template <any_size Size>
    [[nodiscard]] bool read(Size&& size) {
        count_ = 0;
        if constexpr (scalar_size<Size>) {
            return append(size);
        } else {
            for (const auto part : size) {
                if (!append(part)) return false;
            }
            return count_ > 0;
        }
    }

    [[nodiscard]] size_view size() const noexcept { return {parts_.data(), count_}; }

    /// Why the last `read` failed.
    [[nodiscard]] static error fault(std::string_view owner) {
        return invalid(owner, " must be 1 to ", max_dimensions, " numbers, each from 0 to ",
                       max_size);
    }

private:
    template <scalar_size Number>
    bool append(Number number) noexcept {
        if (count_ == max_dimensions || !is_amount(number, max_size)) return false;
        parts_[count_++] = static_cast<amount>(number);
        return true;
    }

    std::array<amount, max_dimensions> parts_{};
    std::size_t count_ = 0;
};

[[nodiscard]] inline error too_many(std::string_view noun) {
    return invalid("there may be at most ", max_items, " ", noun, "s, with ", max_size_numbers,
                   " numbers in all");
}

[[nodiscard]] inline error wrong_dimensions(std::string_view owner, std::size_t has,
                                            std::string_view other, std::size_t wanted) {
    return invalid(owner, " has ", counted(has, "dimension"), ", but ", other, " has ", wanted);
}

template <std::ranges::range Range>
[[nodiscard]] std::size_t size_if_known([[maybe_unused]] Range& elements) {
    if constexpr (std::ranges::sized_range<Range>) {
        return static_cast<std::size_t>(std::ranges::size(elements));
    } else {
        return 0;
    }
}

/// The size of each element. `noun` is "item" or "bin". An error's index is the element's.
template <class Range, class SizeOf>
    requires sized_by<Range, SizeOf>
[[nodiscard]] result<size_table, pack_error> read_sizes(Range&& elements, SizeOf size_of,
                                                        std::string_view noun) {
    const std::size_t expected = size_if_known(elements);
    size_table table;
    size_reader reader;
    for (auto&& element : elements) {
        const std::uint32_t index = table.size();
        if (!reader.read(std::invoke(size_of, element))) {
            return pack_error{size_reader::fault(text("the size of ", noun, " ", index)), index};
        }
        const size_view size = reader.size();
        const std::size_t count = std::max(expected, std::size_t{index} + 1);
        if (index == 0) table = size_table{static_cast<std::uint32_t>(size.size())};
        if (count > max_items || count * table.dimensions() > max_size_numbers) {
            return too_many(noun);
        }
        if (index == 0) table.reserve(count);
        if (size.size() != table.dimensions()) {
            return pack_error{wrong_dimensions(text(noun, " ", index), size.size(),
                                               text(noun, " 0"), table.dimensions()),
                              index};
        }
        table.push_back(size);
    }
    return table;
}

}  // namespace rackfit::detail
