#pragma once

#include <algorithm>
#include <concepts>
#include <vector>

namespace rackfit::detail {

/// Sorts the values, and drops repeats.
template <std::totally_ordered T>
void sort_unique(std::vector<T>& values) {
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace rackfit::detail
