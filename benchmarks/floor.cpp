/// \file
/// The baseline for the other figures: the least that a cycle can cost. It is best fit on racks of
/// 18 and nothing else, with no tree, job table, checks or result.

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include <benchmark/benchmark.h>

#include "workloads.hpp"

namespace {

class bare_index {
public:
    static constexpr std::uint32_t rack_size = 18;

    struct job {
        std::uint32_t rack;
        std::uint32_t nodes;  ///< A bit each.
    };

    explicit bare_index(std::uint32_t racks)
        : free_(racks, (1U << rack_size) - 1), owners_(std::size_t{racks} * rack_size) {
        for (std::uint32_t rack = 0; rack < racks; ++rack) file(rack);
    }

    std::optional<job> start(std::uint32_t size) {
        if (used_buckets_ >> size == 0) return std::nullopt;
        const bucket& tightest = buckets_[size + lowest(used_buckets_ >> size)];
        std::uint32_t rack = lowest(tightest.top);
        rack = 64 * rack + lowest(tightest.middle[rack]);
        rack = 64 * rack + lowest(tightest.bottom[rack]);

        std::uint32_t rest = free_[rack];
        for (; size > 0; --size, rest &= rest - 1) owners_[rack * rack_size + lowest(rest)] = next_;
        ++next_;
        const job started{rack, free_[rack] & ~rest};
        toggle(started);
        return started;
    }

    std::uint32_t end(job ended) {
        toggle(ended);
        return static_cast<std::uint32_t>(std::popcount(ended.nodes));
    }

private:
    /// The racks that have one number of nodes free. A bit above says that a word below has any.
    struct bucket {
        std::uint64_t top = 0;
        std::array<std::uint64_t, 64> middle{};
        std::array<std::uint64_t, 4096> bottom{};
    };

    static std::uint32_t lowest(std::uint64_t word) {
        return static_cast<std::uint32_t>(std::countr_zero(word));
    }

    static std::uint64_t bit(std::uint32_t number) { return std::uint64_t{1} << (number % 64); }

    void toggle(job changed) {
        unfile(changed.rack);
        free_[changed.rack] ^= changed.nodes;
        file(changed.rack);
    }

    void file(std::uint32_t rack) {
        const auto count = static_cast<std::uint32_t>(std::popcount(free_[rack]));
        bucket& into = buckets_[count];
        into.bottom[rack / 64] |= bit(rack);
        into.middle[rack / 4096] |= bit(rack / 64);
        into.top |= bit(rack / 4096);
        used_buckets_ |= bit(count);
    }

    void unfile(std::uint32_t rack) {
        const auto count = static_cast<std::uint32_t>(std::popcount(free_[rack]));
        bucket& from = buckets_[count];
        const auto empties = [](std::uint64_t& word, std::uint32_t number) {
            word ^= bit(number);
            return word == 0;
        };
        if (empties(from.bottom[rack / 64], rack) && empties(from.middle[rack / 4096], rack / 64) &&
            empties(from.top, rack / 4096)) {
            used_buckets_ ^= bit(count);
        }
    }

    std::vector<std::uint32_t> free_;
    std::vector<std::uint32_t> owners_;
    std::vector<bucket> buckets_{rack_size + 1};
    std::uint64_t used_buckets_ = 0;
    std::uint32_t next_ = 0;
};

void floor_cycle(benchmark::State& state) {
    benchmarks::measure_cycles(state, [](std::uint32_t racks) {
        return benchmarks::churn{bare_index{racks}, racks * bare_index::rack_size};
    });
}

BENCHMARK(floor_cycle)->Name("floor")->Arg(128)->Arg(1024)->Arg(8192)->Arg(65536);

}  // namespace
