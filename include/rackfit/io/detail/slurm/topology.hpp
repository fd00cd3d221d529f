#pragma once

/// \file
/// Slurm's three spellings of a topology. `scontrol show topology` and `topology.yaml` are turned
/// into the records of the `topology.conf` that says the same.

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/document/scalars.hpp>
#include <rackfit/io/detail/slurm/blocks.hpp>
#include <rackfit/io/detail/slurm/switches.hpp>

namespace rackfit::io::detail {

[[nodiscard]] inline std::string not_a_tree(std::string_view kind) {
    return text("a ", kind, " topology cannot be read: rackfit places jobs on trees");
}

/// Removes a pair other than the first, and gives its value.
inline std::optional<std::string> take_pair(conf_record& record, std::string_view key) {
    const auto found = std::find_if(record.pairs.begin() + 1, record.pairs.end(),
                                    [&](const conf_pair& each) { return is_word(each.key, key); });
    if (found == record.pairs.end()) return std::nullopt;
    std::string value = std::move(found->value);
    record.pairs.erase(found);
    return value;
}

/// `scontrol` adds indexes, the aggregated blocks, and the nodes below each upper switch.
inline void remove_scontrol_additions(std::vector<conf_record>& records) {
    std::optional<conf_record> sizes;
    for (conf_record& record : records) {
        if (take_pair(record, "level")) {
            if (auto children = take_pair(record, "switches")) {
                take_pair(record, "nodes");
                record.pairs.push_back({"Switches", std::move(*children)});
            }
        }
        if (!take_pair(record, "blockindex")) continue;
        const auto size = take_pair(record, "blocksize");
        if (size && sizes) sizes->pairs[0].value += "," + *size;
        if (size && !sizes) sizes = conf_record{record.at, {{"BlockSizes", *size}}};
    }
    if (!sizes) return;
    std::erase_if(records, [](const conf_record& each) {
        return is_word(each.pairs[0].key, "aggregatedblock");
    });
    records.push_back(std::move(*sizes));
}

inline void read_slurm_topology(std::vector<conf_record> records, const std::string& source,
                                findings& found) {
    for (const conf_record& record : records) {
        if (is_word(record.pairs[0].key, "ringname")) record.at.fail(not_a_tree("ring"));
    }
    remove_scontrol_additions(records);
    const bool is_tree = !records.empty() && is_word(records[0].pairs[0].key, "switchname");
    found.slurm_blocks = !is_tree;
    found.set_shape(is_tree ? switch_graph{records, found}.to_tree()
                            : read_slurm_blocks(records, source, found.warnings),
                    source);
}

/// Reads the chosen one of the topologies in a `topology.yaml`.
class slurm_yaml_reader {
public:
    slurm_yaml_reader(std::string source, findings& found)
        : source_{std::move(source)}, found_{&found} {}

    void read(const field& document) && {
        const field entry = choose(document);
        found_->slurm_topology = required_scalar(entry, "topology");
        const std::string_view kind = kind_of(entry);
        const field body = member(entry, kind);
        if (kind == "block") {
            add_blocks(body);
        } else if (kind == "tree") {
            add_switches(body);
        } else {
            body.fail(kind == "flat" ? "a flat topology names no nodes" : not_a_tree(kind),
                      names_.size() > 1 ? "; choose another of " + all_names() : "");
        }
        if (records_.empty()) body.fail("it lists no ", kind == "tree" ? "switches" : "blocks");
        read_slurm_topology(std::move(records_), source_, *found_);
    }

private:
    [[nodiscard]] std::string all_names() const { return some_of(names_, 10); }

    /// The first with the name that was asked for; else the first default; else the first.
    field choose(const field& document) {
        const std::string& wanted = found_->options.topology;
        std::optional<field> first;
        std::optional<field> chosen;
        for_each_element(document, [&](const field& entry) {
            names_.push_back(required_scalar(entry, "topology"));
            const bool fits = wanted.empty() ? is_true(member(entry, "cluster_default"))
                                             : names_.back() == wanted;
            if (!first) first = entry;
            if (!chosen && fits) chosen = entry;
        });
        if (!first) document.fail("it lists no topology");
        if (!chosen && !wanted.empty()) {
            document.fail("there is no topology ", excerpt(wanted), " among ", all_names());
        }
        return chosen.value_or(*first);
    }

    static std::string_view kind_of(const field& entry) {
        std::string_view found;
        for (const std::string_view kind : {"block", "tree", "ring", "torus3d", "flat"}) {
            const field body = member(entry, kind);
            if (kind == "flat" ? !is_true(body) : !is_given(body)) continue;
            if (!found.empty()) body.fail("a topology cannot be both ", found, " and ", kind);
            found = kind;
        }
        if (found.empty()) entry.fail("a topology needs the key 'block' or 'tree'");
        return found;
    }

    /// A list is joined by commas, which Slurm refuses but can mean only one thing.
    static std::string joined(const field& list) {
        std::string all;
        for (const std::string& each : scalars(list)) all += text(all.empty() ? "" : ",", each);
        return all;
    }

    /// Slurm passes over a key that it does not know, and so loses the nodes of a misspelt one.
    void warn_of_other_keys(const field& object, std::initializer_list<std::string_view> known) {
        object.for_each_member([&](const std::string& key, const field& /*value*/) {
            if (is_one_of(trim(key), known)) return;
            found_->warn(locate(source_, object).label, "the key ", excerpt(key), " is ignored");
        });
    }

    void add_blocks(const field& body) {
        warn_of_other_keys(body, {"blocks", "block_sizes"});
        for_each_element(member(body, "blocks"), [&](const field& each) {
            warn_of_other_keys(each, {"block", "nodes"});
            records_.push_back({locate(source_, each),
                                {{"BlockName", required_scalar(each, "block")},
                                 {"Nodes", joined(member(each, "nodes"))}}});
        });
        const field sizes = member(body, "block_sizes");
        if (std::string list = joined(sizes); !list.empty()) {
            records_.push_back({locate(source_, sizes), {{"BlockSizes", std::move(list)}}});
        }
    }

    void add_switches(const field& body) {
        warn_of_other_keys(body, {"switches"});
        for_each_element(member(body, "switches"), [&](const field& each) {
            warn_of_other_keys(each, {"switch", "nodes", "children"});
            const location at = locate(source_, each);
            const std::string nodes = joined(member(each, "nodes"));
            const std::string children = joined(member(each, "children"));
            if (!nodes.empty() && !children.empty()) {
                found_->warn(at.label, "the switch has nodes, so its children are ignored");
            }
            conf_record& record = records_.emplace_back(
                conf_record{at, {{"SwitchName", required_scalar(each, "switch")}}});
            if (!nodes.empty() || !children.empty())
                record.pairs.push_back(nodes.empty() ? conf_pair{"Switches", children}
                                                     : conf_pair{"Nodes", nodes});
        });
    }

    std::string source_;
    findings* found_;
    std::vector<std::string> names_;
    std::vector<conf_record> records_;
};

}  // namespace rackfit::io::detail
