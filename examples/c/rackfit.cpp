#include <algorithm>
#include <concepts>
#include <cstdint>
#include <exception>
#include <list>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/core/version.hpp>
#include <rackfit/operate/execute.hpp>
#include <rackfit/place/place.hpp>
#include <rackfit/topology/builder.hpp>

#include "arguments.hpp"
#include "handles.hpp"
#include "rackfit.h"

using namespace rackfit_c;

namespace {

rackfit_status fail(rackfit_status status, std::string_view message,
                    rackfit_error* error) noexcept {
    if (error != nullptr)
        error->message[message.copy(error->message, sizeof error->message - 1)] = 0;
    return status;
}

rackfit_status to_c(rackfit::status status) noexcept {
    switch (status) {
        case rackfit::status::ok:
            return RACKFIT_OK;
        case rackfit::status::blocked:
            return RACKFIT_BLOCKED;
        case rackfit::status::impossible:
            return RACKFIT_IMPOSSIBLE;
        case rackfit::status::unknown:
            return RACKFIT_UNKNOWN;
        case rackfit::status::conflict:
            return RACKFIT_CONFLICT;
        case rackfit::status::invalid:
            break;
    }
    return RACKFIT_INVALID;
}

/// Runs the body of a call. What a bad argument throws ends here.
template <std::invocable Body>
rackfit_status guard(rackfit_error* error, Body body) noexcept {
    try {
        const rackfit::result<> done = body();
        return done ? RACKFIT_OK : fail(to_c(done.status()), done.error().message(), error);
    } catch (const std::bad_alloc&) {
        return fail(RACKFIT_NO_MEMORY, "there is not enough memory", error);
    } catch (const std::exception& fault) {
        return fail(RACKFIT_INVALID, fault.what(), error);
    }
}

rackfit::error named(const rackfit::refusal& refused, const rackfit_cluster& cluster) {
    return {refused.status(), refused.message(cluster.state.topology())};
}

void write_nodes(const rackfit_cluster& cluster, const rackfit::placement& placed,
                 std::uint32_t* nodes) noexcept {
    std::ranges::transform(placed.nodes, nodes,
                           [&](rackfit::node_id node) { return cluster.index_of[to_index(node)]; });
}

/// A plan has no evictions, since none is allowed.
rackfit_step_kind to_c(rackfit::step_kind kind) noexcept {
    if (kind == rackfit::step_kind::stop) return RACKFIT_STOP;
    return kind == rackfit::step_kind::resume ? RACKFIT_RESUME : RACKFIT_MOVE;
}

rackfit::execution& execution_of(const rackfit_plan& plan) noexcept {
    return *find_plan(plan.owner->plans, plan.name);
}

void free_handle(const rackfit_plan* plan) noexcept {
    plan->owner->handles.remove_if([plan](const rackfit_plan& each) { return &each == plan; });
}

}  // namespace

const char* rackfit_version() {
    return RACKFIT_VERSION;
}

rackfit_status rackfit_create(const char* const* levels, size_t level_count,
                              const char* const* paths, size_t node_count,
                              rackfit_cluster** created, rackfit_error* error) {
    return guard(error, [&]() -> rackfit::result<> {
        given(created, "created");
        given(paths, "paths");
        rackfit::hierarchy shape;
        for (const char* name : std::span{given(levels, "levels"), level_count}) {
            shape.levels.push_back({given(name, "a level")});
        }
        const auto path_of = [&](size_t at) {
            return std::span{paths + at * level_count, level_count};
        };
        rackfit::topology_builder builder{shape};
        for (size_t at = 0; at < node_count && builder.ok(); ++at) {
            std::vector<std::optional<std::string>> path;
            for (const char* label : path_of(at)) {
                path.push_back(label != nullptr ? std::optional<std::string>{label} : std::nullopt);
            }
            builder.add_path(path);
        }
        const auto topology = std::move(builder).build();
        if (!topology) return topology.error();

        auto made = std::make_unique<rackfit_cluster>(rackfit_cluster{rackfit::cluster{*topology}});
        made->index_of.resize(node_count);
        for (std::uint32_t at = 0; at < node_count; ++at) {
            made->node_at.push_back(*topology->find_node(path_of(at).back()));
            made->index_of[to_index(made->node_at.back())] = at;
        }
        *created = made.release();
        return {};
    });
}

void rackfit_destroy(rackfit_cluster* cluster) {
    delete cluster;
}

rackfit_status rackfit_set_down(rackfit_cluster* cluster, uint32_t node, bool down,
                                rackfit_error* error) {
    return guard(error, [&] {
        const rackfit::node_id found = node_at(cluster, node);
        return cluster->state.set_down(found, down);
    });
}

rackfit_status rackfit_set_tag(rackfit_cluster* cluster, uint32_t node, const char* tag,
                               bool present, rackfit_error* error) {
    return guard(error, [&] {
        const rackfit::node_id found = node_at(cluster, node);
        return cluster->state.set_tag(found, given(tag, "tag"), present);
    });
}

rackfit_status rackfit_set_cordoned(rackfit_cluster* cluster, uint32_t node, bool cordoned,
                                    rackfit_error* error) {
    return guard(error, [&] {
        const rackfit::node_id found = node_at(cluster, node);
        return cluster->state.set_cordoned(found, cordoned);
    });
}

rackfit_status rackfit_set_capacity(rackfit_cluster* cluster, uint32_t node,
                                    const rackfit_resources* has, rackfit_error* error) {
    return guard(error, [&] {
        const rackfit::node_id found = node_at(cluster, node);
        const auto& [gpus, cpu, memory] = *given(has, "has");
        return cluster->state.set_capacity(found, {gpus, cpu, memory});
    });
}

rackfit_status rackfit_set_time(rackfit_cluster* cluster, int64_t now, rackfit_error* error) {
    return guard(error, [&]() -> rackfit::result<> {
        if (now < 0 || now > rackfit::max_seconds)
            throw std::invalid_argument{"now: it is out of range"};
        given(cluster, "cluster")->now = now;
        return {};
    });
}

rackfit_status rackfit_add_hold(rackfit_cluster* cluster, const rackfit_hold* hold,
                                rackfit_error* error) {
    return guard(error, [&] {
        given(cluster, "cluster");
        rackfit::hold added{hold_name(given(hold, "hold")->name),
                            nodes_at(cluster, list_of(hold->nodes, hold->node_count, "nodes"))};
        added.during = {hold->from, unless_zero(hold->until).value_or(rackfit::max_seconds)};
        added.owner = text_of(hold->owner);
        return cluster->state.add_hold(std::move(added));
    });
}

rackfit_status rackfit_release_hold(rackfit_cluster* cluster, const char* name,
                                    rackfit_error* error) {
    return guard(error, [&]() -> rackfit::result<> {
        given(cluster, "cluster")->state.release_hold(hold_name(name));
        return {};
    });
}

rackfit_status rackfit_place(const rackfit_cluster* cluster, const rackfit_job* job,
                             uint32_t* nodes, rackfit_error* error) {
    return guard(error, [&]() -> rackfit::result<> {
        given(nodes, "nodes");
        const rackfit::request wanted = request_of(given(cluster, "cluster"), job);
        const auto placed =
            place(cluster->state, wanted, {.now = cluster->now, .pinned = !job->movable});
        if (!placed) return named(placed.error(), *cluster);
        write_nodes(*cluster, *placed, nodes);
        return {};
    });
}

rackfit_status rackfit_commit(rackfit_cluster* cluster, const rackfit_job* job,
                              const uint32_t* nodes, rackfit_error* error) {
    return guard(error, [&] {
        const rackfit::job made = job_on(cluster, job, nodes);
        return cluster->state.commit(made.id, made.roles.front(), terms_of(*job, cluster->now));
    });
}

rackfit_status rackfit_adopt(rackfit_cluster* cluster, const rackfit_job* job,
                             const uint32_t* nodes, rackfit_error* error) {
    return guard(error, [&] {
        const rackfit::job made = job_on(cluster, job, nodes);
        return cluster->state.adopt(made);
    });
}

rackfit_status rackfit_release(rackfit_cluster* cluster, uint64_t job, rackfit_error* error) {
    return guard(error, [&]() -> rackfit::result<> {
        given(cluster, "cluster")->state.release(job);
        return {};
    });
}

rackfit_status rackfit_take_plan(rackfit_cluster* cluster, const rackfit_job* job,
                                 uint32_t max_moves, rackfit_plan** taken, rackfit_error* error) {
    return guard(error, [&]() -> rackfit::result<> {
        given(taken, "taken");
        rackfit::defrag_options options{.limits = {.moves = max_moves}};
        options.now = given(cluster, "cluster")->now;
        auto found = plan_defrag(cluster->state, request_of(cluster, job), options);
        if (!found) return named(found.error(), *cluster);

        const std::string name =
            std::string{plan_prefix} + std::to_string(cluster->plans_taken + 1);
        std::list<rackfit_plan> added{{cluster, options, name}};
        auto done = take(cluster->state, cluster->plans, std::move(*found), name,
                         {{job->id, terms_of(*job, std::nullopt)}});
        if (!done) return done;
        // Nothing from here on can fail.
        ++cluster->plans_taken;
        *taken = &added.front();
        cluster->handles.splice(cluster->handles.end(), added);
        return {};
    });
}

rackfit_status rackfit_next_steps(rackfit_plan* plan, const rackfit_step** steps, size_t* count,
                                  rackfit_error* error) {
    return guard(error, [&]() -> rackfit::result<> {
        given(steps, "steps");
        given(count, "count");
        const rackfit_cluster& cluster = *given(plan, "plan")->owner;
        const auto next = next_steps(cluster.state, execution_of(*plan), cluster.now);
        if (!next) return next.error();
        std::vector<rackfit_step> due;
        std::vector<std::vector<std::uint32_t>> due_nodes;
        due_nodes.reserve(next->size());
        for (const rackfit::step& step : *next) {
            std::vector<std::uint32_t>& nodes = due_nodes.emplace_back();
            if (step.kind != rackfit::step_kind::stop) {
                nodes.resize(step.to[0].nodes.size());
                write_nodes(cluster, step.to[0], nodes.data());
            }
            due.push_back({to_c(step.kind), step.job, nodes.data(), nodes.size()});
        }
        plan->due.swap(due);
        plan->due_nodes.swap(due_nodes);
        *steps = plan->due.data();
        *count = plan->due.size();
        return {};
    });
}

rackfit_status rackfit_report(rackfit_plan* plan, const rackfit_step* step, rackfit_outcome outcome,
                              rackfit_error* error) {
    using enum rackfit::step_kind;
    using enum rackfit::step_outcome;
    return guard(error, [&] {
        const auto kind = one_of(given(step, "step")->kind, {move, stop, resume}, "kind");
        const auto how = one_of(outcome, {done, failed, declined}, "outcome");
        rackfit::cluster& state = given(plan, "plan")->owner->state;
        return report(state, execution_of(*plan), {.kind = kind, .job = step->job}, how,
                      plan->owner->now);
    });
}

rackfit_status rackfit_replan(rackfit_plan* plan, rackfit_error* error) {
    return guard(error, [&]() -> rackfit::result<> {
        rackfit_cluster& cluster = *given(plan, "plan")->owner;
        plan->options.now = cluster.now;
        const auto again = replan(cluster.state, execution_of(*plan), plan->options);
        if (!again) return named(again.error(), cluster);
        return {};
    });
}

rackfit_status rackfit_finish(rackfit_plan* plan, uint32_t* nodes, rackfit_error* error) {
    return guard(error, [&]() -> rackfit::result<> {
        given(nodes, "nodes");
        rackfit_cluster& cluster = *given(plan, "plan")->owner;
        const auto ended = finish(cluster.state, cluster.plans, plan->name, cluster.now);
        if (!ended) return ended.error();
        write_nodes(cluster, ended->rest.placements.front(), nodes);
        free_handle(plan);
        return {};
    });
}

rackfit_status rackfit_abandon(rackfit_plan* plan, rackfit_error* error) {
    return guard(error, [&]() -> rackfit::result<> {
        rackfit_cluster& cluster = *given(plan, "plan")->owner;
        abandon(cluster.state, cluster.plans, plan->name).value();
        free_handle(plan);
        return {};
    });
}
