#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <rackfit/model/request.hpp>

namespace rackfit {

/// One job of several roles, such as a trainer and its rollout workers, to be placed all or
/// nothing. Each role has its own request; one of 0 nodes is left out.
struct gang {
    std::vector<request> roles{};  ///< They have no bonds or caps on replicas of their own.

    /// How many times over the roles are wanted. That may make `max_roles` roles at most.
    std::uint32_t replicas = 1;

    /// The whole job lies in one domain of this level. Empty for no such rule.
    std::string within{};

    /// The most domains that all the roles touch between them.
    std::vector<span_limit> at_most{};

    /// Each replica lies in one domain of this level: a prefill and a decode group in one block,
    /// say.
    std::string replica_within{};

    /// The most domains that the roles of one replica touch between them.
    std::vector<span_limit> replica_at_most{};

    /// Spreads the replicas over fault domains: `{{"rack", 1}}` lets no two share a rack.
    std::vector<replica_cap> replicas_per{};

    /// Whether it says no more than its one role does.
    [[nodiscard]] bool is_plain() const { return roles.size() == 1 && *this == gang{roles}; }

    friend bool operator==(const gang&, const gang&) = default;
};

}  // namespace rackfit
