/// \file
/// The operations that carry a taken plan out, step by step.

#include <cstdint>
#include <optional>
#include <string>

#include <rackfit/operate/execute.hpp>

#include "planning.hpp"

namespace cli {
namespace {

defrag_execution& read_execution(session& context, record& message) {
    const field name = message["plan"];
    defrag_execution* const found = find_plan(context.state().plans, name.string());
    if (found == nullptr) name.fail("there is no plan ", io::excerpt(name.string()));
    return *found;
}

}  // namespace

json next_steps_operation(session& context, record& message) {
    const cluster& state = context.state().cluster;
    const defrag_execution& run = read_execution(context, message);
    std::optional<std::int64_t> now;
    message.read("now", now, &field::seconds);
    message.finish();
    const auto steps = next_steps(state, run, now);
    if (!steps) return failure(steps.error());
    json reply = success();
    json& list = reply["steps"] = json::array();
    for (const auto& step : *steps) list.push_back(io::write_step(step, state.topology()));
    return reply;
}

json report_operation(session& context, record& message) {
    using enum rackfit::step_outcome;
    defrag_execution& run = read_execution(context, message);
    const rackfit::basic_step<std::string> step{.kind = io::read_step_kind(message["kind"]),
                                                .job = message["id"].string()};
    const auto how = message["outcome"].one_of<rackfit::step_outcome>(
        {{"done", done}, {"failed", failed}, {"declined", declined}});
    std::optional<std::int64_t> now;
    message.read("now", now, &field::seconds);
    message.finish();
    auto due = run.rest.steps;
    std::erase_if(due, [&](const auto& each) {
        return how != done || each.job != step.job || each.kind != step.kind;
    });
    io::state& saved = context.state();
    const auto moves = moves_in(saved.cluster, due, now ? now : run.rest.time);
    if (const auto noted = report(saved.cluster, run, step, how, now); !noted)
        return failure(noted.error());
    log_moves(saved.moves, moves);
    return success();
}

json replan_operation(session& context, record& message) {
    cluster& state = context.state().cluster;
    defrag_execution& run = read_execution(context, message);
    planning common;
    message.read("now", common.now, &field::seconds);
    message.read("budget", common.budget.work, read_work);
    defrag_settings settings = read_settings_for_room(message, common, context.state());
    settings.options.limits.earlier = earlier_moves(state, context.state().moves, run.history);
    message.finish();
    const auto again = replan(state, run, settings.cost, settings.options);
    return again ? describe_plan(run.rest, run.arrivals, state.topology())
                 : failure(again.error(), state.topology());
}

json finish_operation(session& context, record& message) {
    const defrag_execution& run = read_execution(context, message);
    std::optional<std::int64_t> now;
    message.read("now", now, &field::seconds);
    message.finish();
    cluster& state = context.state().cluster;
    const auto ended = finish(state, context.state().plans, run.name, now);
    if (!ended) return failure(ended.error());
    json reply = success();
    write_target(reply, ended->rest, ended->arrivals, state.topology());
    return reply;
}

json abandon_operation(session& context, record& message) {
    const defrag_execution& run = read_execution(context, message);
    message.finish();
    const auto stopped = abandon(context.state().cluster, context.state().plans, run.name);
    if (!stopped) return failure(stopped.error());
    json reply = success();
    json& ids = reply["released"] = json::array();
    for (const auto& job : *stopped) ids.push_back(job.id);
    return reply;
}

}  // namespace cli
