#pragma once

/// \file
/// Where items may go, beyond what fits.

#include <cstdint>
#include <vector>

namespace rackfit {

/// Some items that may go only in some bins. Both are known by their positions in the input.
struct restriction {
    std::vector<std::uint32_t> items{};  ///< Each may go in any of the bins.
    std::vector<std::uint32_t> bins{};   ///< For `pack_cheapest`, kinds of bin.
};

/// Each entry adds a dimension to the problem, and so slows the search as another resource would.
/// Say "no two of these ten" as one set, and not as 45 pairs.
struct packing_rules {
    /// An item that is in several keeps them all. They need a fixed set of bins, or kinds.
    std::vector<restriction> only_in{};

    /// Sets of items, no two of which may share a bin.
    std::vector<std::vector<std::uint32_t>> apart{};
};

}  // namespace rackfit
