#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/pack/detail/problem/instance.hpp>
#include <rackfit/pack/detail/problem/ranking.hpp>
#include <rackfit/pack/detail/problem/tally.hpp>

namespace rackfit::detail {

/// The rows of a table in groups of equal ones, from the largest to the smallest.
struct equal_rows {
    std::vector<std::uint32_t> members;  ///< Group after group, each in rising order.
    std::vector<std::uint32_t> starts;   ///< Of each group, in `members`.
    std::vector<std::uint32_t> counts;
    std::vector<std::uint32_t> group_of;

    /// If there are `values`, rows that differ in value are not equal.
    equal_rows(const size_table& rows, const share_scale& scale, std::span<const amount> values)
        : group_of(rows.size()) {
        const auto before = [&](ranked a, ranked b) {
            if (a.key() != b.key()) return a.key() > b.key();
            if (!values.empty() && values[a.index()] != values[b.index()]) {
                return values[a.index()] > values[b.index()];
            }
            return rows.dimensions() > 1 &&
                   std::ranges::lexicographical_compare(rows[b.index()], rows[a.index()]);
        };
        std::vector<ranked> order = largest_first(rows, scale);
        if (!std::ranges::is_sorted(order, before)) {
            std::ranges::sort(order, [&](ranked a, ranked b) {
                return before(a, b) || (!before(b, a) && a.index() < b.index());
            });
        }
        for (std::uint32_t at = 0; at < order.size(); ++at) {
            if (at == 0 || before(order[at - 1], order[at])) {
                starts.push_back(at);
                counts.push_back(0);
            }
            ++counts.back();
            members.push_back(order[at].index());
            group_of[members.back()] = size32(starts) - 1;
        }
    }
};

/// Translates between items in bins and patterns of kinds.
class grouping {
public:
    /// \pre Every item fits in some bin. `values` is empty, or positive for each item; and
    /// `prices` is empty, or has that of each bin.
    explicit grouping(const pack_instance& given, std::span<const amount> values = {},
                      std::span<const amount> prices = {})
        : scale_{given.bins.capacities},
          items_{given.items, scale_, values},
          bins_{given.bins.capacities, scale_, prices},
          endless_{given.bins.endless} {
        problem_.sizes = problem_.capacities = size_table{given.items.dimensions()};
        for (const std::uint32_t start : items_.starts) {
            const std::uint32_t item = items_.members[start];
            problem_.sizes.push_back(given.items[item]);
            problem_.volumes.push_back(scale_.volume(given.items[item]));
            if (!values.empty()) problem_.values.push_back(values[item]);
        }
        for (const std::uint32_t start : bins_.starts) {
            const size_view capacity = given.bins.capacities[bins_.members[start]];
            problem_.capacities.push_back(capacity);
            problem_.bin_volumes.push_back(scale_.volume(capacity));
            if (!prices.empty()) problem_.bin_prices.push_back(prices[bins_.members[start]]);
        }
        problem_.all = {items_.counts, endless_ ? std::vector{given.items.size()} : bins_.counts};
    }

    [[nodiscard]] const tally& problem() const noexcept { return problem_; }

    /// The listed bins, from the largest to the smallest.
    [[nodiscard]] std::span<const std::uint32_t> largest_bins() const noexcept {
        return bins_.members;
    }

    /// Neighbouring bins that are filled alike become copies of one pattern.
    [[nodiscard]] std::vector<pattern> patterns_of(std::vector<std::uint32_t> bin_of) const {
        std::vector<pattern> patterns;
        auto bins = packing{std::move(bin_of)}.contents();
        for (std::uint32_t bin = 0; bin < bins.size(); ++bin) {
            if (bins[bin].empty()) continue;
            for (std::uint32_t& item : bins[bin]) item = items_.group_of[item];
            std::ranges::sort(bins[bin]);
            const std::uint32_t type = endless_ ? 0 : bins_.group_of[bin];
            if (bin > 0 && bins[bin] == bins[bin - 1] && type == patterns.back().type) {
                ++patterns.back().copies;
            } else {
                patterns.push_back({type, portions_of(bins[bin])});
            }
        }
        return patterns;
    }

    /// Of equal items and of equal bins, the earliest are used.
    [[nodiscard]] std::vector<std::uint32_t> bins_of(std::span<const pattern> patterns) const {
        std::vector<std::uint32_t> bin_of(items_.members.size(), no_bin);
        std::vector<std::uint32_t> next_item = items_.starts;
        std::vector<std::uint32_t> next_bin = bins_.starts;
        for (const pattern& filled : patterns) {
            for (std::uint32_t copy = 0; copy < filled.copies; ++copy) {
                const std::uint32_t at = next_bin[filled.type]++;
                for (const auto [kind, count] : filled.portions) {
                    for (std::uint32_t each = 0; each < count; ++each) {
                        bin_of[items_.members[next_item[kind]++]] =
                            endless_ ? at : bins_.members[at];
                    }
                }
            }
        }
        return bin_of;
    }

private:
    share_scale scale_;
    equal_rows items_;
    equal_rows bins_;
    tally problem_;
    bool endless_;
};

}  // namespace rackfit::detail
