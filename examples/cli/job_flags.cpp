#include <algorithm>
#include <map>
#include <string>

#include <fmt/format.h>

#include <rackfit/io/slurm_request.hpp>
#include <rackfit/model/span.hpp>

#include "job_flags.hpp"
#include "queue.hpp"
#include "run.hpp"
#include "terminal.hpp"
#include "text.hpp"

namespace cli {
namespace {

/// Replaces Slurm's words, which the protocol does not have.
void translate_slurm_flags(json& job, const rackfit::tree& shape) {
    translate_exclusive(job, shape);
    io::slurm_request asked{.spread_segments = job.erase("spread_segments") > 0,
                            .consolidate_segments = job.erase("consolidate_segments") > 0};
    if (!job.contains("segment") && !asked.spread_segments && !asked.consolidate_segments) return;
    const json message;
    const field root{message};
    const field whole{root, "job", job};
    record members{whole};
    asked.nodes = members["nodes"].count(1);
    members.read("segment", asked.segment, &field::count, 1U);
    const rackfit::request wanted = whole.require(io::to_request(shape, asked));
    for (const char* const key : {"slice", "slice_level"}) {
        if (const auto twin = members.find(key)) twin->fail("it cannot be given with --segment");
    }
    if (asked.consolidate_segments && job.contains("within")) {
        members["within"].fail("it cannot be given with --consolidate-segments");
    }
    job.erase("segment");
    job["slice"] = wanted.slice;
    io::put(job, "slice_level", wanted.slice_level);
    io::put(job, "spread", wanted.spread);
    io::put(job, "within", wanted.within);
}

/// "32/8" is 32 nodes in slices of 8.
json spelt_out(const std::string& role) {
    const std::size_t slash = role.find('/');
    const json nodes = json::parse(role.substr(0, slash), nullptr, false);
    const json slice =
        slash == std::string::npos ? json(1) : json::parse(role.substr(slash + 1), nullptr, false);
    if (nodes.is_number() && slice.is_number()) return {{"nodes", nodes}, {"slice", slice}};
    io::reject("--role: expected N or N/SLICE, not ", io::excerpt(role));
}

/// The flags that a gang has no use for itself are for each of its roles. `--spread` keeps its
/// replicas apart too.
void spell_out_roles(json& job, const rackfit::tree& shape) {
    if (job.value("spread", false) && job.value("replicas", json(1)) != 1) {
        const std::string level = job.value("slice_level", shape.name(shape.slice_level()));
        if (!job["replicas_per"].contains(level)) job["replicas_per"][level] = 1;
    }
    json shared = json::object();
    for (const char* const key :
         {"spares", "spread", "slice_level", "groups", "exclusive", "selector", "avoid", "balanced",
          "nodes_per", "prefer", "prefer_within", "borrow", "duration", "portion",
          "ranks_per_node"}) {
        if (!job.contains(key)) continue;
        shared[key] = job[key];
        job.erase(key);
    }
    for (json& role : job["roles"]) {
        role = spelt_out(role);
        role.update(shared);
    }
}

void print_role(const cluster& state, const std::string& id, const rackfit::placement& placed) {
    struct share {
        std::vector<rackfit::node_id> ranks;
        std::vector<rackfit::node_id> spares;
    };
    const rackfit::tree& shape = state.tree();
    const rackfit::topology& named = state.topology();
    const rackfit::level_id level = shape.rack_level();
    std::map<rackfit::domain_id, share> shares;
    for (const auto node : placed.nodes) shares[shape.domain_of(node, level)].ranks.push_back(node);
    for (const auto node : placed.spares)
        shares[shape.domain_of(node, level)].spares.push_back(node);

    std::string reach;
    for (const rackfit::level_id each : shape.levels()) {
        if (each == shape.node_level()) break;
        const auto count = rackfit::domains_touched(shape, placed.nodes, each).size();
        reach += (reach.empty() ? "" : ", ") + counted(count, shape.name(each));
    }
    fmt::print("{}: {} on {}\n", painted(printable(id), fmt::terminal_color::cyan),
               counted(placed.nodes.size(),
                       placed.request.portion && placed.nodes.size() > 1 ? "rank" : "node"),
               printable(reach));
    std::size_t width = 0;
    for (const auto& entry : shares) width = std::max(width, named.path_name(entry.first).size());
    for (const auto& [domain, nodes] : shares) {
        fmt::print("  {:{}}  {}{}{}\n", printable(named.path_name(domain)), width,
                   name_list(io::write_nodes(nodes.ranks, named)),
                   nodes.spares.empty() ? "" : "  spare: ",
                   name_list(io::write_nodes(nodes.spares, named)));
    }
    if (!placed.request.prefer_within.empty()) {
        const auto reached = rackfit::level_reached(shape, placed);
        fmt::print("  preferred one {}; reached {}\n", printable(placed.request.prefer_within),
                   reached ? "one " + printable(shape.name(*reached)) : "no level");
    }
    if (placed.request.portion) {
        if (!placed.gpus.empty()) {
            json written;
            io::write_placement(written, placed, state.topology());
            fmt::print("  GPUs: {}\n", written["gpus"].dump());
        }
    } else if (const auto across = rackfit::slowest_link(shape, placed.nodes)) {
        fmt::print("  slowest link: {} GB/s across the job, {} GB/s inside a slice\n", *across,
                   rackfit::slowest_slice_link(shape, placed).value_or(*across));
    }
}

}  // namespace

std::vector<flag> rule_flags() {
    using enum value_kind;
    return {
        {"--slice", "/job/slice", number, "N", "Each run of this many shares a rack (default 1)"},
        {"--spares", "/job/spares", number, "N", "Idle nodes held beside each slice"},
        {"--spread", "/job/spread", none, "", "At most one slice a rack, and one replica"},
        {"--min-nodes", "/job/min_nodes", number, "N", "Take the largest size from this up"},
        {"--slice-level", "/job/slice_level", text, "LEVEL", "Another level for the slices"},
        {"--group", "/job/groups", counts, "LEVEL=N", "Each run of N nodes shares a LEVEL"},
        {"--within", "/job/within", text, "LEVEL", "The whole job lies in one LEVEL"},
        {"--prefer-within", "/job/prefer_within", text, "LEVEL",
         "One LEVEL if it can, or else a wider one"},
        {"--at-most", "/job/at_most", counts, "LEVEL=N", "It touches at most N of LEVEL"},
        {"--exclusive", "/job/exclusive", text, "LEVEL",
         "It shares no LEVEL with another job; topo is the rack"},
        {"--all-of", "/job/selector/all_of", texts, "TAG", "Only nodes with each such tag"},
        {"--any-of", "/job/selector/any_of", texts, "TAG", "Only nodes with some such tag"},
        {"--none-of", "/job/selector/none_of", texts, "TAG", "Only nodes with no such tag"},
        {"--tolerate", "/job/selector/tolerates", texts, "TAINT", "Nodes with this taint too"},
        {"--avoid", "/job/avoid", text, "HOSTLIST", "Nodes that it may not have"},
        {"--nodes-per", "/job/nodes_per", counts, "NAME=N",
         "At most N nodes in one domain of a level, or member of a grouping"},
        {"--balanced", "/job/balanced", none, "", "Its racks differ by at most one slice"},
        {"--prefer", "/job/prefer", counts, "TAG=POINTS", "Of equal spans, the most points"},
        {"--ranks-per-node", "/job/ranks_per_node", number, "N",
         "At most N of its parts on one node"},
        {"--duration", "/job/duration", seconds, "SECONDS", "Its expected run time"},
        {"--movable", "/job/movable", none, "", "It resumes from a checkpoint, so it may be moved"},
        {"--cost", "/job/cost", number, "N", "What moving it costs (default: its nodes)"},
        {"--priority", "/job/priority", number, "N", "A greater number is more important"},
        {"--owner", "/job/owner", text, "NAME",
         "Whom moving it counts against, and whose holds it may use"},
        {"--restart", "/job/restart", seconds, "SECONDS", "How long it takes to resume"},
        {"--checkpoint-interval", "/job/checkpoint_interval", seconds, "SECONDS",
         "It saves its work only this often"},
    };
}

std::vector<flag> job_flags(const std::vector<flag>& others) {
    using enum value_kind;
    std::vector<flag> flags{
        {"--id", "/job/id", text, "NAME",
         "Its name (default: job1, ...), or that of a job in the queue"},
        {"--nodes", "/job/nodes", number, "N", "Its ranks: whole nodes, unless each takes a part"},
        {"--gpus", "/job/portion/gpus", number, "N", "Each rank takes a part of a node: N GPUs"},
        {"--gpu-share", "/job/portion/gpu_share", number, "N", "Thousandths of each of them"},
        {"--cpu", "/job/portion/cpu", number, "N", "CPU for each rank"},
        {"--memory", "/job/portion/memory", number, "N", "Memory for each rank"},
        {"--resource", "/job/portion/resources", counts, "NAME=N",
         "Any other resource for each rank"},
        {"--role", "/job/roles", texts, "N[/SLICE]",
         "A role of a gang, in place of --nodes and --slice"},
        {"--replicas", "/job/replicas", number, "N", "The roles are wanted this many times over"},
        {"--replica-within", "/job/replica_within", text, "LEVEL",
         "Each replica lies in one LEVEL"},
        {"--replicas-per", "/job/replicas_per", counts, "NAME=N",
         "At most N replicas in one domain of a level, or member of a grouping"},
        {"--borrow", "/job/borrow", none, "",
         "It may run on idle spares, and be evicted from them"},
        {"--segment", "/job/segment", number, "N",
         "As in Slurm: a slice, at a level that holds it"},
        {"--spread-segments", "/job/spread_segments", none, "", "As in Slurm: one segment a rack"},
        {"--consolidate-segments", "/job/consolidate_segments", none, "",
         "As in Slurm: within the narrowest level that holds them"},
    };
    std::ranges::copy(rule_flags(), std::back_inserter(flags));
    flags.insert(flags.end(), others.begin(), others.end());
    return flags;
}

void translate_exclusive(json& job, const rackfit::tree& shape) {
    if (job.value("exclusive", json{}) == "topo" && !shape.find_level("topo"))
        job["exclusive"] = shape.name(shape.slice_level());
}

void complete_job(json& message, const io::state& saved) {
    const cluster& state = saved.cluster;
    json& job = message["job"];
    if (is_queued(job, saved)) return;
    if (job.is_object()) translate_slurm_flags(job, state.tree());
    if (job.contains("roles")) {
        spell_out_roles(job, state.tree());
    } else if (!job.contains("nodes") && !job.contains("portion")) {
        io::reject(
            "--nodes is required, unless the job has a --role, takes a part of a node, or has the "
            "--id of one in the queue");
    }
    for (std::size_t number = 1; !job.contains("id"); ++number) {
        if (const auto id = fmt::format("job{}", number); state.find_job(id) == nullptr)
            job["id"] = id;
    }
}

void print_placement(const cluster& state, const std::string& id) {
    const rackfit::role_list& roles = state.find_job(id)->roles;
    for (std::size_t role = 0; role < roles.size(); ++role) {
        print_role(state, roles.size() == 1 ? id : fmt::format("{} role {}", id, role),
                   roles[role]);
    }
}

const cluster::job_type& read_running_job(const field& id, const cluster& state) {
    const auto* const job = state.find_job(id.string());
    if (job == nullptr) id.fail("there is no job ", io::excerpt(id.string()));
    return *job;
}

void print_job_line(const cluster::job_type& job, const rackfit::topology& named) {
    std::vector<rackfit::node_id> ranks;
    for (const rackfit::placement& role : job.roles) {
        for (const rackfit::node_id node : role.nodes) {
            if (node != rackfit::no_node) ranks.push_back(node);
        }
    }
    const bool is_tenant = std::ranges::any_of(
        job.roles, [](const rackfit::placement& role) { return role.request.portion.has_value(); });
    std::string size = counted(job.size(), "node");
    if (is_tenant) size = job.size() == 1 ? "a part of 1 node" : counted(job.size(), "rank");
    fmt::print("job {}: {}, {}, priority {}: {}\n", printable(job.id), size,
               job.terms.movable ? "movable" : "pinned", job.terms.priority,
               ranks.empty() ? "vacant" : name_list(io::write_nodes(ranks, named)));
    const auto bound = std::ranges::find_if(job.roles, [](const rackfit::placement& role) {
        return !role.request.selector.unsupported.empty();
    });
    if (bound != job.roles.end())
        fmt::print("  it can be given no other node, since {}\n",
                   printable(bound->request.selector.unsupported));
}

}  // namespace cli
