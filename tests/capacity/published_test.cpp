// The figures of SkyPilot's NVL72 study, from its inputs: 128 racks of 18 nodes, 2% of them down.

#include <chrono>
#include <cmath>
#include <cstdint>

#include <doctest/doctest.h>

#include <rackfit/capacity/interruptions.hpp>
#include <rackfit/capacity/locality.hpp>
#include <rackfit/capacity/sizing.hpp>

namespace {

using namespace rackfit;

fleet studied(double unavailability = 0.02) {
    return {.racks = {{128, 18}}, .unavailability = unavailability};
}

double studied_usable(std::uint32_t slice, double unavailability = 0.02) {
    return usable_nodes(studied(unavailability), slice).value().mean;
}

double rounded(double value, int decimals = 0) {
    const double scale = std::pow(10, decimals);
    return std::round(value * scale) / scale;
}

TEST_CASE("slices of 16 use 2,037 nodes, 27% more than the 1,602 of whole racks") {
    CHECK(rounded(studied_usable(18)) == 1602);
    CHECK(rounded(studied_usable(16)) == 2037);
    CHECK(rounded(100 * studied_usable(16) / studied_usable(18)) == 127);
}

TEST_CASE("slices of 9 use 1,952.8 nodes, so 16 is 4% better, as it is than the quoted 1,963") {
    CHECK(rounded(studied_usable(9), 1) == 1952.8);
    CHECK(rounded(100 * studied_usable(16) / studied_usable(9)) == 104);
    CHECK(rounded(100 * studied_usable(16) / 1963) == 104);
}

TEST_CASE("a rack is interrupted every 27 days, and some rack of 128 every 5 hours") {
    const reliability parts{.node_mtbf = std::chrono::days{490}};
    CHECK(rounded(rack_interruptions(parts, {{1, 18}}).value().any / std::chrono::days{1}) == 27);
    CHECK(rounded(rack_interruptions(parts, {{128, 18}}).value().any / std::chrono::hours{1}) == 5);
}

TEST_CASE("slices of 8 are never behind 16, and lead by 1% from 3.26% unavailability") {
    CHECK_FALSE(overtaking_point(studied(0), 16, 8).value().has_value());
    CHECK(rounded(100 * overtaking_point(studied(0), 8, 16, {.lead = 0.01}).value().value(), 2) ==
          3.26);
}

TEST_CASE("the recommendation is 16 at 2% unavailability, and 8 above 3.26%") {
    const slice_comparison usual = compare_slices(studied()).value();
    CHECK(usual.best.slice == 8);
    CHECK(usual.recommended.slice == 16);
    CHECK(compare_slices(studied(0.0325)).value().recommended.slice == 16);
    CHECK(compare_slices(studied(0.0327)).value().recommended.slice == 8);
}

TEST_CASE("1.39 s a step against 1.59 s saves $16.7K an hour on 10,000 GPUs at $13.3") {
    const locality_gain gain =
        price_of_locality({time_span{1.39}, time_span{1.59}}, 10'000, 13.3).value();
    CHECK(rounded(100 * gain.throughput, 1) == 14.4);
    CHECK(rounded(100 * gain.hours, 1) == 12.6);
    CHECK(rounded(gain.per_hour / 1000, 1) == 16.7);
    CHECK(rounded(gain.per_day / 100'000, 1) == 4.0);
}

}  // namespace
