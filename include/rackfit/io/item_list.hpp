#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rackfit::io {

/// Some items that are alike.
struct item_row {
    std::vector<std::int64_t> size{};  ///< Of each of them: a number for each resource.
    std::uint32_t count = 1;           ///< How many there are. It may be 0.
    std::int64_t value = 1;            ///< Of each of them, for `pack_most_value`.
    std::string name{};                ///< Empty if the file gives none.

    friend bool operator==(const item_row&, const item_row&) = default;
};

/// The content of a file of things to pack.
struct item_list {
    std::vector<item_row> rows{};  ///< In the order of the file.

    /// Of each bin. A table has none.
    std::vector<std::int64_t> capacity{};

    /// The columns that the sizes came from. Only a table has them.
    std::vector<std::string> resources{};

    /// The row of each item: `pack(list.items(), list.capacity, {}, &item_row::size)`.
    [[nodiscard]] std::vector<const item_row*> items() const& {
        std::vector<const item_row*> all;
        for (const item_row& row : rows) all.insert(all.end(), row.count, &row);
        return all;
    }

    /// The pointers would outlive a temporary list.
    void items() const&& = delete;

    friend bool operator==(const item_list&, const item_list&) = default;
};

}  // namespace rackfit::io
