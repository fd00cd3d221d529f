#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/ejection/model.hpp>
#include <rackfit/defrag/detail/problem/choice_problem.hpp>

namespace rackfit::detail::defrag {

/// Numbers below some bound, with insertion, erasure and a random pick in O(1).
class number_set {
public:
    explicit number_set(std::size_t bound) : places_(bound, absent) {}

    [[nodiscard]] const std::vector<std::uint32_t>& members() const noexcept { return members_; }

    void set(std::uint32_t number, bool is_member) {
        if (is_member == (places_[number] != absent)) return;
        if (is_member) {
            places_[number] = size32(members_);
            members_.push_back(number);
            return;
        }
        places_[members_.back()] = places_[number];
        members_[places_[number]] = members_.back();
        members_.pop_back();
        places_[number] = absent;
    }

private:
    static constexpr std::uint32_t absent = unlimited;

    std::vector<std::uint32_t> members_;
    std::vector<std::uint32_t> places_;
};

/// What each party does, and where each item lies. No two items share a node, but some may be
/// *unplaced*, and quotas overdrawn. Changes can be undone, in the time that they took.
class arrangement {
public:
    struct item_change {
        std::uint32_t item;
        spot before;
    };

    /// Whoever may stay, stays. The model must outlive it.
    explicit arrangement(const ejection_model& model)
        : model_{&model},
          spots_(model.items.size()),
          actions_(model.parties.size()),
          taken_(model.bins()),
          residents_(model.bins()),
          quotas_(model.given->quotas.begin(), model.given->quotas.end()),
          unplaced_{model.items.size()},
          displaced_{model.parties.size()} {
        for (std::uint32_t number = 0; number < model.parties.size(); ++number) {
            const party& each = model.parties[number];
            if (!each.may.has(action::stay)) {
                set_action(number, each.may.first());
                continue;
            }
            for (const std::uint32_t home : each.homes) set_spot(home, model.items[home].home);
        }
    }

    [[nodiscard]] spot spot_of(std::uint32_t item) const noexcept { return spots_[item]; }
    [[nodiscard]] action action_of(std::uint32_t party) const noexcept { return actions_[party]; }
    [[nodiscard]] std::uint64_t taken(std::uint32_t bin) const noexcept { return taken_[bin]; }
    [[nodiscard]] const std::vector<std::uint32_t>& residents(std::uint32_t bin) const noexcept {
        return residents_[bin];
    }
    [[nodiscard]] const std::vector<std::uint32_t>& unplaced() const noexcept {
        return unplaced_.members();
    }
    [[nodiscard]] const std::vector<std::uint32_t>& displaced() const noexcept {
        return displaced_.members();
    }
    [[nodiscard]] std::int64_t price() const noexcept { return price_; }
    [[nodiscard]] bool keeps_quotas() const noexcept { return overdrawn_ == 0; }

    /// One large item weighs more than two of half its size.
    [[nodiscard]] std::int64_t unplaced_weight() const noexcept {
        std::int64_t weight = 0;
        for (const std::uint32_t number : unplaced())
            weight += std::int64_t{model_->items[number].size} * (model_->items[number].size + 16);
        return weight;
    }

    /// Whether a party that stays could be displaced within the quotas.
    [[nodiscard]] bool has_quota(const party& each) const noexcept {
        return std::ranges::all_of(each.quotas,
                                   [&](std::uint32_t quota) { return quotas_[quota] > 0; });
    }

    /// Those since the last `keep` or `undo`.
    [[nodiscard]] const std::vector<item_change>& changes() const noexcept { return item_log_; }

    /// \pre The nodes are not taken.
    void put(std::uint32_t item, spot where) {
        item_log_.push_back({item, spots_[item]});
        set_spot(item, where);
    }

    void lift(std::uint32_t item) {
        if (spots_[item].nodes != 0) put(item, {});
    }

    /// Lifts all that the party has, and lays its homes if it is to stay. \pre Those are then free.
    void decide(std::uint32_t number, action what) {
        const party& each = model_->parties[number];
        for (const std::uint32_t item : actions_[number] == action::stay ? each.homes : each.items)
            lift(item);
        action_log_.emplace_back(number, actions_[number]);
        set_action(number, what);
        if (what != action::stay) return;
        for (const std::uint32_t home : each.homes) put(home, model_->items[home].home);
    }

    /// Only the first so many of the waiting jobs' items need be placed. \pre No other is placed.
    void require(std::uint32_t items) {
        required_ = items;
        for (const std::uint32_t item : model_->parties.front().items) note_if_unplaced(item);
    }

    void keep() noexcept {
        item_log_.clear();
        action_log_.clear();
    }

    void undo() {
        for (const auto& [item, before] : item_log_ | std::views::reverse) set_spot(item, before);
        for (const auto& [number, before] : action_log_ | std::views::reverse)
            set_action(number, before);
        keep();
    }

    [[nodiscard]] choice to_choice() const {
        choice made;
        for (const std::uint32_t number : displaced()) {
            for (const std::uint32_t occupant : model_->parties[number].occupants)
                made.push_back({occupant, model_->action_of(occupant, actions_[number])});
        }
        std::ranges::sort(made);
        return made;
    }

    /// The nodes of the exact parties that move. \pre No item is unplaced.
    [[nodiscard]] layout guide_for(const choice& made) const {
        layout guide;
        add_roles(model_->parties.front(), guide);
        for (const auto [occupant, what] : made) {
            if (what != action::move) continue;
            const std::optional<std::uint32_t> number = model_->party_of[occupant];
            if (number && model_->parties[*number].is_exact) {
                add_roles(model_->parties[*number], guide);
            } else {
                guide.resize(guide.size() + model_->given->roles_of(occupant).size());
            }
        }
        return guide;
    }

private:
    void set_spot(std::uint32_t number, spot where) {
        if (const spot old = std::exchange(spots_[number], where); old.nodes != 0) {
            taken_[old.bin] ^= old.nodes;
            std::erase(residents_[old.bin], number);
        }
        if (where.nodes != 0) {
            taken_[where.bin] ^= where.nodes;
            residents_[where.bin].push_back(number);
        }
        if (model_->items[number].home.nodes == 0) note_if_unplaced(number);
    }

    void set_action(std::uint32_t number, action what) {
        const party& each = model_->parties[number];
        const action old = std::exchange(actions_[number], what);
        price_ += each.price[what] - each.price[old];
        displaced_.set(number, what != action::stay);
        for (const std::uint32_t item : each.items) note_if_unplaced(item);
        if ((old == action::stay) == (what == action::stay)) return;
        for (const std::uint32_t quota : each.quotas) {
            overdrawn_ -= quotas_[quota] < 0 ? 1 : 0;
            quotas_[quota] += what == action::stay ? 1 : -1;
            overdrawn_ += quotas_[quota] < 0 ? 1 : 0;
        }
    }

    void note_if_unplaced(std::uint32_t item) {
        const std::uint32_t owner = model_->items[item].party;
        unplaced_.set(item, spots_[item].nodes == 0 && actions_[owner] == action::move &&
                                (owner != 0 || item < required_));
    }

    void add_roles(const party& each, layout& guide) const {
        for (const std::uint32_t role : each.roles) {
            std::vector<node_id>& nodes = guide.emplace_back().nodes;
            for (const std::uint32_t item : model_->roles[role].items) {
                for (std::uint64_t rest = spots_[item].nodes; rest != 0; rest &= rest - 1)
                    nodes.push_back(model_->nodes_of(spots_[item].bin)[lowest_bit(rest)]);
            }
            std::ranges::sort(nodes);
        }
    }

    const ejection_model* model_;
    std::vector<spot> spots_;
    std::vector<action> actions_;
    std::vector<std::uint64_t> taken_;
    std::vector<std::vector<std::uint32_t>> residents_;
    std::vector<std::int64_t> quotas_;
    number_set unplaced_;
    number_set displaced_;
    std::uint32_t required_ = unlimited;
    std::int64_t price_ = 0;
    int overdrawn_ = 0;
    std::vector<item_change> item_log_;
    std::vector<std::pair<std::uint32_t, action>> action_log_;
};

}  // namespace rackfit::detail::defrag
