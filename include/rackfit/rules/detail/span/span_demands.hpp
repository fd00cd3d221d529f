#pragma once

/// \file
/// What the exact program learns from a run on the widest levels alone.
///
/// Those are compared first, so the least span has just the counts that such a run finds for them.
/// A pass back through its tables then gives each label the least amount with which it can be part
/// of an answer, and drops it if there is none. That leaves the next run, one level deeper, a few
/// domains with a few labels each.

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include <rackfit/rules/count_rules.hpp>
#include <rackfit/rules/detail/span/frontier.hpp>

namespace rackfit::detail {

/// The labels that can be part of an answer, each with the least amount that it must then hold.
class label_demands {
public:
    explicit label_demands(std::uint32_t levels) noexcept : labels_{levels, levels} {}

    /// Those of `from` for which `least` is not `unlimited`.
    label_demands(const frontier& from, const std::vector<std::uint32_t>& least)
        : label_demands{from.levels()} {
        for (std::uint32_t label = 0; label < from.size(); ++label) {
            if (least[label] != unlimited) labels_.push(from.span(label), least[label]);
        }
    }

    [[nodiscard]] bool empty() const noexcept { return labels_.size() == 0; }
    [[nodiscard]] std::uint32_t size() const noexcept { return labels_.size(); }

    /// `counts` may go on to deeper levels.
    [[nodiscard]] bool allows(const level_counts& counts, std::uint32_t amount) const noexcept {
        const auto found = labels_.find(counts);
        return found && amount >= labels_.amount(*found);
    }

    [[nodiscard]] std::uint32_t least() const noexcept {
        std::uint32_t amount = unlimited;
        for (std::uint32_t label = 0; label < size(); ++label)
            amount = std::min(amount, labels_.amount(label));
        return amount;
    }

    /// Those on the inside of a domain, which does not count itself at its own level.
    [[nodiscard]] label_demands inside(std::uint32_t column) const {
        label_demands inner{labels_.levels()};
        for (std::uint32_t label = 0; label < size(); ++label) {
            level_counts counts = labels_.copy_of_span(label);
            counts[column] = 0;
            inner.labels_.push({counts.data(), labels_.levels()}, labels_.amount(label));
        }
        return inner;
    }

    /// If these are on the labels of `before`, each alone or with one of `options`: those on each.
    [[nodiscard]] std::pair<label_demands, label_demands> split(const frontier& before,
                                                                const frontier& options) const {
        std::vector<std::uint32_t> of_before(before.size(), unlimited);
        std::vector<std::uint32_t> of_options(options.size(), unlimited);
        for (std::uint32_t label = 0; label < size(); ++label) {
            const std::uint32_t wanted = labels_.amount(label);
            // What is left for an option, if the rest can be made up.
            const auto left_beside = [&](const level_counts& rest, std::uint32_t added) {
                const auto found = before.find(rest);
                if (!found || before.amount(*found) + added < wanted) return unlimited;
                of_before[*found] = std::min(of_before[*found], excess(wanted, added));
                return excess(wanted, before.amount(*found));
            };
            left_beside(labels_.copy_of_span(label), 0);
            for (std::uint32_t option = 0; option < options.size(); ++option) {
                const std::uint32_t left =
                    left_beside(less_by(labels_.copy_of_span(label), options.span(option)),
                                options.amount(option));
                of_options[option] = std::min(of_options[option], left);
            }
        }
        return {{before, of_before}, {options, of_options}};
    }

private:
    frontier labels_;
};

struct domain_demands {
    label_demands own;
    label_demands so_far;  ///< On it together with the siblings that are combined before it.
};

/// For each domain that can be part of an answer, above the last level of the run.
using span_demands = std::map<domain_id, domain_demands>;

}  // namespace rackfit::detail
