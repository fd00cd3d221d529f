#pragma once

/// \file
/// Stops a compiler that would otherwise fail deep inside the headers. An `#error` lets it go on,
/// and a missing file does not. Apple's clang 15 is clang 16.

#if (defined(__clang__) && __clang_major__ < 16 - defined(__apple_build_version__)) || \
    (defined(__GNUC__) && ((!defined(__clang__) && __GNUC__ < 11) || __cplusplus < 202002L))
#error "rackfit needs GCC 11 or clang 16, or later, with -std=c++20"
#include <stopped by the error above>
#endif
