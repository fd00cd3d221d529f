#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include <rackfit/defrag/detail/ejection/annealing.hpp>
#include <rackfit/defrag/detail/search/branch_and_bound.hpp>
#include <rackfit/defrag/detail/search/greedy.hpp>

namespace rackfit::detail::defrag {

/// The default solver. The exact search settles most problems in its first turn. In the others it
/// takes ever longer turns with the annealing, whose plans let it rule more out, and the greedy
/// search and an exact one without moves get one turn each.
///
/// Turns are counted from the start, never as parts of the budget. So a larger budget goes the same
/// way further, and its plan is never dearer.
class portfolio {
public:
    /// The search must outlive it.
    explicit portfolio(search& shared)
        : search_{&shared}, turn_began_{work().left()}, turn_{2 * work_per_choice(given())} {}

    void run() {
        branch_and_bound{*search_, work(),
                         [this](const relaxation& relaxed) {
                             if (turn_began_ - work().left() >= turn_)
                                 take_turns(relaxed.rounded_up());
                         }}
            .run();
        // The exact search has met choices that it could not decide.
        while (is_open() && (turns_ < 2 || (annealing_ && !annealing_->has_stalled())))
            take_turns({});
    }

private:
    [[nodiscard]] const problem& given() const noexcept { return search_->given(); }
    [[nodiscard]] meter& work() const noexcept { return search_->work(); }
    [[nodiscard]] bool is_open() const noexcept { return !search_->is_closed() && !work().spent(); }

    /// For most problems this is never needed.
    void start_annealing(const choice& hint) {
        const price_scale scale{given()};
        model_ = model_reader{given(), scale}.read(work());
        if (!model_) return;
        annealing_.emplace(*model_);
        if (!hint.empty()) annealing_->restart_from(hint);
    }

    void take_turns(const choice& hint) {
        if (turns_ == 0) start_annealing(hint);
        if (annealing_) annealing_->advance(*search_, 2 * turn_, work());
        if (turns_ == 1) evict_only();
        if (turns_ == (annealing_ ? 2 : 0) && is_open() && (!annealing_ || !search_->best())) {
            meter share{work(), 64 * work_per_choice(given())};
            greedy_search{*search_, share}.run();
        }
        ++turns_;
        turn_ += turn_ / 2;
        turn_began_ = work().left();
    }

    /// Nothing has to be placed again, so this is quick, and allowing moves is then no worse.
    void evict_only() {
        const auto has_both = [](action_set may) {
            return may.has(action::move) && may.has(action::evict);
        };
        if (!is_open() || std::ranges::none_of(given().allowed, has_both)) return;
        problem restricted = given();
        for (action_set& may : restricted.allowed) {
            if (may != action_set{action::move}) may.erase(action::move);
        }
        restricted.cost_limit = search_->ceiling() - 1;
        meter share{work(), 32 * work_per_choice(given())};
        search inner{restricted, share};
        branch_and_bound{inner, share}.run();
        if (inner.best()) search_->propose(*inner.best(), work());
    }

    search* search_;
    std::optional<ejection_model> model_;
    std::optional<annealing> annealing_;
    std::uint64_t turn_began_;  ///< The work that was left then.
    std::uint64_t turn_;
    int turns_ = 0;
};

}  // namespace rackfit::detail::defrag
