#pragma once

/// \file
/// The ladder of repairs, and how far up it a repair may go.

#include <array>
#include <cstddef>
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

/// The whole ladder, from the rung that disturbs least.
inline constexpr std::array all_rungs{rung::spare, rung::rack,   rung::reclaim,
                                      rung::move,  rung::defrag, rung::shrink};

/// The enumerator's name, which is also the protocol's word.
[[nodiscard]] constexpr std::string_view to_string(rung value) noexcept {
    constexpr std::array<std::string_view, all_rungs.size()> names{"spare", "rack",   "reclaim",
                                                                   "move",  "defrag", "shrink"};
    return names[static_cast<std::size_t>(value)];
}

/// The rungs that a repair may use. They are tried in their own order, whatever that of insertion.
class rung_set {
public:
    /// No rung: a repair then only reports the damage.
    constexpr rung_set() noexcept = default;

    /// Just these: `{rung::spare, rung::rack}` mends in place or not at all.
    constexpr rung_set(std::initializer_list<rung> rungs) noexcept {
        for (const rung each : rungs) insert(each);
    }

    /// The ladder from its first rung as far as `last`.
    [[nodiscard]] static constexpr rung_set up_to(rung last) noexcept {
        rung_set set;
        set.bits_ = 2 * bit_of(last) - 1;
        return set;
    }

    /// Allows the rung.
    constexpr void insert(rung each) noexcept { bits_ |= bit_of(each); }

    /// Forbids the rung.
    constexpr void erase(rung each) noexcept { bits_ &= ~bit_of(each); }

    /// Whether the rung is allowed.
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

/// What a repair may do. Only the rung `defrag` reads the four members after `rungs`.
struct repair_options {
    /// By default no sound job is moved, and none shrinks.
    rung_set rungs = rung_set::up_to(rung::move);

    /// No sound job is given other nodes.
    bool evict_only = false;

    /// Movable jobs whose priority is below this may be evicted.
    std::optional<std::int32_t> evict_below{};

    /// They hold for the whole repair, and not for each slice.
    disruption_limits limits{};

    /// The default is that of `plan_defrag`.
    any_solver solver{};

    /// For choosing among jobs that compete, and for defragmentation. Every slice is offered the
    /// other rungs whatever the budget.
    rackfit::budget budget{};

    /// The time on the host's clock, for `limits`. With it, a job that is not overdue may also be
    /// given held nodes, if it is expected to run wholly outside the holds' periods.
    std::optional<std::int64_t> now{};
};

namespace detail {

[[nodiscard]] inline result<> validate(const repair_options& options) {
    return validate(options.limits, options.now);
}

}  // namespace detail
}  // namespace rackfit
