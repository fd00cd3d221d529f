#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/bounds/cuts.hpp>
#include <rackfit/defrag/detail/bounds/price_scale.hpp>
#include <rackfit/defrag/detail/bounds/subproblem.hpp>

namespace rackfit::detail::defrag {

/// What one round of the relaxation chose. It may displace a job in one bin and not in another.
struct pick {
    std::vector<action> actions;           ///< By piece. Only those of open pieces mean anything.
    std::vector<std::uint32_t> displaced;  ///< The open pieces that do not stay.
    size_counts counts;
};

/// The Lagrange multipliers: a price for each cut and each quota, and the shares into which a job's
/// cost is split among its pieces. Any values give a true bound; subgradient steps seek the best.
class prices {
public:
    /// The problem must outlive them. Shares start even.
    explicit prices(const problem& given)
        : problem_{&given},
          scale_{given},
          worth_(given.largest_bin() + 2),
          quotas_(given.quotas.size()),
          shares_(given.pieces.size(), given.memory) {
        for (std::uint32_t job = 0; job < given.occupants.size(); ++job) rebalance(job);
    }

    [[nodiscard]] const price_scale& scale() const noexcept { return scale_; }

    /// What the cuts together pay for a room, and charge for an item, of this size.
    [[nodiscard]] std::int64_t worth(std::size_t size) const noexcept { return worth_[size]; }

    [[nodiscard]] std::int64_t share(std::uint32_t piece, action what) const noexcept {
        return shares_[piece][what].price;
    }

    /// What the decided part of the subproblem adds to a bound.
    [[nodiscard]] std::int64_t of_decided(const subproblem& open) const noexcept {
        std::int64_t total = scale_.price(open.cost);
        for (std::size_t size = 0; size < worth_.size(); ++size) {
            total += (open.counts.items[size] - open.counts.rooms[size]) * worth_[size];
        }
        for (std::size_t quota = 0; quota < quotas_.size(); ++quota) {
            total -= quotas_[quota].price * open.quotas[quota];
        }
        return total;
    }

    [[nodiscard]] bool refute(const size_counts& counts) const noexcept {
        return std::ranges::any_of(cuts_,
                                   [&](const auto& c) { return c.rule.shortage(counts) > 0; });
    }

    /// False if there are as many cuts as there may be, and all have a price.
    bool add_cut(cut rule) {
        constexpr std::size_t most_cuts = 16;
        if (cuts_.size() == most_cuts) {
            const auto idle =
                std::ranges::find_if(cuts_, [](const priced_cut& c) { return c.dual.price == 0; });
            if (idle == cuts_.end()) return false;
            cuts_.erase(idle);
        }
        cuts_.push_back({std::move(rule)});
        return true;
    }

    /// Brings the shares in line with the jobs that are open now, and starts a fresh ascent.
    void restart(const subproblem& open, const allowed_actions& allowed) {
        allowed_ = &allowed;
        for (priced_cut& each : cuts_) each.dual.drift = 0;
        for (multiplier& each : quotas_) each.drift = 0;
        if (quotas_.empty()) return;
        for (const std::uint32_t job : open.open_jobs) rebalance(job);
    }

    /// One step with momentum, of Polyak's length for raising the bound by `gap`. False if no price
    /// would raise it.
    bool step(const subproblem& open, const pick& chosen, std::int64_t gap) {
        norm_ = 0;
        has_slope_ = false;
        for (priced_cut& each : cuts_) {
            steer(each.dual, fine * each.rule.shortage(chosen.counts) / each.stiffness(), true);
        }
        std::vector<std::int64_t> used(quotas_.size());
        for (const std::uint32_t job : open.open_jobs) steer_shares(job, chosen, used);
        for (std::size_t quota = 0; quota < quotas_.size(); ++quota) {
            steer(quotas_[quota], used[quota] - fine * open.quotas[quota], true);
        }
        if (!has_slope_ || norm_ == 0) return false;

        const std::int64_t length = std::max<std::int64_t>(gap * fine / norm_, 1);
        std::ranges::fill(worth_, 0);
        for (priced_cut& each : cuts_) {
            advance(each.dual, length / each.stiffness() + 1);
            for (std::size_t size = 0; size < worth_.size(); ++size) {
                worth_[size] += each.dual.price * each.rule.worth[size];
            }
        }
        for (multiplier& each : quotas_) advance(each, length);
        for (const std::uint32_t job : open.open_jobs) advance_shares(job, length);
        return true;
    }

private:
    /// Slopes are counted in these parts of 1.
    static constexpr std::int64_t fine = 64;

    struct multiplier {
        std::int64_t price = 0;
        std::int64_t drift = 0;
    };

    struct priced_cut {
        cut rule;
        multiplier dual{};

        /// Divides its steps, so that a cut with great weights does not drown the others.
        [[nodiscard]] std::int64_t stiffness() const noexcept { return rule.worth.back() / 4 + 1; }
    };

    void steer(multiplier& each, std::int64_t slope, bool rests_at_zero) noexcept {
        constexpr std::int64_t steepest = std::int64_t{1} << 18;
        const bool is_resting = rests_at_zero && each.price == 0 && slope <= 0;
        each.drift = is_resting ? 0 : std::clamp(slope + each.drift * 3 / 5, -steepest, steepest);
        has_slope_ = has_slope_ || (slope != 0 && !is_resting);
        norm_ += each.drift * each.drift;
    }

    void advance(multiplier& each, std::int64_t length) const noexcept {
        each.price = std::clamp<std::int64_t>(each.price + length * each.drift, 0, scale_.most());
    }

    /// A piece that is displaced when its fellows are not must pay more.
    void steer_shares(std::uint32_t number, const pick& chosen, std::vector<std::int64_t>& used) {
        const occupant& job = problem_->occupants[number];
        const std::int64_t pieces = job.last_piece - job.first_piece;
        if (pieces == 1 && quotas_.empty()) return;
        const auto first = chosen.actions.begin() + job.first_piece;
        for (const action what : displacing_actions) {
            if (!(*allowed_)[number].has(what)) continue;
            const std::int64_t mean = fine * std::count(first, first + pieces, what) / pieces;
            for (auto at = job.first_piece; pieces > 1 && at < job.last_piece; ++at) {
                steer(shares_[at][what], (chosen.actions[at] == what ? fine : 0) - mean, false);
            }
            if (!(*allowed_)[number].has(action::stay)) continue;
            for (const std::uint32_t quota : job.quotas) used[quota] += mean;
        }
    }

    void advance_shares(std::uint32_t number, std::int64_t length) {
        const occupant& job = problem_->occupants[number];
        if (job.last_piece - job.first_piece == 1 && quotas_.empty()) return;
        for (auto at = job.first_piece; at < job.last_piece; ++at) {
            for (const action what : displacing_actions) {
                if ((*allowed_)[number].has(what)) advance(shares_[at][what], length);
            }
        }
        rebalance(number);
    }

    /// Makes the job's shares add up to its price, with the least change that leaves none negative.
    /// The quotas charge only a job that could stay: one that cannot is counted already.
    void rebalance(std::uint32_t number) noexcept {
        const occupant& job = problem_->occupants[number];
        const action_set may =
            allowed_ != nullptr ? (*allowed_)[number] : problem_->allowed[number];
        for (const action what : displacing_actions) {
            if (!may.has(what)) continue;
            std::int64_t missing = scale_.price(job.cost[what]);
            for (const std::uint32_t quota : job.quotas) {
                if (may.has(action::stay)) missing += quotas_[quota].price;
            }
            for (auto at = job.first_piece; at < job.last_piece; ++at) missing -= share(at, what);
            while (missing != 0) {
                std::int64_t left = job.last_piece - job.first_piece;
                for (auto at = job.first_piece; at < job.last_piece; ++at, --left) {
                    const std::int64_t part =
                        missing < 0 ? -divide_up(-missing, left) : missing / left;
                    const std::int64_t change = std::max(part, -share(at, what));
                    shares_[at][what].price += change;
                    missing -= change;
                }
            }
        }
    }

    const problem* problem_;
    const allowed_actions* allowed_ = nullptr;
    price_scale scale_;
    std::vector<priced_cut> cuts_;
    std::vector<std::int64_t> worth_;
    std::vector<multiplier> quotas_;
    table<per_action<multiplier>> shares_;
    std::int64_t norm_ = 0;
    bool has_slope_ = false;
};

}  // namespace rackfit::detail::defrag
