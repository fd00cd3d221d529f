#pragma once

#include <cstdint>

namespace rackfit {

/// How to choose among the bins that have room for an item; ties go to the first. Resources are
/// compared as shares of the largest capacity, so their units do not matter.
enum class fit_rule : std::uint8_t {
    first,        ///< The bin with the lowest number.
    best,         ///< The least room left, summed over the resources.
    worst,        ///< The most room left.
    dot_product,  ///< The greatest dot product of size and room. For scalars this is `worst`.
    norm,         ///< The least Euclidean norm of the room left. For scalars this is `best`.
};

/// In what order a greedy rule takes the items.
enum class item_order : std::uint8_t {
    given,       ///< Online: no item's bin depends on the items after it.
    decreasing,  ///< The largest first, by the sum of its shares.
    by_bin,      ///< Each bin in turn takes the item that the rule likes best, until none fits.
};

/// For `pack_greedily`. The defaults make best fit decreasing.
struct greedy_options {
    fit_rule rule = fit_rule::best;             ///< Which bin an item goes to.
    item_order order = item_order::decreasing;  ///< Which item goes next.
};

}  // namespace rackfit
