#pragma once

/// \file
/// What `end_together` reads of the running jobs, kept apart from them so that it reads no job.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <rackfit/core/detail/bits.hpp>
#include <rackfit/model/expected_stay.hpp>
#include <rackfit/topology/tree.hpp>

namespace rackfit::detail {

/// The ranks of the running jobs by their *unit*, a slice with its spares, and weighted by it.
class slice_weights {
public:
    explicit slice_weights(const tree& shape)
        : weights_(shape.largest_domain(shape.rack_level()) + 1) {}

    /// `ranks` is negative for a job that leaves.
    void add(std::uint32_t unit, std::int64_t ranks) noexcept {
        if (unit < weights_.size()) weights_[unit] += unit * ranks;
    }

    /// `sign` is 1, or -1 for a job that leaves.
    void add(std::span<const placement> roles, std::int64_t sign) noexcept {
        for (const placement& role : roles)
            add(role.request.slice + role.request.spares, sign * size32(role.nodes));
    }

    /// The unit that needs the most whole room. O(the size of a rack).
    [[nodiscard]] std::uint32_t dominant() const noexcept {
        const auto heaviest = std::max_element(weights_.begin(), weights_.end()) - weights_.begin();
        return std::max(static_cast<std::uint32_t>(heaviest), 1U);
    }

private:
    small_vector<std::int64_t, 32> weights_;
};

struct job_stay {
    period during{};
    bool is_movable = false;

    /// Its nodes, with the first as bit 0, and their number, if it is kept in brief. Otherwise 0.
    std::uint32_t count = 0;
    std::uint64_t nodes = 0;
};

/// The stay of the job in each slot. It takes no room until some job has a start or is movable.
class stay_index {
public:
    [[nodiscard]] const job_stay& operator[](std::uint32_t slot) const noexcept {
        return slot < stays_.size() ? stays_[slot] : unknown;
    }

    /// The one step that may throw: call it before a job in one of so many slots gets these terms.
    void prepare(std::size_t slots, const job_terms& terms) {
        if ((!terms.start && !terms.movable) || slots <= stays_.size()) return;
        stays_.reserve(slots + slots / 4);
        stays_.resize(stays_.capacity());
    }

    void set(std::uint32_t slot, const job_terms& terms, seconds duration,
             std::uint64_t nodes) noexcept {
        if (slot < stays_.size())
            stays_[slot] = {expected_stay(terms.start, duration), terms.movable, count_bits(nodes),
                            nodes};
    }

private:
    static constexpr job_stay unknown{};

    std::vector<job_stay> stays_;
};

}  // namespace rackfit::detail
