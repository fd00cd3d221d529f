#include <algorithm>
#include <cstdint>
#include <new>

#include <rackfit/io/json/parse.hpp>

#include "operations.hpp"
#include "protocol.hpp"
#include "queue.hpp"

namespace cli {
namespace {

const operation& operation_named(const field& name) {
    std::string names;
    for (const operation& each : operations()) {
        if (each.name == name.string()) return each;
        names.append(names.empty() ? "" : ", ").append(each.name);
    }
    name.fail(io::excerpt(name.string()), " is not one of ", names);
}

json write_exclusions(const rackfit::exclusions& out) {
    return {{"unselected", out.unselected}, {"down", out.down},
            {"cordoned", out.cordoned},     {"held", out.held},
            {"reserve", out.reserve},       {"busy", out.busy},
            {"shared", out.shared},         {"no_domain", out.no_domain},
            {"avoided", out.avoided},       {"tainted", out.tainted}};
}

}  // namespace

json answer(session& context, const json& message) {
    try {
        const std::optional<json> completed = with_queued_jobs(message, context);
        const field whole{completed ? *completed : message};
        record members{whole};
        return operation_named(members["op"]).answer(context, members);
    } catch (const io::bad_input& fault) {
        return failure({rackfit::status::invalid, fault.what()});
    }
}

std::string answer_line(session& context, std::string_view line) {
    json echo = json::object();
    const auto with_echo = [&](json reply) {
        reply.update(echo);
        return to_line(reply);
    };
    try {
        json message = io::parse_json(line);
        if (const auto id = message.find("request_id"); id != message.end()) {
            echo["request_id"] = std::move(*id);
            message.erase(id);
        }
        return context.all_or_nothing([&] { return with_echo(answer(context, message)); });
    } catch (const io::bad_input& fault) {
        return with_echo(failure({rackfit::status::invalid, fault.what()}));
    } catch (const std::bad_alloc&) {
        return with_echo(out_of_memory());
    }
}

std::string to_line(const json& reply) {
    // A message may quote input that is not UTF-8.
    return reply.dump(-1, ' ', false, json::error_handler_t::replace);
}

json success() {
    return {{"status", "ok"}};
}

json out_of_memory() {
    return failure({rackfit::status::invalid, "there is not enough memory for this message"});
}

json failure(const rackfit::error& fault) {
    return {{"status", to_string(fault.status())}, {"message", fault.message()}};
}

json write_miss(const rackfit::near_miss& miss, const rackfit::topology& named) {
    return {{"level", miss.level}, {"path", named.path(miss.domain)}, {"short_by", miss.short_by}};
}

json failure(const rackfit::refusal& refused, const rackfit::topology& named) {
    json reply = failure({refused.status(), refused.message(named)});
    if (const auto& missing = refused.shortfall()) {
        reply["slices_wanted"] = missing->slices_wanted;
        reply["slices_fit"] = missing->slices_fit;
        reply["largest_slice"] = missing->largest_slice;
        if (missing->nearest) reply["nearest"] = write_miss(*missing->nearest, named);
        reply["ruled_out"] = write_exclusions(missing->ruled_out);
    }
    return reply;
}

pending_job read_job_or_gang(record& members, const cluster& state,
                             std::optional<std::int64_t> now) {
    const field id = members["id"];
    pending_job job{.id = id.string()};
    if (const auto roles = members.find("roles")) {
        job.gang = io::read_gang(members, *roles, state.topology());
    } else {
        job.request = io::read_request(members, state.topology());
    }
    job.terms = io::read_terms(members);
    members.finish();
    if (state.find_job(job.id) != nullptr) id.fail(io::excerpt(job.id), " is in use");
    // A waiting job has no terms in the library, so its requests must name its owner.
    if (!job.terms.owner.empty() &&
        std::ranges::count(state.holds(), job.terms.owner, &rackfit::hold::owner) > 0) {
        for (rackfit::request& role : job.roles()) role.hold_owner = job.terms.owner;
    }
    if (job.terms.movable && !job.terms.checkpoint) job.terms.checkpoint = now;
    const auto has_duration = [](const rackfit::request& role) {
        return role.duration.has_value();
    };
    const bool ends =
        job.gang ? std::ranges::all_of(job.gang->roles, has_duration) : has_duration(job.request);
    if (ends && !job.terms.start) job.terms.start = now;
    return job;
}

pending_job read_pending_job(const field& value, const cluster& state,
                             std::optional<std::int64_t> now) {
    record members{value};
    pending_job job = read_job_or_gang(members, state, now);
    if (job.gang) value.fail("a gang cannot be given here");
    return job;
}

void write_nodes_of(json& job, std::span<const rackfit::placement> roles,
                    const rackfit::topology& named, bool is_gang) {
    const bool is_listed = is_gang || roles.size() > 1;
    for (const rackfit::placement& role : roles) {
        json& object = is_listed ? job["roles"].emplace_back() : job;
        io::write_placement(object, role, named);
        if (role.request.prefer_within.empty()) continue;
        const auto reached = rackfit::level_reached(named.tree(), role);
        object["reached"] = reached ? json(named.tree().name(*reached)) : json{};
    }
}

std::uint64_t read_work(const field& value) {
    return static_cast<std::uint64_t>(value.whole(0, std::int64_t{1} << 50));
}

planning read_planning(record& message) {
    planning common;
    message.read("now", common.now, &field::seconds);
    message.read("commit", common.commit, &field::flag);
    message.read("budget", common.budget.work, read_work);
    return common;
}

}  // namespace cli
