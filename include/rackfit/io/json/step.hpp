#pragma once

/// \file
/// A step of a plan in JSON.

#include <rackfit/defrag/plan.hpp>
#include <rackfit/io/json/job.hpp>

namespace rackfit::io {

/// It must be "move", "stop", "resume", "evict" or "shrink".
[[nodiscard]] inline step_kind read_step_kind(const field& value) {
    using enum step_kind;
    return value.one_of<step_kind>(
        {{"move", move}, {"stop", stop}, {"resume", resume}, {"evict", evict}, {"shrink", shrink}});
}

/// An object with the kind, the job, its place in the order, and its nodes before and after.
template <saved_id JobId>
[[nodiscard]] json write_step(const basic_step<JobId>& step, const topology& named) {
    json object{
        {"kind", to_string(step.kind)}, {"id", detail::text(step.job)}, {"wave", step.wave}};
    put(object, "after", step.after);
    put(object, "cost", step.cost);
    object["from"] = detail::write_role_object(step.from, named);
    if (!step.to.empty()) object["to"] = detail::write_role_object(step.to, named);
    return object;
}

}  // namespace rackfit::io
