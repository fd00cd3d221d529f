#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace oracle {

/// Whether items of these sizes fit in these rooms, by trying every way.
inline bool packs(std::span<const std::uint32_t> items, std::vector<std::uint32_t>& rooms) {
    if (items.empty()) return true;
    for (std::uint32_t& room : rooms) {
        if (room < items.front()) continue;
        room -= items.front();
        const bool fits = packs(items.subspan(1), rooms);
        room += items.front();
        if (fits) return true;
    }
    return false;
}

}  // namespace oracle
