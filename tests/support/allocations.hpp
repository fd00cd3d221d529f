#pragma once

/// \file
/// Counts and fails allocations. Only `test-memory` links the `operator new` that does so, since it
/// takes the place of the address sanitizer's own.

#include <cstddef>
#include <optional>

namespace support {

struct allocation_counts {
    std::size_t calls = 0;
    std::size_t live_bytes = 0;

    /// If it is set, this many more calls succeed, and the next throws `std::bad_alloc` and clears
    /// it.
    std::optional<std::size_t> fail_after{};
};

/// For one thread.
allocation_counts& allocations() noexcept;

}  // namespace support
