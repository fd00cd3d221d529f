#pragma once

#include <concepts>
#include <cstddef>
#include <string>  // Declares std::hash, for integers too, and is far lighter than <functional>.
#include <type_traits>

namespace rackfit {

/// A value by which the host names something, a job or a domain: an integer or a string, say.
/// Messages print strings, integers, enumerations, and whatever has a `to_string` beside it.
/// Moving one must not throw, since undoing a change does that and cannot fail.
template <class T>
concept key = std::regular<T> && std::is_nothrow_move_constructible_v<T> &&
              std::is_nothrow_move_assignable_v<T> && requires(const T& value) {
                  { std::hash<T>{}(value) } -> std::convertible_to<std::size_t>;
              };

}  // namespace rackfit
