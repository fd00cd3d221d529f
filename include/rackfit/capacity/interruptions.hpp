#pragma once

/// \file
/// How often failures interrupt work. Nodes fail at a constant rate, spares too, and are mended
/// independently of each other.

#include <cstdint>
#include <numeric>
#include <vector>

#include <rackfit/capacity/detail/binomial.hpp>
#include <rackfit/capacity/job_shape.hpp>
#include <rackfit/capacity/time_span.hpp>

namespace rackfit {

/// How often the parts of a cluster fail. By default they never do.
struct reliability {
    /// The mean time that a node runs before it fails.
    time_span node_mtbf = never;

    /// The share of the time that a node is down: its repair time over the sum of that and
    /// `node_mtbf`. It tells how long a spare stays used up.
    double unavailability = 0;

    /// The mean time between outages of one whole rack.
    time_span rack_mtbf = never;
};

/// Mean running times between interruptions.
struct interruption_times {
    /// A node that runs a rank fails, or its rack does. Spares do not change this.
    time_span any = never;

    /// That happens and no spare is left, so the slice must move or wait.
    time_span beyond_spares = never;
};

namespace detail {

/// Events a second, which add up over independent parts.
class interruption_rates {
public:
    /// Adds `count` racks, each with `active` nodes at work and `spares` more.
    ///
    /// The nodes that are down are a birth-death chain whose steady state is binomial. A rack that
    /// is at work has `spares` down at most, and runs out only when it has exactly that many.
    void add(const reliability& parts, std::uint32_t count, std::uint32_t active,
             std::uint32_t spares) {
        const std::vector<double> down = binomial(active + spares, parts.unavailability);
        const double at_work = std::accumulate(down.begin(), down.begin() + spares + 1, 0.0);
        const double exposed = at_work > 0 ? down[spares] / at_work : 1;
        const double failures = active / parts.node_mtbf.count();
        const double outages = 1 / parts.rack_mtbf.count();
        any_ += count * (failures + outages);
        beyond_spares_ += count * ((exposed > 0 ? failures * exposed : 0) + outages);
    }

    [[nodiscard]] interruption_times times() const noexcept {
        const auto period = [](double rate) { return rate > 0 ? time_span{1 / rate} : never; };
        return {period(any_), period(beyond_spares_)};
    }

private:
    double any_ = 0;
    double beyond_spares_ = 0;
};

[[nodiscard]] inline result<> validate(const reliability& parts) {
    if (auto valid = validate_period(parts.node_mtbf, "node_mtbf"); !valid) return valid;
    if (auto valid = validate_period(parts.rack_mtbf, "rack_mtbf"); !valid) return valid;
    if (!is_chance(parts.unavailability)) return invalid("unavailability: must be 0 to 1");
    return {};
}

}  // namespace detail

/// How long a job runs between interruptions; for one slice, give a job of that size. Each slice is
/// taken to have a rack and spares of its own, which errs on the safe side. O(slice + spares).
[[nodiscard]] inline result<interruption_times> job_interruptions(const reliability& parts,
                                                                  const job_shape& job) {
    if (auto valid = detail::validate(parts); !valid) return valid.error();
    if (auto valid = detail::validate(job); !valid) return valid.error();
    detail::interruption_rates rates;
    rates.add(parts, job.nodes / job.slice, job.slice, job.spares);
    return rates.times();
}

/// How long a rack or a whole cluster runs between interruptions, if every node is at work but
/// `reserve` in each rack. O(the sum of the different rack sizes), once the groups are sorted.
[[nodiscard]] inline result<interruption_times> rack_interruptions(
    const reliability& parts, const std::vector<rack_group>& racks, std::uint32_t reserve = 0) {
    if (auto valid = detail::validate(parts); !valid) return valid.error();
    if (auto valid = detail::validate(racks); !valid) return valid.error();
    const std::vector<rack_group> groups = detail::by_size(racks);
    if (reserve >= groups.back().size) {
        return detail::invalid("reserve: ", reserve, " would leave no node in any rack");
    }
    detail::interruption_rates rates;
    for (const auto [count, size] : groups) {
        if (size > reserve) rates.add(parts, count, size - reserve, reserve);
    }
    return rates.times();
}

}  // namespace rackfit
