#pragma once

#include <cstdint>

#include <rackfit/model/refusal.hpp>
#include <rackfit/topology/tree.hpp>

namespace rackfit::detail {

[[nodiscard]] inline near_miss miss_at(const tree& shape, level_id level, domain_id domain,
                                       std::uint32_t short_by) {
    return {domain, short_by, shape.name(level), to_index(domain) - shape.domains(level).first()};
}

}  // namespace rackfit::detail
