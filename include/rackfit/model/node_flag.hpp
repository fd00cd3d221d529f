#pragma once

/// \file
/// Why a node is not free.

#include <array>
#include <cstdint>

namespace rackfit {

/// A fact about a node. The facts are independent: a node that is down may still run a rank.
enum class node_flag : std::uint8_t {
    down,      ///< It has failed.
    cordoned,  ///< It is sound, but takes no new work.
    held,      ///< It is in a hold.
    reserve,   ///< It is in its rack's reserve.
    running,   ///< A rank of some job is on it.
    spare,     ///< It is a spare of some job.
    fenced,    ///< It lies in a domain that some job has to itself.
};

/// Every flag.
inline constexpr std::array all_flags{node_flag::down,    node_flag::cordoned, node_flag::held,
                                      node_flag::reserve, node_flag::running,  node_flag::spare,
                                      node_flag::fenced};

/// The nodes that a request may not use. Each is counted once, under the first cause that applies.
struct exclusions {
    std::uint32_t unselected = 0;  ///< Outside the selector, the filter, or a `replan`'s racks.
    std::uint32_t down = 0;        ///< They have failed.
    std::uint32_t cordoned = 0;    ///< They take no new work.
    std::uint32_t held = 0;        ///< In a hold that the request may not enter.
    std::uint32_t reserve = 0;     ///< In a rack's reserve.
    std::uint32_t busy = 0;        ///< A job runs on them, or keeps them.
    std::uint32_t shared = 0;      ///< Free, but the request is exclusive and the domain is in use.
    std::uint32_t no_domain = 0;   ///< Free, but in no known domain of the slice level.
    std::uint32_t avoided =
        0;  ///< The request names them in `avoid`. This cause comes before all others.

    friend bool operator==(const exclusions&, const exclusions&) = default;
};

}  // namespace rackfit
