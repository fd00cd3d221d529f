#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "queue.hpp"

namespace cli {
namespace {

using queued_job = rackfit::basic_queued_job<std::string>;

const queued_job* find_queued(const json& job, const io::state& saved) {
    if (!job.contains("id") || job.contains("nodes") || job.contains("roles") ||
        job.contains("portion"))
        return nullptr;
    const auto found = std::ranges::find_if(
        saved.queue, [&](const queued_job& each) { return job["id"] == each.id; });
    return found == saved.queue.end() ? nullptr : &*found;
}

json spelt_out(const queued_job& waiting, const io::state& saved) {
    json job = io::write_queued_job(waiting, saved.cluster.topology());
    job.erase("reason");
    return job;
}

void complete(json& job, const io::state& saved) {
    const queued_job* const waiting = find_queued(job, saved);
    if (waiting == nullptr) return;
    json whole = spelt_out(*waiting, saved);
    whole.merge_patch(job);
    job = std::move(whole);
}

}  // namespace

bool is_queued(const json& job, const io::state& saved) {
    return find_queued(job, saved) != nullptr;
}

std::optional<json> with_queued_jobs(const json& message, session& context) {
    if (!context.has_state() || context.state().queue.empty() || !message.contains("op"))
        return std::nullopt;
    const bool is_whole_queue = message["op"] == "batch" && !message.contains("jobs");
    if (!is_whole_queue && !message.contains("job") && !message.contains("jobs"))
        return std::nullopt;

    const io::state& saved = context.state();
    json completed = message;
    if (completed.contains("job")) complete(completed["job"], saved);
    if (completed.contains("jobs")) {
        for (json& job : completed["jobs"]) complete(job, saved);
    }
    if (!is_whole_queue) return completed;
    json& jobs = completed["jobs"] = json::array();
    for (const queued_job& each : saved.queue) {
        if (saved.cluster.find_job(each.id) == nullptr) jobs.push_back(spelt_out(each, saved));
    }
    return completed;
}

}  // namespace cli
