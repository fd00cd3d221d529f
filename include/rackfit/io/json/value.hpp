#pragma once

/// \file
/// The type of a JSON value.

#include <optional>
#include <type_traits>

#include <nlohmann/json.hpp>

namespace rackfit::io {

/// A JSON value. An object keeps its members in the order in which they were added.
using json = nlohmann::ordered_json;

/// Writes a member unless it has its default value.
template <class T>
void put(json& object, const char* key, const T& value, const std::type_identity_t<T>& usual = {}) {
    if (value != usual) object[key] = value;
}

/// Writes a member if it has a value.
template <class T>
void put(json& object, const char* key, const std::optional<T>& value) {
    if (value) object[key] = *value;
}

}  // namespace rackfit::io
