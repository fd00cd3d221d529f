#pragma once

/// \file
/// The topology that all the sources give together. Where a node says that it lies wins over a file
/// or a saved state.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <rackfit/io/detail/kubernetes/labels.hpp>
#include <rackfit/io/detail/nvidia/nvidia_smi.hpp>
#include <rackfit/io/detail/slurm/switches.hpp>

namespace rackfit::io::detail {

/// The way down to a node: the label of each domain, and whether that is unknown.
using domain_steps = std::vector<std::pair<std::string, bool>>;

struct node_move {
    std::string node;
    domain_steps steps;
};

[[nodiscard]] inline domain_steps steps_to(const topology& named, domain_id domain) {
    domain_steps steps;
    for (; domain != tree::root; domain = named.tree().parent(domain))
        steps.emplace(steps.begin(), named.label(domain), named.tree().is_unknown(domain));
    return steps;
}

/// Builds a topology again, with some nodes added or moved. Known domains stay, even if empty.
class topology_mover {
public:
    explicit topology_mover(hierarchy levels) : builder_{std::move(levels)} {}

    [[nodiscard]] result<topology> build(const topology& old,
                                         const std::vector<node_move>& moves) && {
        std::unordered_set<std::string_view> moved{placeholder_node};
        for (const node_move& each : moves) moved.insert(each.node);
        for (const domain_id leaf : old.tree().leaves()) {
            const domain_steps steps = steps_to(old, leaf);
            if (!steps.back().second) descend(steps);
            for (const node_id node : old.tree().nodes(leaf)) {
                if (!moved.contains(old.label(node)))
                    builder_.add_node(descend(steps), old.label(node));
            }
        }
        for (const node_move& each : moves) {
            if (moved.erase(each.node) > 0) builder_.add_node(descend(each.steps), each.node);
        }
        return std::move(builder_).build();
    }

private:
    topology_builder::handle descend(const domain_steps& steps) {
        std::size_t at = 0;
        for (const auto& [label, is_unknown] : steps) {
            const auto [child, is_new] =
                children_.try_emplace({at, label, is_unknown}, handles_.size());
            if (is_new)
                handles_.push_back(is_unknown ? builder_.add_unknown_domain(handles_[at], label)
                                              : builder_.add_domain(handles_[at], label));
            at = child->second;
        }
        return handles_[at];
    }

    topology_builder builder_;
    std::vector<topology_builder::handle> handles_{1};
    std::map<std::tuple<std::size_t, std::string, bool>, std::size_t> children_;
};

/// A node's own word on its topologies is "name:rack,other:spine:leaf". This is its path in the one
/// that is wanted; or else in the first whose last part `is_rack`; or else empty.
template <std::predicate<std::string_view> IsRack>
[[nodiscard]] std::vector<std::string> path_in_topology(std::string_view list,
                                                        std::string_view wanted, IsRack is_rack) {
    for (const std::string_view each : words(list, ",")) {
        const word_list parts = words(each, ":");
        if (parts.size() > 1 && parts.size() <= max_levels &&
            (wanted.empty() ? is_rack(parts.back()) : parts[0] == wanted))
            return {parts.begin() + 1, parts.end()};
    }
    return {};
}

/// The nodes of Slurm's reports, in whatever domains they name themselves. A place in a ring or a
/// torus ends in a number.
[[nodiscard]] inline topology topology_of_reports(const std::string& source, findings& found) {
    std::vector<node_path> paths;
    std::unordered_map<std::string_view, std::size_t> position;
    std::size_t depth = 2;
    for (const node_report& report : found.nodes) {
        auto path = path_in_topology(report.topologies, found.options.topology,
                                     [](std::string_view last) { return !is_digits(last); });
        if (path.empty())
            path = path_in_topology(report.topologies, found.options.topology, is_digits);
        if (path.size() > 1 && is_digits(path.back()))
            reject(source, ":1: the place ", excerpt(report.topologies),
                   " is in a ring or a torus: rackfit places jobs on trees");
        depth = std::max(depth, path.size() + 1);
        for (const std::string& name : report.names) {
            const auto [known, is_new] = position.try_emplace(name, paths.size());
            if (is_new) paths.emplace_back();
            if (is_new || !path.empty())
                (paths[known->second] = {path.begin(), path.end()}).emplace_back(name);
        }
    }
    for (node_path& path : paths) path.insert(path.begin(), depth - path.size(), std::nullopt);
    hierarchy levels = tier_hierarchy(depth - 2);
    const auto has_other_root = [&](const node_path& each) {
        return each.front() && paths.front().front() && each.front() != paths.front().front();
    };
    levels.disconnected = depth > 2 && std::ranges::any_of(paths, has_other_root);
    return build_from_paths(std::move(levels), paths, source, found);
}

/// Where Slurm's nodes say that they are. Switches that are new hang from the last that is known.
[[nodiscard]] inline std::vector<node_move> moves_of_slurm_nodes(const topology& named,
                                                                 const findings& found) {
    const tree& shape = named.tree();
    std::unordered_map<std::string_view, domain_id> domains;
    for (const domain_id each : domain_range{1, shape.leaves().last()}) {
        if (!shape.is_unknown(each)) domains[named.label(each)] = each;
    }
    const std::string& wanted =
        found.slurm_topology.empty() ? found.options.topology : found.slurm_topology;
    const std::size_t depth = shape.levels().size() - 1;
    std::vector<node_move> moves;
    for (const node_report& report : found.nodes) {
        const bool has_one = !contains(report.topologies, ",");
        const auto path = path_in_topology(report.topologies, wanted, [&](std::string_view last) {
            return has_one || domains.contains(last);
        });
        if (path.empty()) continue;
        const auto known = std::find_if(path.rbegin(), path.rend(), [&](const std::string& each) {
            return domains.contains(each);
        });
        domain_steps steps =
            known == path.rend() ? domain_steps{} : steps_to(named, domains.at(*known));
        const std::size_t added =
            std::min(static_cast<std::size_t>(known - path.rbegin()), depth - steps.size());
        if (added == 0 && steps.size() < depth) continue;
        const auto rest = std::span{path}.last(added);
        while (steps.size() + added < depth) steps.emplace_back(rest.front(), true);
        for (const std::string& label : rest) steps.emplace_back(label, false);
        for (const std::string& name : report.names) moves.push_back({name, steps});
    }
    return moves;
}

class topology_chooser {
public:
    /// The arguments must outlive it.
    topology_chooser(const std::string& source, findings& found)
        : source_{&source}, found_{&found} {}

    /// Nothing if the saved one, which may be null, stands as it is.
    [[nodiscard]] std::optional<topology> choose(const topology* saved) {
        const bool keeps_saved = saved != nullptr && !found_->shape;
        const bool is_whole = keeps_saved || found_->shape;
        const topology named = [&] {
            if (keeps_saved) return *saved;
            return found_->shape ? *found_->shape : of_nodes();
        }();
        std::vector<node_move> moves =
            is_whole ? moves_of_slurm_nodes(named, *found_) : std::vector<node_move>{};
        if (keeps_saved) add_moves_of_labels(named, moves);
        std::erase_if(moves, [&](const node_move& each) {
            const auto node = named.find_node(each.node);
            return node && steps_to(named, named.tree().leaf_of(*node)) == each.steps;
        });
        hierarchy levels = named.tree().hierarchy();
        if (const std::string& level = found_->options.nvlink_level; !level.empty()) {
            if (auto known = rackfit::detail::level_named(named.tree(), level, "nvlink_level");
                !known)
                reject(known.error().message());
            levels.slice_level = level;
        }
        const bool is_skeleton = named.find_node(placeholder_node).has_value();
        if (is_skeleton && moves.empty())
            reject(found_->shape_source,
                   ":1: no line has any nodes, and no other source puts one there");
        if (moves.empty() && levels == named.tree().hierarchy())
            return keeps_saved ? std::nullopt : std::optional{named};
        if (is_skeleton && !found_->slurm_blocks) return topology_of_reports(*source_, *found_);
        auto built = topology_mover{std::move(levels)}.build(named, moves);
        if (!built) reject(*source_, ":1: ", built.error().message());
        return std::move(*built);
    }

private:
    /// Kubernetes' labels come first, then the GPUs' word. Labels that say nothing yield.
    [[nodiscard]] std::optional<topology> of_labels_or_gpus() const {
        if (!found_->kubernetes.nodes.empty()) {
            const std::size_t warned = found_->warnings.size();
            topology labelled = label_reader{*source_, *found_}.read();
            const tree& shape = labelled.tree();
            if (found_->fabric.empty() || !std::ranges::all_of(shape.leaves(), [&](domain_id rack) {
                    return shape.is_unknown(rack);
                }))
                return labelled;
            found_->warnings.resize(warned);
        }
        return found_->fabric.empty() ? std::nullopt
                                      : std::optional{topology_of_fabric(*source_, *found_)};
    }

    [[nodiscard]] topology of_nodes() const {
        if (auto named = of_labels_or_gpus()) return std::move(*named);
        if (!found_->nodes.empty()) return topology_of_reports(*source_, *found_);
        const bool has_more =
            found_->lists_jobs || found_->reservations || !found_->kubernetes.topologies.empty();
        reject(*source_, ":1: it lists no nodes",
               has_more ? ": read it together with a topology or a list of nodes" : "");
    }

    /// A host that is silent has not moved.
    void add_moves_of_labels(const topology& saved, std::vector<node_move>& moves) const {
        const std::size_t warned = found_->warnings.size();
        const auto fresh = of_labels_or_gpus();
        if (!fresh) return;
        if (!std::ranges::equal(fresh->tree().hierarchy().levels, saved.tree().hierarchy().levels,
                                {}, &level::name, &level::name)) {
            found_->warnings.resize(warned);
            if (!found_->kubernetes.nodes.empty())
                found_->warn(
                    *source_,
                    "the labels give other levels than the state has, so its topology stays");
            return;
        }
        for (const node_id node : fresh->tree().nodes()) {
            node_move move{fresh->label(node), steps_to(*fresh, fresh->tree().leaf_of(node))};
            if (!found_->kubernetes.nodes.empty() || !move.steps.back().second)
                moves.push_back(std::move(move));
        }
    }

    const std::string* source_;
    findings* found_;
};

}  // namespace rackfit::io::detail
