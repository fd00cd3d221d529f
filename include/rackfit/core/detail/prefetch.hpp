#pragma once

#include <cstddef>

namespace rackfit::detail {

/// Starts to load an object into the cache, where the compiler has a way to say so.
template <class T>
void prefetch([[maybe_unused]] const T& object) noexcept {
#if defined(__GNUC__)
    constexpr std::size_t cache_line = 64;
    const auto* const bytes = reinterpret_cast<const std::byte*>(&object);
    for (std::size_t at = 0; at < sizeof(T); at += cache_line) __builtin_prefetch(bytes + at);
#endif
}

}  // namespace rackfit::detail
