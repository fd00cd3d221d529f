#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include <rackfit/defrag/detail/bounds/cover.hpp>
#include <rackfit/defrag/detail/bounds/supply.hpp>

namespace rackfit::detail::defrag {

/// Selects the slots that a supply needs, at the least price, from the offers of the bins.
///
/// One `cover` for each group combines its bins. If the supply has groups, each then makes offers
/// of its own to one more `cover`, which keeps the limit on how many are used.
class slot_selection {
public:
    /// A bin that can give more slots than it does at its cheapest.
    struct supplier {
        std::uint32_t group;
        std::uint32_t first_offer;
        std::uint32_t last_offer;
    };

    explicit slot_selection(std::pmr::memory_resource* memory) : memory_{memory}, whole_{memory} {}

    /// The least price, or `unreachable`. `slots` has what each group gives for nothing. The
    /// groups are the same in each call, the suppliers are in the order of their groups, and the
    /// offers must stay where they are.
    [[nodiscard]] std::int64_t select(const supply& terms, std::span<const std::int64_t> slots,
                                      std::span<const supplier> suppliers,
                                      std::span<offer> offers) {
        is_grouped_ = terms.groups.has_value();
        work_ = 0;
        while (groups_.size() < slots.size()) groups_.emplace_back(memory_);
        auto next = suppliers.begin();
        for (std::uint32_t group = 0; group < slots.size(); ++group) {
            const auto end = std::find_if(
                next, suppliers.end(), [&](const supplier& each) { return each.group != group; });
            const bool is_enough =
                combine(groups_[group], terms.need - slots[group], {next, end}, offers);
            if (!is_enough && !is_grouped_) return unreachable;
            next = end;
        }
        if (is_grouped_) combine_groups(terms, slots);
        return top().price(top().most_amount());
    }

    /// The cells that the last `select` filled.
    [[nodiscard]] std::uint64_t work() const noexcept { return work_; }

    /// Visits the offer that is taken from each supplier.
    template <std::invocable<const offer&> Visit>
    void trace(Visit visit) const {
        if (!is_grouped_) return top().trace(top().most_amount(), visit);
        std::size_t group = groups_.size();
        whole_.trace(whole_.most_amount(), [&](const offer& taken) {
            const auto number = static_cast<std::size_t>(&taken - group_offers_.data());
            groups_[--group].trace(extra_[number], visit);
        });
    }

    /// Sets `rest` in the offers of all the suppliers.
    void price_the_rest() {
        std::vector<std::int64_t> beyond(top().most_amount() + 1, unreachable);
        beyond.back() = 0;
        (is_grouped_ ? whole_ : groups_.front()).price_the_rest(beyond);
        for (std::size_t group = 0; is_grouped_ && group < groups_.size(); ++group) {
            beyond.assign(groups_[group].most_amount() + 1, unreachable);
            for (std::size_t at = first_offers_[group]; at < first_offers_[group + 1]; ++at) {
                beyond[extra_[at]] = std::min(beyond[extra_[at]], group_offers_[at].rest);
            }
            groups_[group].price_the_rest(beyond);
        }
    }

private:
    [[nodiscard]] const cover& top() const noexcept {
        return is_grouped_ ? whole_ : groups_.front();
    }

    /// False if the suppliers do not have what is missing.
    bool combine(cover& into, std::int64_t missing, std::span<const supplier> suppliers,
                 std::span<offer> offers) {
        const auto of = [&](const supplier& each) {
            return offers.subspan(each.first_offer, each.last_offer - each.first_offer);
        };
        std::int64_t on_offer = 0;
        for (const supplier& each : suppliers) {
            on_offer += std::ranges::max(of(each), {}, &offer::amount).amount;
        }
        const auto widest = static_cast<std::int64_t>(most_cover_cells / (suppliers.size() + 1));
        const auto amount = std::clamp<std::int64_t>(missing, 0, std::min(on_offer, widest));
        into.reset(static_cast<std::uint32_t>(amount), 0, suppliers.size());
        for (const supplier& each : suppliers) {
            into.add_stage(of(each));
            work_ += of(each).size() * static_cast<std::uint64_t>(amount + 4);
        }
        return on_offer >= missing;
    }

    void combine_groups(const supply& terms, std::span<const std::int64_t> slots) {
        const auto need = static_cast<std::uint32_t>(terms.need);
        group_offers_.clear();
        extra_.clear();
        first_offers_.assign(1, 0);
        for (std::size_t group = 0; group < groups_.size(); ++group) {
            group_offers_.emplace_back();
            extra_.push_back(0);
            for (std::uint32_t more = 0; more <= groups_[group].most_amount(); ++more) {
                const auto given =
                    static_cast<std::uint32_t>(std::min(slots[group] + more, terms.need));
                const std::uint32_t amount = round_down(given, terms.groups->lot);
                if (amount == group_offers_.back().amount) continue;
                group_offers_.push_back(
                    {groups_[group].price(more), amount, terms.groups->is_free[group] ? 0U : 1U});
                extra_.push_back(more);
            }
            first_offers_.push_back(group_offers_.size());
        }
        whole_.reset(need, terms.groups->limit, groups_.size());
        for (std::size_t group = 0; group < groups_.size(); ++group) {
            whole_.add_stage(std::span{group_offers_}.subspan(
                first_offers_[group], first_offers_[group + 1] - first_offers_[group]));
        }
        work_ += group_offers_.size() * (need + 4) * (terms.groups->limit + 1);
    }

    std::pmr::memory_resource* memory_;
    bool is_grouped_ = false;
    std::uint64_t work_ = 0;
    std::vector<cover> groups_;
    cover whole_;
    std::vector<offer> group_offers_;
    std::vector<std::uint32_t> extra_;  ///< For each of those, the slots that its bins must add.
    std::vector<std::size_t> first_offers_;
};

}  // namespace rackfit::detail::defrag
