#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace rackfit::detail {

/// Sorts the values, and drops repeats.
template <std::totally_ordered T>
void sort_unique(std::vector<T>& values) {
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// Sorts by a key that is worked out once for each value, and keeps equals in their order.
template <std::movable T, std::invocable<const T&> Key>
void sort_by(std::vector<T>& values, Key key) {
    std::vector<std::pair<std::invoke_result_t<Key, const T&>, std::size_t>> order;
    order.reserve(values.size());
    for (const T& value : values) order.emplace_back(key(value), order.size());
    std::sort(order.begin(), order.end());
    std::vector<T> sorted;
    sorted.reserve(values.size());
    for (const auto& each : order) sorted.push_back(std::move(values[each.second]));
    values = std::move(sorted);
}

}  // namespace rackfit::detail
