#pragma once

/// \file
/// Topologies, the cluster, and placement. The planners, the range views, the Boost.Graph adaptors
/// and the readers take longer to compile, so each is included by name.

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/cluster/fragmentation.hpp>
#include <rackfit/core/version.hpp>
#include <rackfit/model/expected_stay.hpp>
#include <rackfit/model/layout.hpp>
#include <rackfit/model/span.hpp>
#include <rackfit/place/blind.hpp>
#include <rackfit/place/earliest.hpp>
#include <rackfit/place/grow.hpp>
#include <rackfit/place/place.hpp>
#include <rackfit/rules/check.hpp>
#include <rackfit/topology/builder.hpp>
#include <rackfit/topology/presets.hpp>
#include <rackfit/topology/uniform.hpp>

#ifdef RACKFIT_SEPARATE_COMPILATION
extern template rackfit::result<rackfit::proposal, rackfit::refusal> rackfit::place(
    const cluster&, const request&, const place_options&);
#endif
