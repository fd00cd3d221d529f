#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <rackfit/pack/detail/problem/tally.hpp>

namespace rackfit::detail {

/// Turns very many scalar sizes into few, so that the linear program can be used. Neighbouring
/// kinds are merged into groups of about equal counts, each as large as its largest. Every packing
/// of the groups is one of the items, and the rounding costs about a bin for each item of one
/// group, since the items of each group can stand in for those of the next.
///
/// `pack_coarsely` makes 160 groups of a problem that has over 1,024 kinds and types. Vectors have
/// no order to round in, so that many of them get the local search without the program.
class coarsening {
public:
    /// \pre Sizes are scalars, and have no values.
    coarsening(const tally& fine, std::uint32_t groups) : fine_{&fine} {
        coarse_.capacities = fine.capacities;
        coarse_.bin_volumes = fine.bin_volumes;
        coarse_.all.bins = fine.all.bins;
        const auto full = divide_up<amount>(sum_of(fine.all.items), groups);
        for (std::uint32_t kind = 0; kind < fine.kinds(); ++kind) {
            if (kind == 0 || coarse_.all.items.back() >= full) {
                firsts_.push_back(kind);
                coarse_.sizes.push_back(fine.sizes[kind]);
                coarse_.volumes.push_back(fine.volumes[kind]);
                coarse_.all.items.push_back(0);
            }
            coarse_.all.items.back() += fine.all.items[kind];
        }
    }

    [[nodiscard]] const tally& problem() const noexcept { return coarse_; }

    /// Patterns of the original kinds.
    [[nodiscard]] std::vector<pattern> refine(std::span<const pattern> patterns) const {
        std::vector<std::uint32_t> next = firsts_;
        std::vector<std::uint32_t> left = fine_->all.items;
        const auto draw = [&](item_portion wanted, std::vector<item_portion>& into) {
            for (std::uint32_t& kind = next[wanted.kind]; wanted.count > 0;) {
                into.push_back({kind, std::min(wanted.count, left[kind])});
                wanted.count -= into.back().count;
                left[kind] -= into.back().count;
                if (left[kind] == 0) ++kind;
            }
        };
        std::vector<pattern> refined;
        for (const pattern& filled : patterns) {
            for (std::uint32_t copy = 0; copy < filled.copies; ++copy) {
                refined.push_back({filled.type});
                for (const item_portion each : filled.portions) draw(each, refined.back().portions);
            }
        }
        return refined;
    }

private:
    const tally* fine_;
    tally coarse_;
    std::vector<std::uint32_t> firsts_;  // The largest kind of each group.
};

}  // namespace rackfit::detail
