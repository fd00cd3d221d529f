#pragma once

/// \file
/// A table with a row for each node, and a column for each level.

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <rackfit/io/detail/slurm/states.hpp>
#include <rackfit/io/detail/sources/node_paths.hpp>
#include <rackfit/io/detail/text/table.hpp>

namespace rackfit::io::detail {

/// What the column of the nodes may be called, the likeliest first.
inline constexpr std::array<std::string_view, 13> node_columns{
    "node",   "nodename", "hostname", "host", "nodes",   "hosts", "hostnames",
    "nodeid", "nodelist", "server",   "name", "machine", "ip"};

/// The levels whose order is known from their names, widest first. From "rack" on they are names
/// for the NVLink domain, and the last that a table has is the one.
inline constexpr std::array<std::string_view, 25> level_columns{
    "region",   "site",         "zone",   "datacenter", "dc",     "building", "hall",
    "room",     "cluster",      "core",   "superpod",   "pod",    "spine",    "block",
    "subblock", "row",          "leaf",   "rack",       "rackid", "rackname", "clusteruuid",
    "nvlink",   "nvlinkdomain", "clique", "cliqueid"};

/// Such as "Compute node".
[[nodiscard]] inline bool could_name_nodes(std::string_view column) {
    const std::string key = column_key(column);
    return key.ends_with("node") || key.ends_with("host") || key.ends_with("hostname");
}

[[nodiscard]] inline bool is_inventory_header(std::string_view line) {
    const bool has_delimiter = line.find_first_of(",;|\t") != std::string_view::npos;
    const word_list cells = words(line, has_delimiter ? ",;|\t\"" : " ");
    const auto count_in = [&](const auto& names) {
        return std::ranges::count_if(cells, [&](std::string_view cell) {
            return std::ranges::find(names, column_key(cell)) != names.end();
        });
    };
    if (std::ranges::any_of(cells, is_digits)) return false;
    if (has_delimiter && count_in(level_columns) > 0 &&
        std::ranges::any_of(cells, could_name_nodes))
        return true;
    const auto nodes = count_in(node_columns);
    // Words with blanks between them are a title, unless every one is the name of a column.
    return cells.size() > 1 && nodes > 0 &&
           (has_delimiter || nodes + count_in(level_columns) == std::ssize(cells));
}

class inventory_reader {
public:
    /// The first line of `content` that is not empty is the header.
    inventory_reader(std::string content, std::string source, findings& found)
        : content_{with_delimiters(std::move(content))},
          source_{std::move(source)},
          found_{&found},
          rows_{content_, source_} {}

    void read() && {
        choose_columns();
        read_rows();
        forget_cliques_without_uuids();
        found_->options.levels.empty() ? choose_levels() : keep_named_levels();
        if (levels_.empty()) fail("no column is a level, such as 'rack'");
        hierarchy shape;
        for (const column& each : levels_) shape.levels.push_back({each.name});
        shape.levels.push_back({"node"});
        if (const auto rack = find_rack(); rack && *rack + 1 < levels_.size()) {
            shape.slice_level = levels_[*rack].name;
        }
        found_->set_shape(build_from_paths(std::move(shape), paths(), source_, *found_), source_);
    }

private:
    static constexpr std::size_t most_columns = 4 * std::size_t{max_levels};

    struct column {
        std::size_t index;
        std::string name;
        std::optional<std::size_t> rank;  ///< In `level_columns`.
        node_path values{};               ///< One for each row.
    };

    struct row {
        location at;
        std::vector<std::string> nodes;
    };

    /// Columns that are lined up with blanks get tabs.
    static std::string with_delimiters(std::string content) {
        const std::string_view header = trim(content).substr(0, trim(content).find('\n'));
        if (header.find_first_of(",;|\t") != std::string_view::npos) return content;
        std::string out;
        for (const std::string_view line : split(content, "\n")) {
            for (const std::string_view word : words(line)) out.append(word) += '\t';
            out += '\n';
        }
        return out;
    }

    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        header_.fail(parts...);
    }

    void add_level(std::size_t index) {
        const std::string& name = rows_.header()[index];
        if (levels_.size() == most_columns) fail("there are too many columns");
        if (!is_utf8(name)) fail("the header is not valid UTF-8");
        const auto known = std::ranges::find(level_columns, column_key(name));
        levels_.push_back({rows_.require({name}), lower_case(name), std::nullopt});
        if (known != level_columns.end()) {
            levels_.back().rank = static_cast<std::size_t>(known - level_columns.begin());
        }
    }

    void choose_columns() {
        header_ = at_line(source_, rows_.line());
        for (const std::string_view name : node_columns) {
            if (!node_) node_ = rows_.find({name});
        }
        for (std::size_t index = 0; !node_ && index < rows_.header().size(); ++index) {
            if (could_name_nodes(rows_.header()[index])) node_ = index;
        }
        if (!node_) fail("there is no column 'node'");
        state_ = rows_.find({"state", "status"});
        for (const std::string& name : found_->options.levels) {
            if (rows_.require({name}) != node_) add_level(rows_.require({name}));
        }
        named_ = levels_.size();
        for (std::size_t index = 0; index < rows_.header().size(); ++index) {
            const std::string& name = rows_.header()[index];
            if (index == node_ || index == state_ || name.empty() ||
                std::ranges::count(levels_, index, &column::index) > 0)
                continue;
            if (named_ == 0) {
                add_level(index);
            } else if (levels_.size() < most_columns && is_utf8(name)) {
                levels_.push_back({index, lower_case(name), std::nullopt});
            }
        }
    }

    void keep_named_levels() {
        for (const column& each : std::span{levels_}.subspan(named_)) add_tags(each);
        levels_.resize(named_);
    }

    /// A column that is no level is a grouping, whose nodes get tags such as "power=a".
    void add_tags(const column& each) {
        if (groups_nothing(each) && nodes_.size() > 2) return;
        for (std::size_t at = 0; at < nodes_.size(); ++at) {
            if (!each.values[at] || !is_text(each.values[at])) continue;
            found_->nodes.push_back(
                {nodes_[at].nodes, {}, {text(tag_key(each.name), "=", *each.values[at])}, "table"});
        }
    }

    void read_rows() {
        while (rows_.next()) {
            row added{at_line(source_, rows_.line()), {}};
            const std::string_view name = rows_.cell(*node_);
            if (is_debris(name) || (name.size() > 2 && words(name, "-=:").empty())) continue;
            if (is_one_of(rows_.cell(0), {"total", "total:", "totals", "grand total", "sum"})) {
                found_->warn(added.at.label, "the row is taken for a total, and ignored");
                continue;
            }
            if (name.empty()) added.at.fail("the row names no node");
            std::size_t bytes = 0;
            for (column& each : levels_) {
                each.values.push_back(as_label(rows_.cell(each.index)));
                bytes += rows_.cell(each.index).size();
            }
            const bool is_list = name.find_first_of("[,") != std::string_view::npos;
            added.nodes =
                is_list ? found_->expand(added.at, name, bytes) : std::vector{std::string{name}};
            if (!is_list) added.at.blame([&] { found_->expanded += {1, name.size()}; });
            if (state_) add_state(added, rows_.cell(*state_));
            nodes_.push_back(std::move(added));
        }
        if (nodes_.empty()) fail("there are no rows below the header");
    }

    /// A clique's number means something only inside its cluster: GPUs with no fabric all say 0.
    void forget_cliques_without_uuids() {
        const auto named = [&](std::string_view part) {
            return std::ranges::find_if(
                levels_, [&](const column& each) { return contains(column_key(each.name), part); });
        };
        const auto uuids = named("clusteruuid");
        const auto cliques = named("clique");
        if (uuids == levels_.end() || cliques == levels_.end()) return;
        for (std::size_t at = 0; at < nodes_.size(); ++at) {
            if (!uuids->values[at]) cliques->values[at].reset();
        }
    }

    void add_state(const row& added, std::string_view state) {
        if (is_one_of(state, {"", "up", "ok", "ready", "active", "healthy"})) return;
        const auto condition =
            is_word(state, "cordoned") ? node_condition{.cordoned = true} : parse_node_state(state);
        if (condition) {
            found_->nodes.push_back({added.nodes, *condition, {}, "table"});
        } else if (unknown_states_.emplace(state).second) {
            found_->warn(added.at.label, "the state ", excerpt(state), " is taken to mean up");
        }
    }

    [[nodiscard]] std::optional<std::size_t> find_rack() const {
        const auto first = std::ranges::find(level_columns, "rack") - level_columns.begin();
        const auto last = std::ranges::max_element(levels_, {}, &column::rank);
        if (last == levels_.end() || last->rank < static_cast<std::size_t>(first)) return {};
        return static_cast<std::size_t>(last - levels_.begin());
    }

    /// Rows that agree on `inner` agree on `outer`.
    static bool lies_inside(const column& inner, const column& outer) {
        std::unordered_map<std::string_view, std::string_view> above;
        for (std::size_t at = 0; at < inner.values.size(); ++at) {
            const auto& key = inner.values[at];
            const auto& value = outer.values[at];
            if (key && value && above.emplace(*key, *value).first->second != *value) return false;
        }
        return true;
    }

    /// No two rows share a value, as with a serial number.
    static bool groups_nothing(const column& each) {
        std::unordered_set<std::string_view> seen;
        return std::ranges::all_of(
            each.values, [&](const auto& value) { return !value || seen.insert(*value).second; });
    }

    /// A column with an unknown name is no level if it groups nothing; nor if it follows the racks
    /// and would split them, as a make or a colour would.
    [[nodiscard]] bool is_level(const column& each, std::optional<std::size_t> rack) const {
        if (each.rank || levels_.size() == 1) return true;
        if (is_one_of(column_key(each.name),
                      {"note",        "notes",     "remark",      "remarks", "comment", "comments",
                       "description", "model",     "vendor",      "type",    "serial",  "slot",
                       "gpu",         "gpus",      "cpus",        "memory",  "owner",   "partition",
                       "ip",          "ipaddress", "mac",         "power",   "feed",    "powerfeed",
                       "pdu",         "cooling",   "coolingloop", "cdu"})) {
            return false;
        }
        if (groups_nothing(each) && nodes_.size() > 2) return false;
        return !rack || each.index < levels_[*rack].index || lies_inside(levels_[*rack], each);
    }

    static bool is_wider(const column& a, const column& b) {
        if (a.rank && b.rank) return a.rank < b.rank;
        return lies_inside(b, a) && !lies_inside(a, b);
    }

    /// The columns stay in their order unless their names or their values show another.
    void choose_levels() {
        const auto rack = find_rack();
        std::vector<column> chosen;
        std::vector<std::string> ignored;
        for (const column& each : levels_) {
            if (!is_level(each, rack)) {
                ignored.push_back(each.name);
                add_tags(each);
                continue;
            }
            if (rack && !each.rank) {
                found_->warn(header_.label, "the column ", excerpt(each.name),
                             " is taken for a level");
            }
            const auto narrower = std::ranges::find_if(chosen, [&](const column& other) {
                return is_wider(each, other) || (rack && other.index == levels_[*rack].index);
            });
            chosen.insert(narrower, each);
        }
        levels_ = std::move(chosen);
        if (ignored.empty()) return;
        found_->warn(header_.label,
                     "columns that do not look like levels are only tags: ", some_of(ignored, 10));
    }

    static bool is_text(const std::optional<std::string>& name) {
        const auto is_control = [](char each) { return static_cast<unsigned char>(each) < ' '; };
        return !name || (is_utf8(*name) && std::ranges::none_of(*name, is_control));
    }

    [[nodiscard]] std::vector<node_path> paths() {
        std::vector<node_path> all;
        std::unordered_map<std::string_view, std::size_t> position;
        for (std::size_t at = 0; at < nodes_.size(); ++at) {
            for (const std::string& node : nodes_[at].nodes) {
                node_path path;
                for (const column& each : levels_) path.push_back(each.values[at]);
                path.emplace_back(node);
                if (!std::ranges::all_of(path, is_text)) {
                    nodes_[at].at.fail("a name has a control character, or is not valid UTF-8");
                }
                const auto [known, is_new] = position.try_emplace(node, all.size());
                if (is_new) {
                    all.push_back(std::move(path));
                } else if (all[known->second] != path) {
                    nodes_[at].at.fail("an earlier row puts node ", excerpt(node), " elsewhere");
                }
            }
        }
        return all;
    }

    std::string content_;
    std::string source_;
    findings* found_;
    table rows_;
    location header_;
    std::optional<std::size_t> node_;
    std::optional<std::size_t> state_;
    std::vector<column> levels_;
    std::size_t named_ = 0;  // So many of them come first, and were named by the user.
    std::vector<row> nodes_;
    std::unordered_set<std::string> unknown_states_;
};

}  // namespace rackfit::io::detail
