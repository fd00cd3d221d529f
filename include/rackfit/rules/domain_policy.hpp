#pragma once

/// \file
/// Policies choose among placements of equal span. They never cost a job a wider span.
///
/// A policy gives each candidate domain a score, and the least wins; equal scores go to the first
/// domain. A job that fits in one leaf gets the best-scored such leaf of the whole cluster, except
/// that `end_together` scores only a sample of a large one.
/// Otherwise domains are taken from the widest level down, each time the best-scored ones that
/// still allow the least span.

#include <concepts>
#include <cstdint>
#include <tuple>
#include <type_traits>

#include <rackfit/core/ids.hpp>

namespace rackfit {

/// A domain that could take some of the job.
struct candidate {
    domain_id domain{};  ///< A block, a rack or any other domain above the nodes.
    level_id level{};    ///< That of the domain. Only scores of one level are compared.
    std::uint32_t free =
        0;  ///< The nodes in it that this request may use; for a portion, its ranks that fit.
    std::uint32_t size = 0;  ///< All its nodes.
};

/// Gives a `candidate` a score of any ordered type, and the same one each time.
template <class Policy>
concept placement_policy =
    std::regular_invocable<const Policy&, const candidate&> &&
    std::totally_ordered<std::invoke_result_t<const Policy&, const candidate&>>;

/// The domains with the least room, which keeps the others whole. This is the default.
struct best_fit {
    /// The fewer nodes it has free, the lower.
    constexpr std::uint32_t operator()(const candidate& each) const noexcept { return each.free; }
};

/// The first domains, in the order of the topology.
struct first_fit {
    /// The earlier it comes, the lower.
    constexpr domain_id operator()(const candidate& each) const noexcept { return each.domain; }
};

/// The domains with the most room, which leaves a job space to grow and to be repaired.
struct most_free {
    /// The more nodes it has free, the lower.
    constexpr std::uint32_t operator()(const candidate& each) const noexcept { return ~each.free; }
};

/// A policy in which each of `policies` breaks the ties of those before it.
template <placement_policy... Policies>
[[nodiscard]] constexpr auto prefer(Policies... policies) {
    return [=](const candidate& each) { return std::make_tuple(policies(each)...); };
}

}  // namespace rackfit
