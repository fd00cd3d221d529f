#pragma once

#include <concepts>
#include <string>

namespace rackfit::io {

/// What a saved state can name its jobs by. An integer is saved as its decimal text.
template <class T>
concept saved_id = std::same_as<T, std::string> || (std::integral<T> && !std::same_as<T, bool>);

}  // namespace rackfit::io
