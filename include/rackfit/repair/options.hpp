#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include <rackfit/core/budget.hpp>
#include <rackfit/defrag/options.hpp>

namespace rackfit {

/// The ways to mend a slice, in the order in which they are tried.
enum class rung : std::uint8_t {
    spare,    ///< An idle spare of the job's own, in the slice's rack.
    rack,     ///< An idle node of that rack's reserve, or else a free one.
    reclaim,  ///< Such a spare or reserve that is lent out. The borrower is evicted.
    move,     ///< That slice alone goes to other nodes, even if the job is not movable.
    defrag,   ///< Movable jobs are moved to make room for it.
    shrink,   ///< A job with `min_nodes` gives the slice up.
};

inline constexpr std::array all_rungs{rung::spare, rung::rack,   rung::reclaim,
                                      rung::move,  rung::defrag, rung::shrink};

[[nodiscard]] constexpr std::string_view to_string(rung value) noexcept {
    constexpr std::array<std::string_view, all_rungs.size()> names{"spare", "rack",   "reclaim",
                                                                   "move",  "defrag", "shrink"};
    return names[static_cast<std::size_t>(value)];
}

class rung_set {
public:
    constexpr rung_set() noexcept = default;

    constexpr rung_set(std::initializer_list<rung> rungs) noexcept {
        for (const rung each : rungs) insert(each);
    }

    /// The ladder from its first rung as far as `last`.
    [[nodiscard]] static constexpr rung_set up_to(rung last) noexcept {
        rung_set set;
        set.bits_ = 2 * bit_of(last) - 1;
        return set;
    }

    constexpr void insert(rung each) noexcept { bits_ |= bit_of(each); }
    constexpr void erase(rung each) noexcept { bits_ &= ~bit_of(each); }

    [[nodiscard]] constexpr bool contains(rung each) const noexcept {
        return (bits_ & bit_of(each)) != 0;
    }

    friend constexpr bool operator==(rung_set, rung_set) = default;

private:
    static constexpr std::uint32_t bit_of(rung each) noexcept {
        return 1U << static_cast<std::uint32_t>(each);
    }

    std::uint32_t bits_ = 0;
};

struct repair_options {
    /// By default no sound job is moved, and none shrinks.
    rung_set rungs = rung_set::up_to(rung::move);

    /// What the rung `defrag` may disturb. Its limits hold for the whole repair, and the budget
    /// and any time below take the place of its own.
    defrag_options defrag{};

    /// For settling contests between jobs, and for defragmentation. Every slice is offered the
    /// other rungs whatever the budget.
    rackfit::budget budget{};

    /// The time on the host's clock. With it, a job that is not overdue may be given held nodes, if
    /// it is expected to run wholly outside the holds' periods.
    std::optional<std::int64_t> now{};
};

namespace detail {

[[nodiscard]] inline result<> validate(const repair_options& options) {
    if (!is_time(options.now.value_or(0))) return not_a_time("now");
    return validate(options.defrag);
}

}  // namespace detail
}  // namespace rackfit
