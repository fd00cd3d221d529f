#pragma once

/// \file
/// Builds a topology from an older one and an edit.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <rackfit/topology/builder.hpp>

namespace rackfit {
template <key Label, std::copyable Payload>
struct basic_topology_edit;
}  // namespace rackfit

namespace rackfit::detail {

template <key Label, std::copyable Payload>
class topology_editor {
public:
    using topology_type = basic_topology<Label, Payload>;
    using edit_type = basic_topology_edit<Label, Payload>;

    topology_editor(const topology_type& old, const edit_type& edit)
        : old_{&old},
          edit_{&edit},
          builder_{old.tree().hierarchy()},
          handles_(old.tree().leaves().last()),
          leaving_(old.tree().nodes().size()) {}

    [[nodiscard]] result<topology_type> build() && {
        if (auto done = mark_leavers(); !done) return done.error();
        if (auto done = copy_the_rest(); !done) return done.error();
        for (const path& added : edit_->add) {
            if (added.empty()) return invalid("add: a path needs a label");
            const path above(added.begin(), added.end() - 1);
            const auto parent = find(above);
            if (!parent) return no_such_domain("add", above);
            added_.emplace_back(added, builder_.add_domain(*parent, added.back()));
        }
        for (const auto& [name, leaf, payload] : edit_->put) {
            const auto parent = find(leaf);
            if (!parent) return no_such_domain("put", leaf);
            const auto node = old_->find_node(name);
            builder_.add_node(*parent, name,
                              payload.value_or(node ? old_->payload(*node) : Payload{}));
        }
        return std::move(builder_).build();
    }

private:
    using path = typename edit_type::path;
    using handle = typename basic_topology_builder<Label, Payload>::handle;

    static error no_such_domain(const char* field, const path& labels) {
        std::string name;
        for (const Label& part : labels) name += text(name.empty() ? "" : "/", part);
        return invalid(field, ": there is no domain ", quote(name));
    }

    [[nodiscard]] result<> mark_leavers() {
        for (const Label& name : edit_->remove) {
            const auto node = old_->find_node(name);
            if (!node) return invalid("remove: there is no node ", quote(name));
            leaving_[to_index(*node)] = true;
        }
        for (const auto& each : edit_->put) {
            const auto node = old_->find_node(each.node);
            if (!node) continue;
            if (leaving_[to_index(*node)]) {
                return invalid("put: node ", quote(each.node), " is changed twice");
            }
            leaving_[to_index(*node)] = true;
        }
        return {};
    }

    /// A domain that stood in for an unknown one goes when its nodes do.
    [[nodiscard]] result<> copy_the_rest() {
        const tree& shape = old_->tree();
        std::vector<const Label*> labels(handles_.size());
        for (const auto& [domain, label] : edit_->rename) {
            const auto found = old_->find_domain(domain);
            if (!found || *found == tree::root || shape.is_node(*found)) {
                return no_such_domain("rename", domain);
            }
            labels[to_index(*found)] = &label;
        }
        const auto stays = [&](node_id node) { return !leaving_[to_index(node)]; };
        handles_[to_index(tree::root)] = handle{};
        for (const domain_id domain : domain_range{1, size32(handles_)}) {
            const auto parent = handles_[to_index(shape.parent(domain))];
            const bool unknown = shape.is_unknown(domain);
            if (!parent || (unknown && std::ranges::none_of(shape.nodes(domain), stays))) continue;
            const Label* renamed = labels[to_index(domain)];
            const Label& label = renamed != nullptr ? *renamed : old_->label(domain);
            handles_[to_index(domain)] = unknown ? builder_.add_unknown_domain(*parent, label)
                                                 : builder_.add_domain(*parent, label);
        }
        for (const node_id node : shape.nodes()) {
            if (!stays(node)) continue;
            builder_.add_node(*handles_[to_index(shape.leaf_of(node))], old_->label(node),
                              old_->payload(node));
        }
        return {};
    }

    [[nodiscard]] std::optional<handle> find(const path& labels) const {
        const auto domain = old_->find_domain(labels);
        if (domain && !old_->tree().is_node(*domain)) return handles_[to_index(*domain)];
        const auto added = std::ranges::find(added_, labels, &std::pair<path, handle>::first);
        return added == added_.end() ? std::nullopt : std::optional{added->second};
    }

    const topology_type* old_;
    const edit_type* edit_;
    basic_topology_builder<Label, Payload> builder_;
    std::vector<std::optional<handle>> handles_;
    std::vector<bool> leaving_;
    std::vector<std::pair<path, handle>> added_;
};

}  // namespace rackfit::detail
