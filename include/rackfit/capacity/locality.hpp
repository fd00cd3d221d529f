#pragma once

/// \file
/// What it is worth to keep a job's traffic on fast links.

#include <cstdint>

#include <rackfit/capacity/fleet.hpp>
#include <rackfit/capacity/time_span.hpp>

namespace rackfit {

/// A training step, as it was measured on one placement.
struct step_profile {
    time_span step{};  ///< How long it took, communication included.

    /// The share of it spent on communication that computation does not hide.
    double communication = 0;

    /// The slowest link that this traffic crossed, in GB/s.
    double bandwidth = 0;
};

/// The time of a step on a placement that keeps its groups together, and on one that does not.
struct step_times {
    time_span local{};      ///< With every group on NVLink.
    time_span scattered{};  ///< With some group across racks. `step_time` predicts it.
};

/// What the local placement gains. All are negative if it is the slower.
struct locality_gain {
    double throughput = 0;  ///< The share by which there are more steps an hour.
    double hours = 0;       ///< The share of the GPU-hours that the same work no longer needs.
    double per_hour = 0;    ///< The price of those, for each hour of the scattered run.
    double per_day = 0;     ///< 24 times `per_hour`.
};

namespace detail {

/// The bounds keep every product and quotient of such amounts finite.
[[nodiscard]] inline result<> validate_amount(double value, const char* field) {
    if (value >= 1e-9 && value <= 1e12) return {};
    return invalid(field, ": must be 1e-9 to 1e12");
}

}  // namespace detail

/// The step on a placement whose slowest link has `bandwidth` GB/s, as `slowest_slice_link` gives
/// it. Communication is taken to be bound by bandwidth, and the rest of the step to stay the same.
/// The step and the bandwidths must be from 1e-9 to 1e12.
[[nodiscard]] inline result<time_span> step_time(const step_profile& measured, double bandwidth) {
    for (const auto& valid : {detail::validate_amount(measured.step.count(), "step"),
                              detail::validate_amount(measured.bandwidth, "bandwidth"),
                              detail::validate_amount(bandwidth, "slowest_link")}) {
        if (!valid) return valid.error();
    }
    const double share = measured.communication;
    if (!detail::is_chance(share)) return detail::invalid("communication: must be 0 to 1");
    return measured.step * (1 - share + share * measured.bandwidth / bandwidth);
}

/// The gain for a job of `gpus` GPUs, at a price for one GPU-hour in any currency. Without a count
/// and a price, only the shares are filled in.
[[nodiscard]] inline result<locality_gain> price_of_locality(const step_times& steps,
                                                             std::uint32_t gpus = 0,
                                                             double gpu_hour_price = 0) {
    for (const auto& valid : {detail::validate_amount(steps.local.count(), "step"),
                              detail::validate_amount(steps.scattered.count(), "scattered_step")}) {
        if (!valid) return valid.error();
    }
    if (gpu_hour_price != 0) {
        if (auto valid = detail::validate_amount(gpu_hour_price, "price"); !valid) {
            return valid.error();
        }
    }
    const double hours = 1 - steps.local / steps.scattered;
    const double per_hour = hours * gpus * gpu_hour_price;
    return locality_gain{steps.scattered / steps.local - 1, hours, per_hour, 24 * per_hour};
}

}  // namespace rackfit
