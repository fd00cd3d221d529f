/// \file
/// The `batch` operation: the most valuable of several waiting jobs.

#include <set>
#include <string>
#include <vector>

#include <rackfit/place/batch.hpp>

#include "protocol.hpp"

namespace cli {

json batch_operation(session& context, record& message) {
    cluster& state = context.state().cluster;
    const planning common = read_planning(message);
    std::vector<pending_job> jobs;
    std::vector<rackfit::waiting_job> waiting;
    std::set<std::string> ids;
    message["jobs"].for_each([&](const field& each) {
        record members{each};
        rackfit::waiting_job& added = waiting.emplace_back();
        members.read("value", added.value, &field::whole, 0, rackfit::max_cost);
        const pending_job& job = jobs.emplace_back(read_job_or_gang(members, state, common.now));
        if (!ids.insert(job.id).second) each.fail(io::excerpt(job.id), " is listed twice");
        added.wanted = job.request;
        if (job.gang) added.wanted = *job.gang;
    });
    message.finish();

    const auto chosen = place_batch(state, waiting, {.now = common.now, .budget = common.budget});
    if (!chosen) return failure(chosen.error());
    json placed = json::array();
    json left = json::array();
    auto changes = state.transaction();
    for (std::size_t at = 0; at < jobs.size(); ++at) {
        const rackfit::role_list& roles = chosen->jobs[at];
        if (roles.empty()) {
            left.push_back(jobs[at].id);
            continue;
        }
        write_nodes_of(placed.emplace_back(json{{"id", jobs[at].id}}), roles, state.topology(),
                       jobs[at].gang.has_value());
        if (auto done = state.commit(jobs[at].id, roles, jobs[at].terms, {.now = common.now});
            !done)
            return failure(done.error());
    }
    json reply{{"status", "ok"},
               {"value", chosen->value},
               {"upper_bound", chosen->upper_bound},
               {"optimal", chosen->optimal},
               {"placed", std::move(placed)},
               {"waiting", std::move(left)}};
    if (common.commit) changes.commit();
    return reply;
}

}  // namespace cli
