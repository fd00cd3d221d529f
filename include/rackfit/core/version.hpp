#pragma once

/// \file
/// The release. These are macros so that a host can ask for a later addition with `#if`.

// NOLINTBEGIN(modernize-macro-to-enum)
#define RACKFIT_VERSION_MAJOR 2  ///< It grows when the changelog has steps to upgrade.
#define RACKFIT_VERSION_MINOR 0  ///< It grows when something is added.
#define RACKFIT_VERSION_PATCH 0  ///< It grows when a fault is mended.
// NOLINTEND(modernize-macro-to-enum)

#define RACKFIT_VERSION "2.0.0"  ///< All three, as text.
