#pragma once

/// \file
/// The release. These are macros so that a host can ask for a later addition with `#if`.

// NOLINTBEGIN(modernize-macro-to-enum)
#define RACKFIT_VERSION_MAJOR 1  ///< A host keeps working even when this grows.
#define RACKFIT_VERSION_MINOR 0  ///< It grows when something is added.
#define RACKFIT_VERSION_PATCH 0  ///< It grows when a fault is mended.
// NOLINTEND(modernize-macro-to-enum)
