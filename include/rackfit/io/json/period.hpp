#pragma once

/// \file
/// A period in JSON.

#include <rackfit/io/json/field.hpp>
#include <rackfit/model/hold.hpp>

namespace rackfit::io {

/// The members `from` and `until`. Without one, the period is open at that end.
[[nodiscard]] inline period read_period(record& members) {
    period during;
    members.read("from", during.from, &field::seconds);
    members.read("until", during.until, &field::seconds);
    return during;
}

/// Adds `from` and `until`, but for an end that is open.
inline void write_period(json& object, period during) {
    put(object, "from", during.from);
    put(object, "until", during.until, max_seconds);
}

}  // namespace rackfit::io
