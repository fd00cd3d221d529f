#pragma once

/// \file
/// A site's file that says which jobs are movable, and on what terms.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <fnmatch.h>

#include <rackfit/io/detail/document/scalars.hpp>
#include <rackfit/io/detail/sources/job_draft.hpp>
#include <rackfit/io/detail/text/time_text.hpp>

namespace rackfit::io::detail {

struct site_rule {
    /// A job must match some pattern of each. Those of a label are "key=pattern".
    std::vector<std::pair<std::string, std::vector<std::string>>> tests{};

    bool movable = false;
    std::optional<std::uint32_t> slice{};
    std::optional<std::int64_t> cost{};
    std::int64_t restart = 0;
    std::optional<std::int64_t> checkpoint_interval{};

    /// A rule that pins must not be passed over merely because it cannot be judged.
    [[nodiscard]] bool matches(const job_draft& job) const {
        return std::ranges::all_of(tests, [&](const auto& test) {
            if (std::ranges::count(job.unknown, test.first) > 0) return !movable;
            return std::ranges::any_of(job.attributes, [&](const auto& attribute) {
                const auto fits = [&](const std::string& pattern) {
                    return ::fnmatch(pattern.c_str(), attribute.second.c_str(), 0) == 0;
                };
                return attribute.first == test.first && std::ranges::any_of(test.second, fits);
            });
        });
    }
};

/// A key that is misspelt or left empty would widen the rule, so both are refused.
inline void read_rule_member(site_rule& rule, const std::string& key, const field& value) {
    const auto whole = [&](std::int64_t least, std::int64_t most) {
        return value.blame([&] { return read_whole(scalar(value), false, least, most); });
    };
    if (value.value().empty()) value.fail("it has no value");
    if (is_one_of(key, {"partition", "qos", "account", "user", "namespace", "name"})) {
        rule.tests.emplace_back(key, scalars(value));
    } else if (key == "label") {
        value.for_each_member([&](const std::string& label, const field& patterns) {
            auto& test = rule.tests.emplace_back(key, scalars(patterns));
            for (std::string& each : test.second) each.insert(0, label + '=');
        });
    } else if (key == "movable") {
        rule.movable = is_true(value);
    } else if (key == "slice") {
        rule.slice = static_cast<std::uint32_t>(whole(1, max_nodes));
    } else if (key == "cost") {
        rule.cost = whole(0, max_cost);
    } else if (key == "restart") {
        rule.restart = value.blame([&] { return read_duration(scalar(value), false, 1); });
    } else if (key == "checkpoint_interval") {
        rule.checkpoint_interval =
            value.blame([&] { return read_duration(scalar(value), false, 1); });
        if (rule.checkpoint_interval == 0) value.fail("must be a second or more");
    } else {
        value.fail(
            "no such key; the keys are partition, qos, account, user, namespace, name, label, "
            "movable, slice, cost, restart, checkpoint_interval");
    }
}

[[nodiscard]] inline std::vector<site_rule> read_site_rules(const field& list) {
    std::vector<site_rule> rules;
    for_each_element(list, [&](const field& each) {
        site_rule& rule = rules.emplace_back();
        each.for_each_member([&](const std::string& key, const field& value) {
            read_rule_member(rule, lower_case(trim(key)), value);
        });
    });
    return rules;
}

/// Checks a list of rules, and adds them to those of a state or a reading, as they were written.
inline void add_site_rules(const field& list, json& rules) {
    std::ignore = read_site_rules(list);
    if (rules.is_null()) rules = json::array();
    for_each_element(list, [&](const field& each) { rules.push_back(each.value()); });
}

inline void read_rules_file(const field& document, json& rules) {
    document.for_each_member([&](const std::string& top, const field& list) {
        if (!is_word(trim(top), "job_rules"))
            list.fail("no such key; a file of rules has only job_rules");
        add_site_rules(list, rules);
    });
}

/// The first rule that matches decides. A slice is for the roles that have none, and that it
/// divides or exceeds. Returns any attribute that the rule tests, and the job's source lacks.
inline std::string apply_site_rules(const std::vector<site_rule>& rules, job_draft& job) {
    const auto rule =
        std::ranges::find_if(rules, [&](const site_rule& each) { return each.matches(job); });
    if (rule == rules.end()) return {};
    for (const auto& test : rule->tests) {
        if (std::ranges::count(job.unknown, test.first) > 0) return test.first;
    }
    job.terms.movable = rule->movable;
    job.terms.cost = rule->cost;
    job.terms.restart = rule->restart;
    job.terms.checkpoint_interval = rule->checkpoint_interval;
    for (role_draft& role : job.roles) {
        request& wanted = role.placed.request;
        const std::uint32_t slice = std::min(rule->slice.value_or(1), wanted.nodes);
        if (wanted.slice != 1 || slice == 1) continue;
        if (wanted.nodes % slice != 0 || wanted.min_nodes.value_or(0) % slice != 0) {
            job.pin(text("the site's slice of ", slice, " does not divide it"));
        } else {
            wanted.slice = slice;
        }
    }
    return {};
}

}  // namespace rackfit::io::detail
