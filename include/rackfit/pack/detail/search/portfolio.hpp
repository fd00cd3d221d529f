#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include <rackfit/pack/detail/bounds/overflow_bound.hpp>
#include <rackfit/pack/detail/bounds/quick_bounds.hpp>
#include <rackfit/pack/detail/search/bin_completion.hpp>
#include <rackfit/pack/detail/search/dive.hpp>

namespace rackfit::detail {

template <class T>
concept improver = requires(T search, incumbent& best, meter& work) { search.run(best, work); };

/// For a caller that has no packing to improve.
struct no_improver {
    void run(incumbent& /*best*/, meter& /*work*/) const noexcept {}
};

/// Closes the gap between the incumbent and its bound. No one method is best, and which is cannot
/// be told beforehand, so they take turns that grow longer: an easy problem costs little, and a
/// hard one a small multiple of what its best method needs.
template <improver Improver>
class portfolio {
public:
    portfolio(const tally& problem, incumbent& best, Improver local)
        : problem_{&problem}, best_{&best}, local_{std::move(local)} {}

    void run(meter& work) {
        constexpr std::uint64_t longest_turn = std::uint64_t{1} << 60;
        for (std::uint64_t turn = 1 << 15; !best_->proved() && !work.spent();
             turn = std::min(turn + turn / 2, longest_turn)) {
            take_turn(&portfolio::relax_and_round, 2 * turn, work);
            take_turn(&portfolio::search_locally, turn, work);
            take_turn(&portfolio::search_exactly, turn / 8, work);
        }
    }

private:
    void take_turn(void (portfolio::*method)(meter), std::uint64_t steps, meter& work) {
        if (best_->proved() || work.spent()) return;
        (this->*method)(meter{work, steps});
        // A turn that was too short to be used still counts, so that the work does run out.
        work.spend(1024);
    }

    void relax_and_round(meter work) {
        if (!dive_ && can_relax_) relax(work);
        if (!dive_) return;
        if (!best_->found()) {
            if (!overflow_) overflow_.emplace(*problem_);
            overflow_->run(*best_, work);
        }
        dive_->run(*best_, work);
    }

    void relax(meter& work) {
        if (!program_) program_.emplace(*problem_, best_->patterns());
        const auto outcome = program_->solve(best_->bound(), best_->cost(), work);
        best_->raise_bound(program_->bound());
        can_relax_ = outcome != pattern_program::outcome::failed;
        if (outcome == pattern_program::outcome::solved) dive_.emplace(*problem_, *program_);
    }

    void search_locally(meter work) { local_.run(*best_, work); }

    void search_exactly(meter work) {
        if (!work.spend(32 * std::uint64_t{problem_->kinds() + problem_->types()})) return;
        const bool has_prices =
            program_ && program_->proof() && program_->bound() >= best_->bound();
        price_bound prices =
            has_prices ? *program_->proof() : volume_bound(*problem_, by_volume(*problem_));
        bin_completion{*problem_, std::move(prices), *best_, work}.run();
    }

    const tally* problem_;
    incumbent* best_;
    Improver local_;
    bool can_relax_ = pattern_program::suits(*problem_);
    std::optional<pattern_program> program_;
    std::optional<dive> dive_;
    std::optional<overflow_bound> overflow_;
};

}  // namespace rackfit::detail
