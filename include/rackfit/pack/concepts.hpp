#pragma once

#include <concepts>
#include <functional>
#include <ranges>
#include <type_traits>

namespace rackfit {

/// A whole number. Count fractions in a smaller unit: thousandths of a GPU, say.
template <class T>
concept scalar_size =
    std::integral<std::remove_cvref_t<T>> && !std::same_as<std::remove_cvref_t<T>, bool>;

/// A whole number for each resource, in the same order for every item and bin.
template <class T>
concept vector_size = std::ranges::input_range<T> && scalar_size<std::ranges::range_value_t<T>>;

/// The size of an item, or the capacity of a bin: one number, or one for each resource.
template <class T>
concept any_size = scalar_size<T> || vector_size<T>;

/// `SizeOf` gives the size of each element of `Range`.
template <class Range, class SizeOf>
concept sized_by = std::ranges::input_range<Range> &&
                   any_size<std::invoke_result_t<SizeOf&, std::ranges::range_reference_t<Range>&>>;

/// `ValueOf` gives a whole number for each element of `Range`.
template <class Range, class ValueOf>
concept valued_by =
    std::ranges::input_range<Range> &&
    scalar_size<std::invoke_result_t<ValueOf&, std::ranges::range_reference_t<Range>&>>;

}  // namespace rackfit
