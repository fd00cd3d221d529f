#pragma once

/// \file
/// The share of a job's time that advances its training.
///
/// Interruptions come at a constant rate, during checkpoints and restarts too, and each loses the
/// work since the last checkpoint. With a mean time M between them, an interval T, a write W and a
/// restart R, one interval is expected to take M e^(R/M) (e^((T+W)/M) - 1).

#include <cmath>

#include <rackfit/capacity/detail/bisection.hpp>
#include <rackfit/capacity/time_span.hpp>

namespace rackfit {

/// How often a job is interrupted, and what saving and resuming cost it.
struct checkpointing {
    /// The job's mean time between interruptions. `job_interruptions` gives one.
    time_span mtbi = never;

    /// How long training stalls for one checkpoint.
    time_span write{};

    /// From an interruption until training resumes.
    time_span restart{};
};

namespace detail {

[[nodiscard]] inline result<> validate(const checkpointing& costs) {
    if (auto valid = validate_period(costs.mtbi, "mtbi"); !valid) return valid;
    if (auto valid = validate_span(costs.write, "write"); !valid) return valid;
    return validate_span(costs.restart, "restart");
}

}  // namespace detail

/// The effective training time, from 0 to 1, with `interval` of training between checkpoints. An
/// interval of `never` is no checkpoint at all. O(1).
[[nodiscard]] inline result<double> effective_training_time(const checkpointing& costs,
                                                            time_span interval) {
    if (auto valid = detail::validate(costs); !valid) return valid.error();
    if (interval == never) return costs.mtbi == never ? 1.0 : 0.0;
    if (auto valid = detail::validate_span(interval, "interval"); !valid) return valid.error();
    const time_span cycle = interval + costs.write;
    const double training = cycle.count() > 0 ? interval / cycle : 1;
    const double exposure = cycle / costs.mtbi;
    if (std::isinf(exposure)) return 0.0;
    const double kept = exposure > 0 ? exposure / std::expm1(exposure) : 1;
    return training * kept * std::exp(-(costs.restart / costs.mtbi));
}

/// The interval with the most effective training time. It is near sqrt(2 W M) while writes are
/// short, and does not depend on the restart. It is found by 64 bisections at most.
[[nodiscard]] inline result<time_span> best_interval(const checkpointing& costs) {
    if (auto valid = detail::validate(costs); !valid) return valid.error();
    if (costs.mtbi == never) return never;
    // With t = T/M, the derivative is zero where -t - ln(1 - t) = W/M.
    const double write = costs.write / costs.mtbi;
    const auto is_past_peak = [&](double t) { return -t - std::log1p(-t) >= write; };
    return costs.mtbi * detail::least_where(0.0, 1.0, is_past_peak);
}

}  // namespace rackfit
