#pragma once

/// \file
/// Improves a gang that fits, and explains one that does not.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/model/gang.hpp>
#include <rackfit/model/job.hpp>
#include <rackfit/place/detail/bonded.hpp>
#include <rackfit/place/detail/roster.hpp>
#include <rackfit/place/place.hpp>

namespace rackfit::detail {

/// A gang that fits, while it is made larger and then tighter.
class gang_polisher {
public:
    /// The site and the meter must outlive it.
    gang_polisher(const site& offer, std::vector<part> parts,
                  std::vector<std::vector<node_id>> nodes, meter& work)
        : site_{&offer}, parts_{std::move(parts)}, nodes_{std::move(nodes)}, work_{&work} {}

    /// Gives a role the largest size up to `most` that fits beside the others.
    void grow(std::size_t role, std::uint32_t most) {
        rules& rule = parts_[role].rule;
        std::uint32_t low = rule.need / rule.step;
        for (std::uint32_t high = most / rule.step, pieces = high; low < high;
             pieces = high - (high - low) / 2) {
            rule.need = pieces * rule.step;
            if (fits(parts_)) {
                low = pieces;
            } else {
                high = pieces - 1;
            }
        }
        rule.need = low * rule.step;
    }

    /// Tries one domain of each level, the narrowest first, and then the fewest of the widest.
    void tighten() {
        const tree& shape = *site_->shape;
        std::uint32_t need = 0;
        for (const part& each : parts_) need += each.rule.need;
        for (level_id level = shape.leaf_level(); level != level_id{0};
             level = level_above(level)) {
            if (need <= shape.largest_domain(level) && fits_within(level, 1)) return;
        }
        std::vector<node_id> all;
        for (const auto& nodes : nodes_) all.insert(all.end(), nodes.begin(), nodes.end());
        std::uint32_t high = size32(domains_touched(shape, all, level_id{0}));
        for (std::uint32_t low = 1; low < high;) {
            const std::uint32_t domains = low + (high - low) / 2;
            if (fits_within(level_id{0}, domains)) {
                high = domains;
            } else {
                low = domains + 1;
            }
        }
    }

    [[nodiscard]] role_list roles(const std::vector<request>& wanted) const {
        role_list placed;
        for (std::size_t role = 0; role < wanted.size(); ++role) {
            placed.push_back(
                laid_out(*site_->shape, wanted[role], parts_[role].rule, nodes_[role]));
        }
        return placed;
    }

private:
    bool fits(const std::vector<part>& parts) {
        // What is only nice to have gets a small part of the budget.
        const std::uint64_t passes = 256 * (parts.size() + site_->shape->leaves().size());
        meter share{*work_, std::min(work_->left() / 4, 100'000 + passes)};
        return place_jointly(*site_, parts, share, &nodes_) == fit::yes;
    }

    bool fits_within(level_id level, std::uint32_t domains) {
        std::vector<part> parts = parts_;
        for (part& each : parts) each.ties.push_back({unlimited, level, domains});
        return fits(parts);
    }

    const site* site_;
    std::vector<part> parts_;
    std::vector<std::vector<node_id>> nodes_;
    meter* work_;
};

/// Blames the first role that does not fit even alone, if there is one.
template <occupancy State>
[[nodiscard]] refusal refuse_gang(const State& state, const gang& wanted, const site& offer,
                                  const std::vector<part>& parts, fit verdict,
                                  const place_options& options) {
    meter work{options.budget};
    const bool is_impossible =
        place_jointly(empty_site(state.tree(), offer.bin_level), parts, work) == fit::no;
    for (std::size_t role = 0; role < wanted.roles.size(); ++role) {
        if (wanted.roles[role].nodes == 0) continue;
        const auto alone = place(state, wanted.roles[role], options);
        if (alone || alone.status() == status::unknown) continue;
        return {is_impossible ? status::impossible : alone.status(), *alone.error().shortfall(),
                text("that is role ", role, " alone")};
    }
    if (is_impossible)
        return error{status::impossible, "the roles would not fit together on an empty cluster"};
    if (verdict == fit::no)
        return error{status::blocked, "each role fits alone, but not all together"};
    return error{status::unknown, "the search ran out of budget before the roles fitted together"};
}

}  // namespace rackfit::detail
