#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <rackfit/rules/check.hpp>

#include "report_files.hpp"
#include "table.hpp"

namespace cli::simulation {
namespace {

json numbers_of(const std::vector<rackfit::node_id>& nodes) {
    json numbers = json::array();
    for (const rackfit::node_id node : nodes) {
        if (node != rackfit::no_node) numbers.push_back(to_index(node));
    }
    return numbers;
}

json nodes_in(const rackfit::placement& placed) {
    return numbers_of(rackfit::all_nodes(placed));
}

json write_episode(const sim::episode& seen, const std::vector<sim::job>& specs) {
    json episode{{"time", seen.plan.time.value_or(0)},
                 {"waiting", specs[seen.waiting].name},
                 {"target", nodes_in(seen.plan.placements.front())},
                 {"down", numbers_of(seen.down)},
                 {"jobs", json::object()},
                 {"steps", json::array()}};
    for (const rackfit::job& each : seen.running) {
        episode["jobs"][std::to_string(each.id)] = {{"name", specs[each.id].name},
                                                    {"movable", each.terms.movable},
                                                    {"nodes", nodes_in(each.roles.front())}};
    }
    for (const rackfit::step& each : seen.plan.steps) {
        episode["steps"].push_back({{"kind", to_string(each.kind)},
                                    {"job", std::to_string(each.job)},
                                    {"to", nodes_in(each.to.front())}});
    }
    return episode;
}

json write_timeline(const std::vector<sim::sample>& samples) {
    json rows = json::array();
    for (const sim::sample& each : samples) {
        rows.push_back(
            {each.seconds, each.busy, each.stranded, each.spare, each.down, each.waiting});
    }
    return rows;
}

/// Inside a script element only "<" could end the data early, and in JSON it lies within a string.
std::string as_script_data(const json& data) {
    std::string out;
    for (const char each : to_line(data)) each == '<' ? out += "\\u003c" : out += each;
    return out;
}

}  // namespace

/// The names of policies need no escaping: they are made of known words and numbers.
std::string to_svg(const json& summary) {
    constexpr double scale = 5.6;
    const json& policies = summary["policies"];
    std::size_t longest = 0;
    for (const json& each : policies)
        longest = std::max(longest, each["name"].get<std::string>().size());
    const std::size_t left = 20 + 8 * longest;
    std::string out = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
        R"(font-family="sans-serif" font-size="13" fill="#222" role="img">)"
        "\n<title>Node-hours by use, for each policy</title>\n"
        R"(<rect width="{0}" height="{1}" fill="#fff"/>)"
        "\n<text x=\"{2}\" y=\"22\">Node-hours by use: {3}</text>\n",
        left + 690, 72 + 28 * policies.size(), left, headline(summary));
    int y = 36;
    const auto add_box = [&](double x, double width, int height, std::string_view colour) {
        out += fmt::format(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" fill="{}"/>)", x,
                           y, width, height, colour);
    };
    for (const json& policy : policies) {
        auto x = static_cast<double>(left);
        for (const cause& use : causes) {
            add_box(x, scale * share_of(policy, use), 20, use.colour);
            x += scale * share_of(policy, use);
        }
        out += fmt::format(R"(<text x="{0}" y="{1}" text-anchor="end">{2}</text>)"
                           R"(<text x="{3}" y="{1}">{4:.1f}% goodput</text>)"
                           "\n",
                           left - 8, y + 15, policy["name"].get<std::string>(), left + 570,
                           100 * mean_of(policy, "goodput"));
        y += 28;
    }
    y += 6;
    auto x = static_cast<double>(left);
    for (const cause& use : causes) {
        add_box(x, 12, 12, use.colour);
        out += fmt::format("<text x=\"{}\" y=\"{}\">{}</text>\n", x + 16, y + 11, use.label);
        x += 34 + 7 * static_cast<double>(use.label.size());
    }
    return out + "</svg>\n";
}

std::string to_html(json summary, const study& plan, const outcomes& runs) {
    const rackfit::tree& shape = plan.racks.tree();
    const std::string picture = to_svg(summary);
    summary["headline"] = headline(summary);
    summary["table"] = table_rows(summary);
    for (const cause& use : causes) summary["colours"][use.label] = use.colour;
    for (const auto rack : shape.domains(shape.rack_level())) {
        summary["map"].push_back({plan.racks.path_name(rack), shape.nodes(rack).size()});
    }
    const std::vector<sim::job> specs = draw_workload(plan, plan.first_seed).jobs;
    for (std::size_t at = 0; at < runs.size(); ++at) {
        json& policy = summary["policies"][at];
        policy["timeline"] = write_timeline(runs[at].front().timeline);
        json& episodes = policy["episodes"] = json::array();
        for (const sim::episode& each : runs[at].front().episodes) {
            episodes.push_back(write_episode(each, specs));
        }
    }
    std::string page{report_html};
    const auto fill = [&](std::string_view mark, std::string_view content) {
        page.replace(page.find(mark), mark.size(), content);
    };
    // The users' text goes in last, so that no mark is looked for in it.
    fill("{{picture}}", picture);
    fill("{{script}}", report_script);
    fill("{{data}}", as_script_data(summary));
    return page;
}

}  // namespace cli::simulation
