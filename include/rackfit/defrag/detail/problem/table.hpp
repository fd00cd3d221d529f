#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

namespace rackfit::detail::defrag {

/// As `std::pmr::polymorphic_allocator`, which would put a container's copy in the default resource
/// and not in the host's.
template <class T>
struct table_allocator {
    using value_type = T;

    table_allocator(std::pmr::memory_resource* source) noexcept : memory{source} {}

    template <class Other>
    table_allocator(const table_allocator<Other>& other) noexcept : memory{other.memory} {}

    [[nodiscard]] T* allocate(std::size_t count) {
        return static_cast<T*>(memory->allocate(count * sizeof(T), alignof(T)));
    }

    void deallocate(T* first, std::size_t count) noexcept {
        memory->deallocate(first, count * sizeof(T), alignof(T));
    }

    friend bool operator==(table_allocator, table_allocator) = default;

    std::pmr::memory_resource* memory;
};

/// An array that grows with the cluster, and so lies in `defrag_options::memory`.
template <class T>
using table = std::vector<T, table_allocator<T>>;

}  // namespace rackfit::detail::defrag
