
#include <fmt/format.h>

#include "slices.hpp"
#include "terminal.hpp"
#include "text.hpp"

namespace cli {

rackfit::domain_id read_domain(const field& value, const rackfit::topology& named) {
    if (!value.value().is_string()) {
        const auto domain = named.find_domain(value.strings());
        if (!domain || *domain == rackfit::tree::root) value.fail("there is no such domain");
        return *domain;
    }
    // A name may have a slash in it, so paths are compared whole.
    std::vector<rackfit::domain_id> found;
    std::vector<rackfit::domain_id> by_name;
    for (const rackfit::domain_id domain : rackfit::domain_range{1, named.tree().leaves().last()}) {
        if (named.path_name(domain) == value.string()) found.push_back(domain);
        if (named.label(domain) == value.string()) by_name.push_back(domain);
    }
    if (found.empty()) found = by_name;
    if (found.size() == 1) return found.front();
    value.fail(found.empty() ? "there is no domain " : "more than one domain is ",
               io::excerpt(value.string()), "; a path is as in ",
               io::excerpt(named.path_name(named.tree().leaves()[0])));
}

std::vector<rackfit::node_id> read_nodes_and_domains(record& message,
                                                     const rackfit::topology& named) {
    rackfit::node_set nodes{named.tree().nodes()};
    if (const auto list = message.find("nodes")) {
        for (const rackfit::node_id node : io::read_nodes(*list, named)) nodes.insert(node);
    }
    if (const auto paths = message.find("domains")) {
        paths->for_each(
            [&](const field& each) { nodes.insert(named.tree().nodes(read_domain(each, named))); });
    }
    if (nodes.empty()) io::reject("give some nodes, or a domain that has some");
    return nodes.to_vector();
}

std::set<std::string> jobs_on(const cluster& state, const std::vector<rackfit::node_id>& nodes) {
    std::set<std::string> ids;
    for (const rackfit::node_id node : nodes) {
        if (const auto* job = state.job_on(node)) ids.insert(job->id);
        for (const auto* tenant : state.tenants_on(node)) ids.insert(tenant->id);
    }
    return ids;
}

json write_damage(const std::vector<rackfit::basic_damaged_slice<std::string>>& all) {
    json slices = json::array();
    for (const auto& each : all) {
        json& entry = slices.emplace_back(json{{"id", each.job}, {"slice", each.slice}});
        io::put(entry, "role", each.role);
        io::put(entry, "lost", each.lost);
        io::put(entry, "strays", each.strays);
        io::put(entry, "misplaced", each.misplaced);
    }
    return slices;
}

std::string slice_name(const json& slice) {
    const std::string name = fmt::format("slice {}", slice["slice"].get<int>());
    return slice.contains("role") ? fmt::format("role {} {}", slice["role"].get<int>(), name)
                                  : name;
}

void print_damage(const json& slices) {
    for (const json& each : slices) {
        std::vector<std::string> faults;
        if (each.contains("lost")) faults.push_back(counted(each["lost"], "rank") + " lost");
        if (each.contains("strays")) {
            faults.push_back(counted(each["strays"], "rank") +
                             " in another rack, or on a node that its rules bar");
        }
        if (each.contains("misplaced"))
            faults.emplace_back("where the job's rules do not allow it");
        fmt::print("{}: {}: {}\n", printable(each["id"].get<std::string>()), slice_name(each),
                   fmt::join(faults, ", "));
    }
}

}  // namespace cli
