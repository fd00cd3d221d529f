#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/core/detail/dice.hpp>
#include <rackfit/defrag/detail/ejection/open_bins.hpp>

namespace rackfit::detail::defrag {

/// Places an item where it fits, or else where it ejects the least, and then does the same for what
/// it ejected. Nobody knows what placing an ejected item will cost, so each chain guesses afresh.
class ejection_chain {
public:
    /// All must outlive it.
    ejection_chain(const ejection_model& model, arrangement& state, dice& chance)
        : model_{&model},
          state_{&state},
          dice_{&chance},
          open_{model, state},
          spared_in_(model.items.size()) {}

    /// Begins a chain.
    void start() {
        ++chain_;
        shunned_.reset();
        aversion_ = model_->node_price * dice_->below(9) / 4;
        shares_price_ = dice_->below(3) == 0;
    }

    /// This chain will not eject the item.
    void spare(std::uint32_t item) noexcept { spared_in_[item] = chain_; }

    /// Lifts the item, which the chain will not put back in the same bin.
    void expel(std::uint32_t item) {
        shunned_ = {item, state_->spot_of(item).bin};
        state_->lift(item);
    }

    /// Lifts the items that share a limit with this one, so that they can choose other domains.
    void lift_fellows(std::uint32_t number) {
        const auto& limits = model_->items[number].limits;
        if (limits.empty()) return;
        for (const std::uint32_t other : model_->limits[dice_->one_of(limits)].items)
            state_->lift(other);
    }

    /// Expels one of the items of a party that moves, and at times lifts its fellows too.
    void upset(const party& each) {
        if (each.items.empty()) return;
        const std::uint32_t item = dice_->one_of(each.items);
        expel(item);
        if (dice_->below(3) == 0) lift_fellows(item);
    }

    /// Makes a party move. Each item that can keeps to a home.
    void unsettle(std::uint32_t number) {
        state_->decide(number, action::move);
        settle(number);
    }

    /// Places unplaced items, the largest first, until none is left or it has ejected so many
    /// times.
    void run(std::uint32_t ejections) {
        failed_.clear();
        for (next_round(); !pending_.empty();) {
            const std::uint32_t number = pending_.back();
            pending_.pop_back();
            if (state_->spot_of(number).nodes != 0 ||
                state_->action_of(model_->items[number].party) != action::move)
                continue;
            const outcome done = place(number, ejections > 0);
            if (done == outcome::failed) failed_.push_back(number);
            if (done != outcome::ejected) continue;
            ejections = excess(ejections, 1U);
            next_round();
        }
    }

    /// The steps since this was last asked.
    [[nodiscard]] std::uint64_t take_work() noexcept { return std::exchange(work_, 0); }

private:
    enum class outcome : std::uint8_t { fitted, ejected, failed };

    static constexpr std::int64_t barred = std::numeric_limits<std::int64_t>::max() / 256;

    static constexpr std::uint32_t bins_weighed = 128;

    struct victim {
        std::uint32_t item;
        std::uint32_t gain;
        std::int64_t price;
    };

    void next_round() {
        pending_ = state_->unplaced();
        std::erase_if(pending_, [&](std::uint32_t number) {
            return std::ranges::count(failed_, number) > 0;
        });
        std::ranges::sort(pending_, {}, [&](std::uint32_t number) {
            return std::pair{model_->items[number].size, ~number};
        });
        work_ += pending_.size() * (12 + failed_.size() / 4) + 8;
    }

    void settle(std::uint32_t number) {
        const party& each = model_->parties[number];
        work_ += std::uint64_t{12} * (each.homes.size() + each.items.size());
        std::uint32_t next = 0;
        for (const std::uint32_t at : each.homes) {
            const item& home = model_->items[at];
            const number_range items = model_->roles[home.role].items;
            for (next = std::max(next, *items.begin()); next < *items.end(); ++next) {
                if (count_bits(room_for(next, home.home.bin) & home.home.nodes) < home.size) break;
                work_ += open_.focus(next);
                if (!open_.allows(home.home.bin)) break;
                put(next, home.home.bin);
            }
        }
    }

    [[nodiscard]] std::uint64_t room_for(std::uint32_t number, std::uint32_t bin) const noexcept {
        return model_->usable_by(model_->items[number])[bin] & ~state_->taken(bin);
    }

    /// On its role's own nodes first, and then on those that nobody would want back.
    void put(std::uint32_t number, std::uint32_t bin) {
        const item& each = model_->items[number];
        std::uint64_t own = 0;
        for (const std::uint32_t home : model_->homes_in[bin])
            own |= model_->items[home].role == each.role ? model_->items[home].home.nodes : 0;
        const bool is_upward = dice_->below(2) == 0;
        std::uint64_t left = room_for(number, bin);
        std::uint64_t nodes = 0;
        std::uint32_t missing = each.size;
        for (const std::uint64_t wanted : {own, ~model_->lived_in[bin], ~std::uint64_t{0}}) {
            for (; missing > 0 && (left & wanted) != 0; --missing) {
                const std::uint64_t node =
                    bit(is_upward ? lowest_bit(left & wanted) : highest_bit(left & wanted));
                nodes |= node;
                left ^= node;
            }
        }
        state_->put(number, {bin, nodes});
        work_ += 40 + each.size;
    }

    [[nodiscard]] bool may_enter(std::uint32_t number, std::uint32_t bin) const noexcept {
        return shunned_ != std::pair{number, bin} && open_.allows(bin);
    }

    outcome place(std::uint32_t number, bool may_eject) {
        const item& each = model_->items[number];
        work_ += open_.focus(number);
        if (const auto level = open_.unentered()) choose_domain(number, *level);
        if (const auto bin = tightest_bin(number)) {
            put(number, *bin);
            return outcome::fitted;
        }
        const party& owner = model_->parties[each.party];
        const std::int64_t eviction = owner.may.has(action::evict)
                                          ? owner.price[action::evict] - owner.price[action::move]
                                          : barred;
        if (const auto bin = may_eject ? cheapest_bin(number, eviction) : std::nullopt) {
            eject_for(number, *bin);
            return outcome::ejected;
        }
        if (eviction == barred) return outcome::failed;
        state_->decide(each.party, action::evict);
        return outcome::fitted;
    }

    /// The roomiest of a few domains, as the item's fellows must follow it there.
    void choose_domain(std::uint32_t number, level_id level) {
        std::optional<std::pair<std::uint32_t, domain_id>> best;
        for (std::uint32_t draws = 1 + dice_->below(8); draws > 0; --draws) {
            const std::uint32_t drawn = dice_->one_of(open_.range());
            if (!open_.allows(drawn)) continue;
            const domain_id domain = model_->domain_of(drawn, level);
            std::uint32_t room = 0;
            for (const std::uint32_t bin : model_->bins_of(domain))
                room += count_bits(room_for(number, bin));
            best = std::max(best, std::optional{std::pair{room, domain}});
            work_ += 16 + model_->bins_of(domain).size();
        }
        if (best && dice_->below(4) > 0) open_.confine(level, best->second);
    }

    /// Visits up to `most` of the open range, from a random place on, until `visit` says to stop.
    template <std::predicate<std::uint32_t> Visit>
    void scan(std::uint32_t most, Visit visit) {
        const number_range bins = open_.range();
        const std::uint32_t first = bins.front();
        const std::uint32_t count = size32(bins);
        std::uint32_t left = std::min(most, count);
        for (std::uint32_t at = dice_->below(count); left > 0 && visit(first + at);
             at = at + 1 == count ? 0 : at + 1)
            --left;
        work_ += 16 + std::min(most, count) - left;
    }

    [[nodiscard]] std::optional<std::uint32_t> tightest_bin(std::uint32_t number) {
        const std::uint32_t size = model_->items[number].size;
        const std::vector<std::uint64_t>& usable = model_->usable_by(model_->items[number]);
        std::optional<std::uint32_t> best;
        std::uint32_t least = unlimited;
        scan(unlimited, [&](std::uint32_t bin) {
            const std::uint32_t room = count_bits(usable[bin] & ~state_->taken(bin));
            if (room >= size && room < least && may_enter(number, bin))
                std::tie(best, least) = std::pair{bin, room};
            return least > size;
        });
        return best;
    }

    /// Nothing if none is cheaper than `ceiling`. Prices are raised at random by up to a half, so
    /// that chains differ.
    [[nodiscard]] std::optional<std::uint32_t> cheapest_bin(std::uint32_t number,
                                                            std::int64_t ceiling) {
        std::optional<std::uint32_t> best;
        scan(bins_weighed, [&](std::uint32_t bin) {
            const std::int64_t price = choose_victims(number, bin);
            if (price >= ceiling) return true;
            const std::int64_t blurred = price + price / 64 * dice_->below(32);
            if (blurred < ceiling && may_enter(number, bin))
                std::tie(best, ceiling) = std::pair{bin, blurred};
            return true;
        });
        return best;
    }

    /// A guess at what ejecting the item would add: its job's price, and more the larger it is.
    [[nodiscard]] std::int64_t price_of_ejecting(std::uint32_t number,
                                                 std::uint32_t nodes) const noexcept {
        const item& each = model_->items[number];
        const party& owner = model_->parties[each.party];
        const bool stays = each.home.nodes != 0;
        if (spared_in_[number] == chain_ || (stays && !state_->has_quota(owner))) return barred;
        const std::int64_t parts = shares_price_ && stays ? std::ssize(owner.homes) : 1;
        const std::int64_t paid = stays ? 0 : owner.price[action::move];
        const auto price = [&](action what) {
            return owner.may.has(what) ? (owner.price[what] - paid) / parts : barred;
        };
        return std::min(
            price(action::move) + aversion_ * std::max(each.size, nodes) * (each.size + 4) / 16,
            price(action::evict));
    }

    /// Fills `victims_` so that the item would fit, by their price for each node that is still
    /// missing.
    [[nodiscard]] std::int64_t choose_victims(std::uint32_t number, std::uint32_t bin) {
        const std::uint64_t usable = model_->usable_by(model_->items[number])[bin];
        victims_.clear();
        if (count_bits(usable) < model_->items[number].size) return barred;
        std::uint32_t missing =
            excess(model_->items[number].size, count_bits(usable & ~state_->taken(bin)));
        for (const std::uint32_t other : state_->residents(bin)) {
            const std::uint32_t gain = count_bits(state_->spot_of(other).nodes & usable);
            const std::int64_t price =
                gain > 0 ? price_of_ejecting(other, std::min(gain, missing)) : barred;
            if (price < barred) victims_.push_back({other, gain, std::max<std::int64_t>(price, 0)});
        }
        work_ += 6 + 5 * state_->residents(bin).size();
        std::int64_t total = 0;
        auto chosen = victims_.begin();
        for (; missing > 0; ++chosen) {
            if (chosen == victims_.end()) return barred;
            std::iter_swap(chosen, std::min_element(chosen, victims_.end(),
                                                    [&](const victim& a, const victim& b) {
                                                        return a.price * std::min(b.gain, missing) <
                                                               b.price * std::min(a.gain, missing);
                                                    }));
            work_ += static_cast<std::uint64_t>(victims_.end() - chosen);
            total += chosen->price;
            missing = excess(missing, chosen->gain);
        }
        victims_.erase(chosen, victims_.end());
        return total;
    }

    void eject_for(std::uint32_t number, std::uint32_t bin) {
        std::ignore = choose_victims(number, bin);
        unsettled_.clear();
        for (const victim& each : victims_) {
            const std::uint32_t owner = model_->items[each.item].party;
            if (state_->action_of(owner) != action::stay) {
                state_->lift(each.item);
            } else if (model_->parties[owner].may.has(action::move)) {
                state_->decide(owner, action::move);
                unsettled_.push_back(owner);
            } else {
                state_->decide(owner, action::evict);
            }
        }
        put(number, bin);
        spare(number);
        for (const std::uint32_t owner : unsettled_) settle(owner);
    }

    const ejection_model* model_;
    arrangement* state_;
    dice* dice_;
    open_bins open_;
    std::uint64_t work_ = 0;

    std::uint64_t chain_ = 0;
    std::vector<std::uint64_t> spared_in_;  ///< By item, the last chain that spared it.
    std::optional<std::pair<std::uint32_t, std::uint32_t>> shunned_;  ///< An item and a bin.
    std::int64_t aversion_ = 0;  ///< The guess for each node that must be placed again.
    bool shares_price_ = false;  ///< A job's price is split among its homes, as all come free.

    std::vector<std::uint32_t> pending_;
    std::vector<std::uint32_t> failed_;
    std::vector<std::uint32_t> unsettled_;
    std::vector<victim> victims_;
};

}  // namespace rackfit::detail::defrag
