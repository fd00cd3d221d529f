/// \file
/// The `commit` operation: enters what an earlier answer has described.

#include <optional>
#include <string>
#include <utility>

#include <rackfit/io/json/job.hpp>
#include <rackfit/io/json/plan.hpp>
#include <rackfit/operate/execute.hpp>

#include "planning.hpp"

namespace cli {
namespace {

rackfit::result<> commit_plan(io::state& saved, const field& plan, record& message) {
    auto run = io::read_execution<std::string>(plan, saved.cluster.topology());
    std::optional<std::string> name;
    message.read("take", name, &field::string);
    message.finish();
    return name ? take(saved.cluster, saved.plans, std::move(run.rest), *name,
                       std::move(run.arrivals))
                : commit_and_log(saved, run.rest, run.arrivals);
}

rackfit::result<> commit_job(cluster& state, const field& given, record& message) {
    const auto job = io::read_job<std::string>(given, state.topology());
    rackfit::commit_options options;
    bool adopts = false;
    message.read("adopt", adopts, &field::flag);
    message.read("hold", options.hold, &field::string);
    message.read("now", options.now, &field::seconds);
    message.finish();
    return adopts ? state.record(job.id, job.roles, job.terms)
                  : state.commit(job.id, job.roles, job.terms, options);
}

}  // namespace

json commit_operation(session& context, record& message) {
    const auto plan = message.find("plan");
    const auto done = plan ? commit_plan(context.state(), *plan, message)
                           : commit_job(context.state().cluster, message["job"], message);
    return done ? success() : failure(done.error());
}

}  // namespace cli
