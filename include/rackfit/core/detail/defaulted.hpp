#pragma once

#include <type_traits>

namespace rackfit::detail {

/// Converts to a default-initialised `T`, all of whose members must have initialisers. That equals
/// `T{}`, for which g++ first clears a large object with an instruction that takes longer to start
/// than writing each member does.
template <class T>
struct defaulted {
    operator T() const noexcept(std::is_nothrow_default_constructible_v<T>) {
        T value;
        return value;
    }
};

}  // namespace rackfit::detail
