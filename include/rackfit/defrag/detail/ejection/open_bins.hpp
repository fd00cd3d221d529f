#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <rackfit/defrag/detail/ejection/arrangement.hpp>

namespace rackfit::detail::defrag {

/// The bins that an item's limits leave it, given where the items that share them lie.
class open_bins {
public:
    /// Both must outlive it.
    open_bins(const ejection_model& model, const arrangement& state)
        : model_{&model}, state_{&state} {}

    /// Turns to an unplaced item, and gives the steps that this took: one for each item of its
    /// limits.
    std::uint64_t focus(std::uint32_t number) {
        const item& each = model_->items[number];
        role_ = each.role;
        reached_.clear();
        domains_.clear();
        unentered_.reset();
        std::uint64_t steps = 0;
        for (const std::uint32_t limit : each.limits) {
            read(model_->limits[limit]);
            steps += 4 * model_->limits[limit].items.size();
        }
        return steps;
    }

    /// The widest level at which the item is the first to choose a domain for others.
    [[nodiscard]] std::optional<level_id> unentered() const noexcept { return unentered_; }

    /// Keeps the item to one domain besides.
    void confine(level_id level, domain_id domain) {
        domains_.push_back(domain);
        reached_.push_back({level, domains_.size() - 1, domains_.size()});
    }

    /// Bins among which are all that it `allows`.
    [[nodiscard]] number_range range() const noexcept {
        number_range narrowest{0, model_->bins()};
        for (const reached_limit& each : reached_) {
            const number_range bins{model_->bins_of(domains_[each.first]).front(),
                                    model_->bins_of(domains_[each.last - 1]).back() + 1};
            if (bins.size() < narrowest.size()) narrowest = bins;
        }
        return narrowest;
    }

    [[nodiscard]] bool allows(std::uint32_t bin) const noexcept {
        const auto is_kept = [&](const reached_limit& each) {
            return std::ranges::binary_search(
                std::span{domains_}.subspan(each.first, each.last - each.first),
                model_->domain_of(bin, each.level));
        };
        const auto is_fellow = [&](std::uint32_t other) {
            return model_->items[other].role == role_;
        };
        const item_role& role = model_->roles[role_];
        return std::ranges::all_of(reached_, is_kept) &&
               (role.per_bin >= role.items.size() ||
                std::ranges::count_if(state_->residents(bin), is_fellow) < role.per_bin);
    }

private:
    /// A limit whose items touch all the domains that they may.
    struct reached_limit {
        level_id level;
        std::size_t first;
        std::size_t last;
    };

    void read(const item_limit& limit) {
        const std::size_t first = domains_.size();
        for (const std::uint32_t other : limit.items) {
            if (domains_.size() - first == limit.most) break;
            const spot at = state_->spot_of(other);
            if (at.nodes == 0) continue;
            const domain_id domain = model_->domain_of(at.bin, limit.level);
            const auto place = std::lower_bound(
                domains_.begin() + static_cast<std::ptrdiff_t>(first), domains_.end(), domain);
            if (place == domains_.end() || *place != domain) domains_.insert(place, domain);
        }
        if (domains_.size() - first == limit.most) {
            reached_.push_back({limit.level, first, domains_.size()});
        } else if (domains_.size() == first && limit.items.size() > 1) {
            unentered_ = std::min(unentered_.value_or(limit.level), limit.level);
        }
    }

    const ejection_model* model_;
    const arrangement* state_;
    std::uint32_t role_ = 0;
    std::vector<reached_limit> reached_;
    std::vector<domain_id> domains_;
    std::optional<level_id> unentered_;
};

}  // namespace rackfit::detail::defrag
