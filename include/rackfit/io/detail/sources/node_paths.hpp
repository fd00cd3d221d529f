#pragma once

/// \file
/// A topology from the labels that each node has, as a table, Kubernetes and the GPUs give it.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <rackfit/io/detail/sources/findings.hpp>
#include <rackfit/io/detail/text/lines.hpp>
#include <rackfit/topology/builder.hpp>

namespace rackfit::io::detail {

/// A label for each level, the node's own last.
using node_path = std::vector<std::optional<std::string>>;

inline constexpr std::string_view null_uuid = "00000000-0000-0000-0000-000000000000";

/// The ways in which tools say that they do not know. Taken as a name, one would join unrelated
/// nodes in one domain.
[[nodiscard]] inline bool is_no_label(std::string_view value) {
    return value.starts_with(null_uuid) ||
           is_one_of(value, {"", "-", "?", "n/a", "[n/a]", "#n/a", "none", "<none>", "null",
                             "(null)", "unknown", "no-imds-data", "[not supported]"});
}

[[nodiscard]] inline std::optional<std::string> as_label(std::string_view value) {
    return is_no_label(value) ? std::nullopt : std::optional{std::string{value}};
}

/// Names that differ only in letter case or a final stop are different domains, but probably a
/// slip.
inline void warn_of_lookalikes(const topology& named, const std::string& source, findings& found) {
    const tree& shape = named.tree();
    std::unordered_map<std::string, domain_id> by_key;
    for (const domain_id domain : shape.domains()) {
        if (domain == tree::root || shape.is_node(domain) || shape.is_unknown(domain)) continue;
        const std::string& label = named.label(domain);
        const std::string key = lower_case(label.substr(0, label.find_last_not_of(".,;") + 1));
        const auto [twin, is_new] =
            by_key.try_emplace(text(shape.parent(domain), "/", key), domain);
        if (is_new) continue;
        found.warn(source, excerpt(label), " and ", excerpt(named.label(twin->second)),
                   " look alike, but are read as two domains");
    }
}

/// Warns of the nodes whose rack is not known, each of which gets one of its own.
[[nodiscard]] inline topology build_from_paths(hierarchy shape, const std::vector<node_path>& paths,
                                               const std::string& source, findings& found) {
    auto built = from_paths(std::move(shape), paths);
    if (!built) reject(source, ":1: ", built.error().message());
    warn_of_lookalikes(*built, source, found);
    const tree& made = built->tree();
    std::vector<std::string_view> strays;
    for (const node_id node : made.nodes()) {
        if (made.is_unknown(made.domain_of(node, made.slice_level()))) {
            strays.push_back(built->label(node));
        }
    }
    if (!strays.empty()) {
        found.warn(source, "no ", made.name(made.slice_level()), " is known for ", some_of(strays),
                   strays.size() > 1 ? ", so each is alone in one" : ", so it is alone in one");
    }
    return std::move(*built);
}

}  // namespace rackfit::io::detail
