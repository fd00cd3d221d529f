#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/bounds/prices.hpp>
#include <rackfit/defrag/detail/bounds/slot_selection.hpp>
#include <rackfit/defrag/detail/bounds/tenant_prices.hpp>

namespace rackfit::detail::defrag {

/// A lower bound on the cost of a subproblem, and a guess at its answer.
///
/// Three things tie the bins together: a job that lies in several is displaced from all or none,
/// the moved jobs must fit somewhere, and there are quotas. `prices` charges for each in place of
/// enforcing it. What is left is a knapsack in each bin, and selecting enough slots from them.
class relaxation {
public:
    /// The problem must outlive it.
    relaxation(const problem& given, supply terms)
        : problem_{&given}, supply_{std::move(terms)}, prices_{given} {
        pick_.actions.resize(given.pieces.size());
    }

    [[nodiscard]] const subproblem& open() const noexcept { return open_; }
    [[nodiscard]] defrag::prices& prices() noexcept { return prices_; }

    /// What the last `evaluate` chose, if its bound was not `unreachable`.
    [[nodiscard]] const pick& chosen() const noexcept { return pick_; }

    /// Turns to a subproblem. False if it is plainly infeasible. `allowed` must stay where it is.
    [[nodiscard]] bool focus(allowed_actions& allowed, meter& work) {
        work.spend(allowed.size() + problem_->pieces.size() + 2 * problem_->rooms.size() + 64);
        if (!open_.assign(*problem_, supply_, allowed)) return false;
        allowed_ = &allowed;
        prices_.restart(open_, allowed);
        return true;
    }

    /// The bound at the present prices, as a price. Nothing if it would take too much.
    [[nodiscard]] std::optional<std::int64_t> evaluate(meter& work) {
        constexpr std::size_t most_outcomes = std::size_t{1} << 22;
        tables_.reset(open_.open_pieces, open_.options);
        slots_ = open_.slots;
        bins_.clear();
        suppliers_.clear();
        offers_.clear();
        sources_.clear();
        bins_.reserve(open_.open_bins.size());
        suppliers_.reserve(open_.open_bins.size());
        offers_.reserve(2 * open_.open_bins.size());
        sources_.reserve(2 * open_.open_bins.size());
        base_ = prices_.of_decided(open_);
        for (const open_bin& bin : open_.open_bins) {
            for (std::uint32_t at = bin.first; at <= bin.last; ++at) {
                set_prices(open_.open_pieces[at]);
                tables_.extend(bin.first, at);
                if (tables_.size() > most_outcomes) return std::nullopt;
            }
            make_offers(bin);
        }
        extra_ = selection_.select(supply_, slots_, suppliers_, offers_);
        if (!work.spend(round_work())) return std::nullopt;
        if (extra_ >= unreachable) return unreachable;
        trace();
        return base_ + extra_;
    }

    /// Forbids every action that would alone displace the last bound above `most`. True if any was.
    /// `allowed` is a copy of what `focus` was given.
    bool rule_out(std::int64_t most, allowed_actions& allowed, meter& work) {
        work.spend(round_work());
        selection_.price_the_rest();
        bool changed = false;
        const auto forbid = [&](std::uint32_t piece, action what, std::int64_t total) {
            if (total <= most) return;
            allowed[problem_->pieces[piece].occupant].erase(what);
            changed = true;
        };
        const auto judge = [&](const open_piece& each, std::span<const std::int64_t> totals) {
            const std::span<const option> options = tables_.options_of(each);
            if (each.is_shared) {
                tenants_of(each).price_actions(supply_.clearings[each.number], options, totals,
                                               forbid);
                return;
            }
            for (std::size_t at = 0; at < options.size(); ++at)
                forbid(each.number, static_cast<action>(options[at].number), totals[at]);
        };
        for (std::size_t number = 0; number < bins_.size(); ++number) {
            const open_bin& bin = open_.open_bins[number];
            rest_.clear();
            for (const outcome& each : tables_.outcomes(bin.last)) {
                rest_.push_back(rest_after(bin, bins_[number], each));
            }
            tables_.price_options(bin.first, bin.last, rest_, judge);
        }
        return changed;
    }

    /// The decided jobs, and every job of which the last pick displaces a piece.
    [[nodiscard]] choice rounded_up() const {
        choice displaced = open_.decided;
        for (const std::uint32_t number : pick_.displaced) {
            displaced.push_back({problem_->pieces[number].occupant, pick_.actions[number]});
        }
        // Of a job's actions, the most drastic is kept.
        std::ranges::sort(displaced, std::greater{});
        displaced.erase(std::ranges::unique(displaced, {}, &displacement::occupant).begin(),
                        displaced.end());
        std::ranges::reverse(displaced);
        return displaced;
    }

private:
    /// A bin at its cheapest, and the offers of more slots than that gives.
    struct bin_answer {
        std::uint32_t outcome = 0;
        std::int64_t price = unreachable;
        std::int64_t slots = 0;
        std::uint32_t first_offer = 0;
        std::uint32_t last_offer = 0;
    };

    struct source {
        std::uint32_t bin;  ///< Among the open ones.
        std::uint32_t outcome;
    };

    [[nodiscard]] std::uint64_t round_work() const noexcept {
        return 3 * tables_.size() + selection_.work() / 2 +
               16 * std::uint64_t{problem_->largest_bin()};
    }

    [[nodiscard]] tenant_prices tenants_of(const open_piece& open) const noexcept {
        return {*problem_, prices_, *allowed_, problem_->shared[open.number]};
    }

    void set_prices(const open_piece& open) {
        for (std::uint32_t at = open.first_option; at < open.last_option; ++at) {
            auto& [adds, number] = open_.options[at];
            if (open.is_shared) {
                adds.price = tenants_of(open).price(supply_.clearings[open.number][number]);
            } else if (const auto what = static_cast<action>(number); what != action::stay) {
                const piece& each = problem_->pieces[open.number];
                adds.price =
                    prices_.share(open.number, what) +
                    (what == action::move ? prices_.worth(each.item_size) * each.items : 0);
            }
        }
    }

    [[nodiscard]] std::size_t room_after(const open_bin& bin, const outcome& each) const noexcept {
        const auto room = static_cast<std::size_t>(bin.room + effect::freed(each.effect));
        return std::min<std::size_t>(room, problem_->largest_bin());
    }

    [[nodiscard]] std::int64_t credit(const open_bin& bin, const outcome& each) const noexcept {
        return prices_.worth(room_after(bin, each)) - prices_.worth(bin.room);
    }

    [[nodiscard]] std::int64_t slots_after(const open_bin& bin,
                                           const outcome& each) const noexcept {
        return supply_.slots(bin.bin, bin.useful + effect::useful(each.effect));
    }

    void make_offers(const open_bin& bin) {
        const std::span<const outcome> outcomes = tables_.outcomes(bin.last);
        bin_answer best{.first_offer = size32(offers_)};
        for (std::uint32_t at = 0; at < outcomes.size(); ++at) {
            const std::int64_t price = outcomes[at].price - credit(bin, outcomes[at]);
            if (price < best.price) std::tie(best.outcome, best.price) = std::pair{at, price};
        }
        best.slots = slots_after(bin, outcomes[best.outcome]);
        for (std::uint32_t at = 0; at < outcomes.size(); ++at) {
            const std::int64_t more = slots_after(bin, outcomes[at]) - best.slots;
            if (more <= 0) continue;
            // The offer of `more` slots is at that distance from the bin's first, which is of none.
            const std::size_t place = best.first_offer + static_cast<std::size_t>(more);
            while (offers_.size() <= place) {
                const std::uint32_t amount = size32(offers_) - best.first_offer;
                offers_.push_back({amount == 0 ? 0 : unreachable, amount});
                sources_.push_back({size32(bins_), best.outcome});
            }
            const std::int64_t price = outcomes[at].price - credit(bin, outcomes[at]) - best.price;
            if (price >= offers_[place].price) continue;
            offers_[place].price = price;
            sources_[place].outcome = at;
        }
        best.last_offer = size32(offers_);
        const std::uint32_t group = supply_.bins[bin.bin].group;
        if (best.last_offer > best.first_offer) {
            suppliers_.push_back({group, best.first_offer, best.last_offer});
        }
        slots_[group] += best.slots;
        base_ += best.price;
        bins_.push_back(best);
    }

    void trace() {
        selection_.trace([&](const offer& taken) {
            const source from = sources_[static_cast<std::size_t>(&taken - offers_.data())];
            bins_[from.bin].outcome = from.outcome;
        });
        for (const std::uint32_t number : pick_.displaced) pick_.actions[number] = action::stay;
        pick_.displaced.clear();
        pick_.counts = open_.counts;
        const auto note_piece = [&](std::uint32_t number, action what) {
            if (what == action::stay) return;
            const piece& each = problem_->pieces[number];
            pick_.actions[number] = what;
            pick_.displaced.push_back(number);
            if (what == action::move) pick_.counts.items[each.item_size] += each.items;
        };
        const auto note = [&](const open_piece& open, const option& taken) {
            if (!open.is_shared) {
                note_piece(open.number, static_cast<action>(taken.number));
                return;
            }
            tenants_of(open).for_each_action(supply_.clearings[open.number][taken.number],
                                             note_piece);
        };
        for (std::size_t number = 0; number < bins_.size(); ++number) {
            const open_bin& bin = open_.open_bins[number];
            const outcome reached = tables_.outcomes(bin.last)[bins_[number].outcome];
            const auto may_stay = [](const open_piece& each) { return each.may_stay; };
            const auto pieces = open_.open_pieces.begin();
            if (reached.effect == 0 && reached.price == 0 &&
                std::all_of(pieces + bin.first, pieces + bin.last + 1, may_stay)) {
                continue;
            }
            tables_.trace(bin.first, bin.last, reached, note);
            --pick_.counts.rooms[bin.room];
            ++pick_.counts.rooms[room_after(bin, reached)];
        }
    }

    /// The least that all but the bin's own pieces add to the bound, if these have that outcome.
    [[nodiscard]] std::int64_t rest_after(const open_bin& bin, const bin_answer& best,
                                          const outcome& each) const noexcept {
        std::int64_t extra = extra_;
        if (best.last_offer > best.first_offer) {
            const std::int64_t more = excess(slots_after(bin, each), best.slots);
            extra = offers_[best.first_offer + static_cast<std::size_t>(more)].rest;
        }
        return base_ - best.price + extra - credit(bin, each);
    }

    const problem* problem_;
    const allowed_actions* allowed_ = nullptr;
    supply supply_;
    defrag::prices prices_;
    subproblem open_{problem_->memory};
    bin_tables tables_{problem_->memory};
    slot_selection selection_{problem_->memory};
    pick pick_;
    table<bin_answer> bins_{problem_->memory};
    std::vector<std::int64_t> slots_;
    table<slot_selection::supplier> suppliers_{problem_->memory};
    table<offer> offers_{problem_->memory};
    table<source> sources_{problem_->memory};
    std::vector<std::int64_t> rest_;  ///< Storage for `rule_out`.
    std::int64_t base_ = 0;           ///< The bound, with every bin at its cheapest.
    std::int64_t extra_ = 0;          ///< What the slots that are then missing add to it.
};

/// The relaxation whose supply gives the highest first bound.
[[nodiscard]] inline relaxation strongest_relaxation(const problem& given, meter& work) {
    std::vector<supply> all = supplies_for(given);
    std::size_t best = 0;
    std::int64_t highest = -1;
    for (std::size_t number = 0; all.size() > 1 && number < all.size(); ++number) {
        relaxation trial{given, all[number]};
        allowed_actions allowed = given.allowed;
        const auto bound = trial.focus(allowed, work) ? trial.evaluate(work) : unreachable;
        if (bound > highest) std::tie(best, highest) = std::pair{number, *bound};
    }
    return {given, std::move(all[best])};
}

}  // namespace rackfit::detail::defrag
