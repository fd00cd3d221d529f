#include <limits>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <rackfit/defrag/commit.hpp>
#include <rackfit/defrag/solver.hpp>
#include <rackfit/io/json/plan.hpp>
#include <rackfit/operate/execute.hpp>

#include "planning.hpp"
#include "terminal.hpp"
#include "text.hpp"

namespace cli {
namespace {

std::int32_t read_priority(const field& value) {
    using range = std::numeric_limits<std::int32_t>;
    return static_cast<std::int32_t>(value.whole(range::min(), range::max()));
}

rackfit::disruption_limits read_limits(const field& value) {
    constexpr std::int64_t dearest = std::int64_t{1} << 53;
    record members{value};
    rackfit::disruption_limits limits;
    members.read("moves", limits.moves, &field::count, 0U);
    members.read("cost", limits.cost, &field::whole, 0, dearest);
    members.read("per_owner", limits.per_owner, &field::count, 0U);
    members.read("per_owner_at_once", limits.per_owner_at_once, &field::count, 1U);
    members.read("window", limits.window, &field::seconds);
    members.read("cooldown", limits.cooldown, &field::seconds);
    members.finish();
    return limits;
}

std::set<std::string> nodes_of(const json& job) {
    std::set<std::string> names;
    for (const json& role : job.value("roles", json::array({job}))) {
        for (const char* list : {"placement", "spare_nodes"}) {
            for (const json& node : role.value(list, json::array())) {
                if (node.is_string()) names.insert(node);
            }
        }
    }
    return names;
}

/// "4 in b0/r1, 2 in b0/r2": the nodes that `job` has and `other` has not.
std::string racks_only_in(const json& job, const json& other, const rackfit::topology& named) {
    const std::set<std::string> shared = nodes_of(other);
    std::map<rackfit::domain_id, std::uint32_t> counts;
    for (const std::string& name : nodes_of(job)) {
        if (shared.contains(name)) continue;
        ++counts[named.tree().domain_of(*named.find_node(name), named.tree().rack_level())];
    }
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [rack, count] : counts)
        parts.push_back(fmt::format("{} in {}", count, named.path_name(rack)));
    return printable(fmt::format("{}", fmt::join(parts, ", ")));
}

}  // namespace

defrag_settings read_defrag_settings(record& message, const planning& common,
                                     const io::state& saved) {
    defrag_settings read{{.now = common.now, .budget = common.budget}, {}};
    if (const auto only = message.find("evict_only")) read.options.evict_only = only->flag();
    message.read("evict_below", read.options.evict_below, read_priority);
    message.read("limits", read.options.limits, read_limits);
    if (common.now && read.options.limits != rackfit::disruption_limits{})
        read.options.limits.earlier = earlier_moves(saved.cluster, saved.moves);
    if (const auto solver = message.find("solver")) {
        read.options.solver = solver->one_of<decltype(read.options.solver)>(
            {{"default", nullptr},
             {"greedy", rackfit::greedy_solver{}},
             {"exact", rackfit::exact_solver{}},
             {"ejection", rackfit::ejection_solver{}}});
    }
    std::uint32_t factor = rackfit::stated_cost{}.eviction_factor;
    message.read("eviction_factor", factor, &field::count, 0U);
    read.cost = rackfit::stated_cost{factor};
    if (const auto model = message.find("cost_model")) {
        read.cost = model->one_of<decltype(read.cost)>(
            {{"stated", read.cost},
             {"nodes", rackfit::node_cost{factor}},
             {"lost_work", rackfit::lost_work{common.now.value_or(0), factor}}});
        if (model->string() == "lost_work" && !common.now)
            model->fail("lost_work needs the time, now");
    }
    return read;
}

defrag_settings read_settings_for_room(record& message, const planning& common,
                                       const io::state& saved) {
    defrag_settings read = read_defrag_settings(message, common, saved);
    message.read("shrink", read.options.shrink, &field::flag);
    return read;
}

std::vector<flag> with_defrag_flags(std::vector<flag> flags) {
    using enum value_kind;
    const std::vector<flag> shared{
        {"--evict-below", "/evict_below", number, "PRIORITY", "Jobs below it may be evicted"},
        {"--evict-only", "/evict_only", none, "", "Move nobody"},
        {"--cost-model", "/cost_model", word, "NAME", "stated (default), nodes or lost_work"},
        {"--eviction-factor", "/eviction_factor", number, "N",
         "An eviction costs N moves (default 2)"},
        {"--max-moves", "/limits/moves", number, "N", "The most jobs disturbed"},
        {"--max-cost", "/limits/cost", number, "N", "The most that the plan may cost"},
        {"--per-owner", "/limits/per_owner", number, "N", "The most jobs of one owner"},
        {"--per-owner-at-once", "/limits/per_owner_at_once", number, "N", "The same, at one time"},
        {"--window", "/limits/window", seconds, "SECONDS",
         "Moves this recent count against the limits"},
        {"--cooldown", "/limits/cooldown", seconds, "SECONDS",
         "A job that was moved this lately is left alone"},
        {"--solver", "/solver", text, "NAME", "default, greedy, exact or ejection"},
        {"--now", "/now", number, "SECONDS", "The present time"},
        {"--budget", "/budget", number, "STEPS", "The most work that the search may do"}};
    flags.insert(flags.end(), shared.begin(), shared.end());
    return flags;
}

rackfit::result<> commit_and_log(io::state& saved, const named_plan& plan,
                                 const arrival_list& arrivals) {
    const auto moves = moves_in(saved.cluster, plan.steps, plan.time);
    auto done = commit(saved.cluster, plan, arrivals);
    if (done) log_moves(saved.moves, moves);
    return done;
}

plan_use::plan_use(session& context, record& message, const planning& common)
    : saved_{&context.state()}, commits_{common.commit} {
    using enum io::control_program;
    if (const auto name = message.find("take")) {
        if (commits_) name->fail("a plan is either taken or committed");
        name_ = name->string();
        if (name_->empty()) name->fail("must not be empty");
        if (find_plan(saved_->plans, *name_) != nullptr)
            name->fail(io::excerpt(*name_), " is in use");
    }
    message.read("describe", describes_, &field::flag);
    if (const auto as = message.find("as"))
        program_ = as->one_of<io::control_program>({{"scontrol", scontrol}, {"kubectl", kubectl}});
}

void plan_use::describe(json& reply, const named_plan& plan, const arrival_list& arrivals) const {
    if (describes_)
        reply["plan"] =
            io::write_execution(defrag_execution{.name = {}, .rest = plan, .arrivals = arrivals},
                                saved_->cluster.topology());
}

void plan_use::write_commands(json& reply, const named_plan& plan,
                              const arrival_list& arrivals) const {
    if (!program_) return;
    const auto script = io::to_commands(*program_, saved_->cluster, plan, arrivals);
    if (!script) io::reject("as: ", script.error().message());
    reply["commands"] = *script;
}

rackfit::result<> plan_use::enter(named_plan plan, const arrival_list& arrivals) const {
    if (commits_) return commit_and_log(*saved_, plan, arrivals);
    if (!name_) return {};
    return take(saved_->cluster, saved_->plans, std::move(plan), *name_, arrivals);
}

void write_target(json& reply, const named_plan& plan, const arrival_list& arrivals,
                  const rackfit::topology& named) {
    json placed = json::array();
    for (std::size_t at = 0; at < plan.jobs_awaited(); ++at) {
        json& job = placed.emplace_back(json::object());
        if (!arrivals.empty()) job["id"] = arrivals[at].id;
        write_nodes_of(job, plan.roles_awaited(at), named, plan.is_gang);
    }
    if (placed.size() == 1) reply.update(placed.front());
    reply["placed"] = std::move(placed);
    reply["drained"] = io::write_nodes(plan.drained, named);
    reply["gained"] = plan.gained;
}

void write_steps(json& reply, const std::vector<rackfit::basic_step<std::string>>& steps,
                 const rackfit::topology& named) {
    json moves = json::array();
    json evictions = json::array();
    json shrunk = json::array();
    json written = json::array();
    for (const auto& step : steps) {
        written.push_back(io::write_step(step, named));
        if (step.kind == rackfit::step_kind::evict) {
            evictions.push_back(step.job);
        } else if (step.kind != rackfit::step_kind::stop) {
            json& list = step.kind == rackfit::step_kind::shrink ? shrunk : moves;
            write_nodes_of(list.emplace_back(json{{"id", step.job}}), step.to, named);
        }
    }
    reply["moves"] = std::move(moves);
    reply["evictions"] = std::move(evictions);
    if (!shrunk.empty()) reply["shrunk"] = std::move(shrunk);
    reply["steps"] = std::move(written);
}

json describe_plan(const named_plan& plan, const arrival_list& arrivals,
                   const rackfit::topology& named) {
    json reply = success();
    write_target(reply, plan, arrivals, named);
    reply["cost"] = plan.cost;
    reply["lower_bound"] = plan.lower_bound;
    reply["optimal"] = plan.optimal;
    write_steps(reply, plan.steps, named);
    return reply;
}

void print_waves(const json& steps, const rackfit::topology& named) {
    int wave = -1;
    for (const json& step : steps) {
        if (std::exchange(wave, step["wave"].get<int>()) != step["wave"])
            fmt::print("Wave {}\n", wave + 1);
        const json to = step.value("to", json::object());
        const std::string left = racks_only_in(step["from"], to, named);
        const std::string taken = racks_only_in(to, step["from"], named);
        const char* const joint = left.empty() ? " takes " : "; takes ";
        fmt::print("  {:6} {}:{}{}{}{}{}\n", step["kind"].get<std::string>(),
                   painted(printable(step["id"].get<std::string>()), fmt::terminal_color::cyan),
                   left.empty() ? "" : " leaves ", left, taken.empty() ? "" : joint, taken,
                   step.contains("cost")
                       ? fmt::format(" (cost {})", step["cost"].get<std::int64_t>())
                       : "");
    }
}

void print_steps(const json& reply, const rackfit::topology& named) {
    print_waves(reply["steps"], named);
    fmt::print("{} moved{} and {} evicted, at a cost of {}. The lower bound is {}{}.\n",
               counted(reply["moves"].size(), "job"),
               reply.contains("shrunk") ? fmt::format(", {} shrunk", reply["shrunk"].size()) : "",
               reply["evictions"].size(), reply["cost"].get<std::int64_t>(),
               reply["lower_bound"].get<std::int64_t>(),
               reply["optimal"] == true ? ": the plan is optimal" : "; a better plan may exist");
}

}  // namespace cli
