#pragma once

/// \file
/// The state file: all that rackfit knows, as JSON. `docs/formats.md` describes it.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/io/detail/document/json_text.hpp>
#include <rackfit/io/detail/sources/site_rules.hpp>
#include <rackfit/io/detail/state/cluster.hpp>
#include <rackfit/io/detail/state/moves.hpp>
#include <rackfit/io/detail/state/observed.hpp>
#include <rackfit/io/json/plan.hpp>
#include <rackfit/io/replace_file.hpp>
#include <rackfit/io/saved_id.hpp>
#include <rackfit/operate/plan_list.hpp>

namespace rackfit::io {

/// What is saved and loaded.
template <saved_id JobId = std::string>
struct basic_state {
    /// The topology, and all that is known of its nodes, jobs and holds.
    basic_cluster<JobId> cluster;

    /// The plans that are being carried out on it.
    basic_plan_list<JobId> plans{};

    /// The jobs that waited at the last reading, the next to start first.
    std::vector<basic_queued_job<JobId>> queue{};

    /// What of all this came from the host, for the next reading to replace.
    basic_observations<JobId> observed{};

    /// The topology is that of Slurm's `topology/block`, whose rules bind the jobs that are read.
    bool slurm_blocks = false;

    /// The latest disruptions, for a window.
    basic_move_log<JobId> moves{};

    /// The site's rules for the jobs that are read, as their file last had them; or null.
    json job_rules = nullptr;
};

/// A state whose jobs have names. That of a `rackfit::cluster` is `basic_state<std::uint64_t>`.
using state = basic_state<>;

/// The number of the format that is written.
inline constexpr std::int64_t state_format = 1;

/// A state from the JSON of its file, as a message may hold it. `load` reads a file.
///
/// \throws bad_input For a fault in it.
template <saved_id JobId = std::string>
[[nodiscard]] basic_state<JobId> read_state(const field& value) {
    record members{value};
    if (const field format = members["format"]; format.number() != state_format) {
        format.fail("this version of rackfit reads format ", state_format, " only");
    }
    basic_state<JobId> read{detail::read_cluster<JobId>(members)};
    if (const auto plans = members.find("plans")) {
        plans->for_each([&](const field& each) {
            auto run = read_execution<JobId>(each, read.cluster.topology());
            if (find_plan(read.plans, run.name) != nullptr)
                record{each}["name"].fail(excerpt(run.name), " is in use");
            read.plans.push_back(std::move(run));
        });
    }
    members.read("queue", read.queue, detail::read_queue<JobId>,
                 std::cref(read.cluster.topology()));
    members.read("observed", read.observed, detail::read_observations<JobId>,
                 std::cref(read.cluster.topology()));
    members.read("slurm_blocks", read.slurm_blocks, &field::flag);
    members.read("moves", read.moves, detail::read_moves<JobId>);
    if (const auto rules = members.find("job_rules"))
        detail::add_site_rules(*rules, read.job_rules);
    members.finish();
    return read;
}

/// A job of the queue as a message has it, with its `reason`.
template <saved_id JobId>
[[nodiscard]] json write_queued_job(const basic_queued_job<JobId>& job, const topology& named) {
    json object{{"id", detail::text(job.id)}};
    write_terms(object, job.terms);
    if (job.wanted.is_plain()) {
        write_request(object, job.wanted.roles[0], named);
    } else {
        write_gang(object, job.wanted, named);
    }
    put(object, "reason", job.reason);
    return object;
}

/// The JSON of the state file, for a cluster and the plans that are being carried out on it.
template <saved_id JobId>
[[nodiscard]] json write_state(const basic_cluster<JobId>& saved,
                               const basic_plan_list<JobId>& plans) {
    json::object_t members;
    constexpr std::size_t most_members = 24;
    members.reserve(most_members);  // Growing would copy every member.
    json document = std::move(members);
    document["format"] = state_format;
    detail::write_cluster(document, saved);
    json& list = document["plans"] = json::array();
    for (const auto& run : plans) list.push_back(write_execution(run, saved.topology()));
    return document;
}

/// The same for a whole state. A job that has started is left out of the queue.
template <saved_id JobId>
[[nodiscard]] json write_state(const basic_state<JobId>& saved) {
    json document = write_state(saved.cluster, saved.plans);
    for (const auto& job : saved.queue) {
        if (saved.cluster.find_job(job.id) == nullptr)
            document["queue"].push_back(write_queued_job(job, saved.cluster.topology()));
    }
    if (json seen = detail::write_observations(saved.observed, saved.cluster); !seen.is_null())
        document["observed"] = std::move(seen);
    put(document, "slurm_blocks", saved.slurm_blocks);
    detail::write_moves(document, saved.moves);
    if (!saved.job_rules.empty()) document["job_rules"] = saved.job_rules;
    return document;
}

namespace detail {

[[nodiscard]] inline result<std::string> text_of_state(const json& document) {
    try {
        std::string out;
        append_pretty(out, document);
        return out + '\n';
    } catch (const json::type_error&) {
        return rackfit::detail::invalid("the state has a name that is not valid UTF-8");
    }
}

}  // namespace detail

/// The text of the state file, for a cluster and the plans that are being carried out on it. It is
/// `invalid` if some name is not UTF-8.
template <saved_id JobId>
[[nodiscard]] result<std::string> to_text(const basic_cluster<JobId>& saved,
                                          const basic_plan_list<JobId>& plans = {}) {
    return detail::text_of_state(write_state(saved, plans));
}

/// The same for a whole state.
template <saved_id JobId>
[[nodiscard]] result<std::string> to_text(const basic_state<JobId>& saved) {
    return detail::text_of_state(write_state(saved));
}

/// Writes the state file of a `basic_state`, or of a `basic_cluster` that has no plan under way. It
/// replaces an old one atomically: after a failure, a full disk or a crash, that is still whole.
template <class Saved>
    requires requires(const Saved& saved) { io::to_text(saved); }
result<> save(const Saved& saved, const std::filesystem::path& path) {
    const auto bytes = io::to_text(saved);
    if (!bytes) return bytes.error();
    const result<> saved_whole =
        bytes->size() > max_input_bytes
            ? rackfit::detail::invalid("the state is too large to load again")
            : replace_file(path, *bytes);
    if (saved_whole) return {};
    return rackfit::detail::invalid(path.string(), ": ", saved_whole.error().message());
}

}  // namespace rackfit::io
