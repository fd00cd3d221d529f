#pragma once

/// \file
/// What slice size to run, and with how many spares.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <rackfit/capacity/detail/bisection.hpp>
#include <rackfit/capacity/job_shape.hpp>
#include <rackfit/capacity/usable_nodes.hpp>
#include <rackfit/core/detail/meter.hpp>
#include <rackfit/core/detail/sorted.hpp>

namespace rackfit {

/// For `compare_slices`.
struct sizing_options {
    /// The sizes to choose from. By default those of 8 nodes and up among the powers of two, half a
    /// rack and the whole; for smaller racks, the whole.
    std::vector<std::uint32_t> sizes{};

    /// A larger slice keeps more traffic on NVLink, so it is preferred unless some size has more
    /// usable nodes by more than this share.
    double tolerance = 0.01;

    rackfit::budget budget{};  ///< If it runs out, the answer is `unknown`.
};

/// For `overtaking_point`.
struct overtaking_options {
    /// The share of usable nodes by which the challenger must be ahead.
    double lead = 0;

    rackfit::budget budget{};  ///< If it runs out, the answer is `unknown`.
};

/// How much of a fleet slices of one size can use.
struct slice_yield {
    std::uint32_t slice = 1;  ///< Nodes in a slice.
    node_estimate usable{};   ///< As `usable_nodes` gives it.
};

/// What `compare_slices` finds.
struct slice_comparison {
    std::vector<slice_yield> sizes{};  ///< In ascending order.
    slice_yield best{};                ///< The most usable nodes; of equals, the largest slice.
    slice_yield recommended{};         ///< The largest slice within the tolerance of the best.
};

namespace detail {

/// Whether `a` exceeds `b` by more than the share `lead`, and not only through rounding.
[[nodiscard]] constexpr bool is_ahead(double a, double b, double lead) noexcept {
    return a > b * (1 + lead + 1e-12);
}

/// Of uneven racks, the largest and those that have the most nodes between them count.
[[nodiscard]] inline std::vector<std::uint32_t> usual_sizes(const std::vector<rack_group>& groups) {
    constexpr std::uint32_t least = 8;
    const std::uint32_t largest = groups.back().size;
    const std::uint32_t commonest =
        std::ranges::max(groups, {}, [](rack_group each) { return each.racks * each.size; }).size;
    std::vector<std::uint32_t> sizes{largest, commonest};
    for (const std::uint32_t half : {largest / 2, commonest / 2}) {
        if (half >= least) sizes.push_back(half);
    }
    for (std::uint32_t power = least; power < largest; power *= 2) sizes.push_back(power);
    return sizes;
}

/// The expected usable nodes of one valid fleet, for many sizes or unavailabilities in turn.
class usable_model {
public:
    usable_model(const fleet& machines, const budget& allowed)
        : machines_{by_size(machines.racks), machines.unavailability, machines.rack_unavailability},
          work_{allowed} {
        for (const rack_group each : machines_.racks) cost_ += std::uint64_t{4} * each.size;
    }

    [[nodiscard]] const std::vector<rack_group>& racks() const noexcept { return machines_.racks; }

    [[nodiscard]] result<node_estimate> at(double unavailability, std::uint32_t slice) {
        if (!work_.spend(cost_)) return out_of_budget();
        machines_.unavailability = unavailability;
        return usable_nodes(machines_, slice);
    }

private:
    fleet machines_;
    meter work_;
    std::uint64_t cost_ = 0;
};

}  // namespace detail

/// Compares slice sizes by their expected usable nodes, and recommends one. It costs one
/// `usable_nodes` for each size.
[[nodiscard]] inline result<slice_comparison> compare_slices(const fleet& machines,
                                                             const sizing_options& options = {}) {
    if (auto valid = detail::validate(machines); !valid) return valid.error();
    if (!detail::is_chance(options.tolerance)) return detail::invalid("tolerance: must be 0 to 1");
    detail::usable_model model{machines, options.budget};
    auto sizes = options.sizes.empty() ? detail::usual_sizes(model.racks()) : options.sizes;
    detail::sort_unique(sizes);

    slice_comparison out;
    double most = 0;
    for (const std::uint32_t slice : sizes) {
        const auto usable = model.at(machines.unavailability, slice);
        if (!usable) return usable.error();
        out.sizes.push_back({slice, *usable});
        most = std::max(most, usable->mean);
    }
    for (const slice_yield& each : out.sizes) {
        if (!detail::is_ahead(most, each.usable.mean, 0)) out.best = each;
        if (!detail::is_ahead(most, each.usable.mean, options.tolerance)) out.recommended = each;
    }
    return out;
}

/// The least unavailability, from the fleet's own upwards, at which slices of `challenger` nodes
/// have more usable nodes than those of `holder` by more than `options.lead`. Nothing if they
/// never do. Curves can cross more than once, so it scans 512 points, closer together near the
/// start, and then bisects; a lead that comes and goes between two of them is missed.
[[nodiscard]] inline result<std::optional<double>> overtaking_point(
    const fleet& machines, std::uint32_t challenger, std::uint32_t holder,
    const overtaking_options& options = {}) {
    if (auto valid = detail::validate(machines); !valid) return valid.error();
    if (!detail::is_chance(options.lead)) return detail::invalid("lead: must be 0 to 1");
    detail::usable_model model{machines, options.budget};
    result<> verdict;
    const auto has_overtaken = [&](double unavailability) {
        const auto ours = model.at(unavailability, challenger);
        const auto theirs = model.at(unavailability, holder);
        if (ours && theirs) return detail::is_ahead(ours->mean, theirs->mean, options.lead);
        verdict = ours ? theirs.error() : ours.error();
        return true;
    };
    constexpr int points = 512;
    const double start = machines.unavailability;
    double behind = start;
    for (int point = 0; point < points; ++point) {
        const double next = start + (1 - start) * point * point / (points * points);
        if (has_overtaken(next)) {
            const std::optional found = detail::least_where(behind, next, has_overtaken);
            if (!verdict) return verdict.error();
            return found;
        }
        behind = next;
    }
    return std::optional<double>{};
}

/// The chance that every slice of a running job is whole at a random moment, if each has only its
/// own spares to draw on: none has more nodes down than spares, and no rack of theirs is out. Each
/// slice is taken to have a rack of its own, which errs on the safe side. O(slice + spares).
[[nodiscard]] inline result<double> chance_of_whole(const fleet& machines, const job_shape& job) {
    if (auto valid = detail::validate(machines); !valid) return valid.error();
    if (auto valid = detail::validate(job); !valid) return valid.error();
    const auto down = detail::binomial(job.slice + job.spares, machines.unavailability);
    const double broken = std::accumulate(down.begin() + job.spares + 1, down.end(), 0.0);
    const std::uint32_t slices = job.nodes / job.slice;
    return std::pow(std::max(0.0, 1 - broken) * (1 - machines.rack_unavailability), slices);
}

/// The fewest spares beside each slice for which `chance_of_whole` is `target` or more; those that
/// the job has are ignored. `impossible` if no rack has room for so many. It bisects, so it costs
/// O(log rack size) such chances. `target` is 0 or more, and below 1.
[[nodiscard]] inline result<std::uint32_t> spares_needed(const fleet& machines, job_shape job,
                                                         double target) {
    job.spares = 0;
    if (auto valid = chance_of_whole(machines, job); !valid) return valid.error();
    if (!(target >= 0 && target < 1)) return detail::invalid("target: must be 0 or more, below 1");
    const std::uint32_t room =
        std::min(std::ranges::max(machines.racks, {}, &rack_group::size).size,
                 max_nodes / (job.nodes / job.slice));
    const auto is_enough = [&](std::uint32_t spares) {
        job.spares = spares;
        return *chance_of_whole(machines, job) >= target;
    };
    if (room < job.slice || !is_enough(room - job.slice)) {
        return error{status::impossible, detail::text("no rack has room for a slice of ", job.slice,
                                                      " and enough spares to reach the target")};
    }
    return detail::least_where(0U, room - job.slice, is_enough);
}

}  // namespace rackfit
