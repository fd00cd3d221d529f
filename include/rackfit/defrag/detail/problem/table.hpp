#pragma once

#include <memory_resource>
#include <vector>

namespace rackfit::detail::defrag {

/// The standard one would put a container's copy in the default resource, and not in the host's.
template <class T>
struct table_allocator : std::pmr::polymorphic_allocator<T> {
    using std::pmr::polymorphic_allocator<T>::polymorphic_allocator;

    [[nodiscard]] table_allocator select_on_container_copy_construction() const { return *this; }
};

/// An array that grows with the cluster, and so lies in `defrag_options::memory`.
template <class T>
using table = std::vector<T, table_allocator<T>>;

}  // namespace rackfit::detail::defrag
