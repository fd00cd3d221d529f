#pragma once

/// \file
/// Why a node is not free.

#include <array>
#include <cstdint>
#include <string_view>

namespace rackfit {

/// A fact about a node. The facts are independent: a node that is down may still run a rank.
enum class node_flag : std::uint8_t {
    down,      ///< It has failed.
    cordoned,  ///< It is sound, but takes no new work.
    tainted,   ///< It has a taint, and takes only the work that tolerates it.
    held,      ///< It is in a hold.
    reserve,   ///< It is in its rack's reserve.
    running,   ///< A rank of some job is on it.
    spare,     ///< It is a spare of some job.
    fenced,    ///< It lies in a domain that some job has to itself.
};

/// Every flag.
inline constexpr std::array all_flags{node_flag::down,  node_flag::cordoned, node_flag::tainted,
                                      node_flag::held,  node_flag::reserve,  node_flag::running,
                                      node_flag::spare, node_flag::fenced};

/// A tag that starts with this is a *taint*, and the rest of it is the taint's name.
inline constexpr std::string_view taint_prefix = "taint=";

/// A cluster records why a node is cordoned as tags that start with this. Only `set_cordoned`
/// should change them.
inline constexpr std::string_view cordon_prefix = "rackfit/cordon=";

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
    std::uint32_t avoided = 0;     ///< In `avoid`. This cause comes before all others.
    std::uint32_t tainted = 0;     ///< By a taint that is not tolerated. It follows `cordoned`.

    friend bool operator==(const exclusions&, const exclusions&) = default;
};

}  // namespace rackfit
