#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <rackfit/core/error.hpp>

namespace rackfit {

/// The bin of an item that was left out.
inline constexpr std::uint32_t no_bin = std::numeric_limits<std::uint32_t>::max();

/// Where each item goes. Items and listed bins are known by their positions in the input. Bins
/// that are opened as needed are numbered from 0, with no gaps.
struct packing {
    /// The bin of each item, or `no_bin`.
    std::vector<std::uint32_t> bin_of{};

    /// The bins that hold something.
    std::uint32_t bins_used = 0;

    /// The items of each bin, in rising order, as far as the last bin that is used.
    [[nodiscard]] std::vector<std::vector<std::uint32_t>> contents() const {
        std::vector<std::vector<std::uint32_t>> bins;
        for (std::uint32_t item = 0; item < bin_of.size(); ++item) {
            const std::uint32_t bin = bin_of[item];
            if (bin == no_bin) continue;
            if (bin >= bins.size()) bins.resize(bin + 1);
            bins[bin].push_back(item);
        }
        return bins;
    }

    friend bool operator==(const packing&, const packing&) = default;
};

/// Why nothing was packed, and which item is to blame if one is.
class pack_error : public error {
public:
    /// It is implicit, so any `error` converts to one that blames no item.
    pack_error(error cause, std::optional<std::uint32_t> item = {})
        : error{std::move(cause)}, item_{item} {}

    /// The position in the input of the item to blame, if one is.
    [[nodiscard]] std::optional<std::uint32_t> item() const noexcept { return item_; }

private:
    std::optional<std::uint32_t> item_;
};

}  // namespace rackfit
