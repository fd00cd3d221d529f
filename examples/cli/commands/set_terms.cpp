// The command set-terms, which edits the rules and terms of running jobs.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <fnmatch.h>

#include <rackfit/io/json/request.hpp>
#include <rackfit/io/json/terms.hpp>
#include <rackfit/operate/edit_rules.hpp>

#include "job_flags.hpp"
#include "message.hpp"
#include "run.hpp"
#include "slices.hpp"

namespace cli {
namespace {

std::vector<std::string> read_edited_jobs(record& message, const cluster& state) {
    const auto id = message.find("id");
    const auto pattern = message.find("match");
    if (id.has_value() == pattern.has_value())
        io::reject("give the id of one job, or a pattern to match");
    if (id) return {read_running_job(*id, state).id};
    std::vector<std::string> ids;
    for (const auto& job : state.jobs()) {
        if (::fnmatch(pattern->string().c_str(), job.id.c_str(), 0) == 0) ids.push_back(job.id);
    }
    if (ids.empty()) pattern->fail("no job matches ", io::excerpt(pattern->string()));
    return ids;
}

struct edited_role {
    rackfit::request rules;
    rackfit::job_terms terms;
};

/// The changes are a JSON merge patch of the role as it is saved, so null removes a member.
edited_role patched(const rackfit::request& rules, const rackfit::job_terms& terms,
                    const json& changes, const rackfit::topology& named) {
    json before = json::object();
    io::write_request(before, rules, named);
    json after = before;
    io::write_terms(after, terms);
    after.merge_patch(changes);

    const field whole{after};
    record members{whole};
    edited_role edited{io::read_request(members, named), io::read_terms(members)};
    members.finish();

    // Reading may reorder a list, and then a plan under way would take the job to have changed.
    json written = json::object();
    io::write_request(written, edited.rules, named);
    if (written == before) edited.rules = rules;
    return edited;
}

/// A new list replaces only what was set here. To lose a bar of the scheduler's, such as the job's
/// partition, the list must be cleared.
void keep_bars_of_host(rackfit::request& edited, const rackfit::request& before,
                       const rackfit::request& observed) {
    const auto keep = [](auto& list, const auto& old, const auto& hosts) {
        for (const auto& each : hosts) {
            if (!list.empty() && std::ranges::count(old, each) > 0 &&
                std::ranges::count(list, each) == 0)
                list.push_back(each);
        }
    };
    keep(edited.selector.all_of, before.selector.all_of, observed.selector.all_of);
    keep(edited.selector.none_of, before.selector.none_of, observed.selector.none_of);
    keep(edited.avoid, before.avoid, observed.avoid);
}

/// Returns the job's damaged slices.
json edit_job(io::state& saved, const std::string& id, const json& changes,
              const std::optional<field>& role) {
    cluster& state = saved.cluster;
    const auto observed = saved.observed.jobs.find(id);
    const cluster::job_type job = *state.find_job(id);
    if (role && role->count() >= job.roles.size()) role->fail("there is no such role");
    if (!role && job.roles.size() > 1 &&
        (changes.contains("within") || changes.contains("at_most")))
        io::reject("role: within and at_most limit one role of a gang, so say which");

    std::vector<rackfit::request> rules;
    rackfit::job_terms terms;
    for (const rackfit::placement& each : job.roles) {
        rules.push_back(each.request);
        if (role && role->count() + std::size_t{1} != rules.size()) continue;
        edited_role edited = patched(each.request, job.terms, changes, state.topology());
        if (observed != saved.observed.jobs.end() &&
            rules.size() <= observed->second.requests.size())
            keep_bars_of_host(edited.rules, each.request,
                              observed->second.requests[rules.size() - 1]);
        rules.back() = std::move(edited.rules);
        terms = std::move(edited.terms);
    }
    if (const auto set = state.set_terms(id, terms); !set) io::reject(set.error().message());
    if (std::ranges::equal(rules, job.roles, {}, {}, &rackfit::placement::request))
        return json::array();
    const auto damaged = edit_rules(state, id, rules);
    if (!damaged) io::reject(damaged.error().message());
    return write_damage(*damaged);
}

int run_set_terms(const invocation& call) {
    json message = message_for(call);
    session context = open_session(call);
    const cluster& state = context.state().cluster;
    translate_exclusive(message, state.tree());
    if (message.erase("pinned") > 0) {
        if (message.contains("movable")) io::reject("--pinned: it cannot be given with --movable");
        message["movable"] = false;
    }
    const json cleared = message.value("clear", json::array());
    message.erase("clear");
    for (const std::string& key : cleared.get<std::vector<std::string>>()) {
        if (message.contains(key)) io::reject("--clear: ", io::excerpt(key), " is set too");
        message[key] = nullptr;
    }
    return ask_and_report(call, context, message, [&](const json& reply) {
        for (const json& id : reply["edited"])
            print_job_line(*state.find_job(id), state.topology());
        print_damage(reply["damaged"]);
        note_if_unsaved(call);
    });
}

/// A patch passes over a null for a key that does not exist, which would hide a misspelling.
void check_cleared_keys(const json& changes, const rackfit::topology& named) {
    const json plain{{"nodes", 1}};
    const field whole{plain};
    record members{whole};
    std::ignore = io::read_request(members, named);
    std::ignore = io::read_terms(members);
    for (const auto& [key, value] : changes.items()) {
        if (value.is_null() && !members.has_asked_for(key))
            io::reject(io::excerpt(key), " is no rule or term");
    }
}

}  // namespace

json set_terms_operation(session& context, record& message) {
    cluster& state = context.state().cluster;
    const std::vector<std::string> ids = read_edited_jobs(message, state);
    json changes = message.object().value();
    for (const char* const key : {"op", "id", "match", "role"}) changes.erase(key);
    check_cleared_keys(changes, state.topology());

    auto all = state.transaction();
    json damaged = json::array();
    for (const std::string& id : ids) {
        try {
            for (json& each : edit_job(context.state(), id, changes, message.find("role")))
                damaged.push_back(std::move(each));
        } catch (const io::bad_input& fault) {
            if (ids.size() == 1) throw;
            io::reject(fault.what(), " (job ", io::excerpt(id), ")");
        }
    }
    json reply{{"status", "ok"}, {"edited", ids}, {"damaged", std::move(damaged)}};
    all.commit();
    return reply;
}

command set_terms_command() {
    using enum value_kind;
    std::vector<flag> flags{
        {"id", "/id", text, "NAME", "The job"},
        {"--match", "/match", text, "PATTERN", "Every job whose name matches, as in the shell"},
        {"--role", "/role", number, "N", "Only this role of a gang"},
        {"--clear", "/clear", texts, "KEY", "Remove this rule or term, such as selector"},
        {"--pinned", "/pinned", none, "", "It may not be moved"},
        {"--checkpoint", "/checkpoint", number, "SECONDS", "When it last saved its work"},
        {"--start", "/start", number, "SECONDS", "When it started"}};
    for (flag each : rule_flags()) {
        each.member.remove_prefix(std::string_view{"/job"}.size());
        flags.push_back(each);
    }
    return {.name = "set-terms",
            .summary = "Change the rules and terms of running jobs, and list what that damages",
            .examples =
                "  rackfit set-terms state.json train --movable --checkpoint 7200 --commit\n"
                "  rackfit set-terms state.json --match 'eval-*' --all-of gb300 --commit",
            .cluster = cluster_use::changes,
            .flags = std::move(flags),
            .run = run_set_terms};
}

}  // namespace cli
