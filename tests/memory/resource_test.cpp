#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory_resource>
#include <new>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/defrag/plan_defrag.hpp>
#include <rackfit/rackfit.hpp>

#include "support/allocations.hpp"

namespace {

/// It takes nothing from the heap once it is made, and samples what others do.
class watched_resource final : public std::pmr::memory_resource {
public:
    std::size_t calls_left = std::numeric_limits<std::size_t>::max();
    std::size_t live = 0;
    std::size_t most = 0;
    std::size_t most_on_heap = 0;

private:
    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        if (calls_left == 0) throw std::bad_alloc{};
        --calls_left;
        most = std::max(most, live += bytes);
        most_on_heap = std::max(most_on_heap, support::allocations().live_bytes - heap_at_start_);
        return source_.allocate(bytes, alignment);
    }

    void do_deallocate(void* /*block*/, std::size_t bytes, std::size_t /*alignment*/) override {
        live -= bytes;
    }

    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
        return this == &other;
    }

    std::vector<std::byte> buffer_ = std::vector<std::byte>(std::size_t{1} << 22U);
    std::pmr::monotonic_buffer_resource source_{buffer_.data(), buffer_.size(),
                                                std::pmr::null_memory_resource()};
    std::size_t heap_at_start_ = support::allocations().live_bytes;
};

/// Every rack has jobs of 1 to 5 nodes, and 3 nodes free.
rackfit::cluster crowded_racks() {
    rackfit::cluster state{rackfit::nvl72(128)};
    for (const rackfit::domain_id rack : state.tree().leaves()) {
        auto next = state.tree().nodes(rack).begin();
        for (std::uint32_t size = 1; size <= 5; next += size++) {
            state
                .commit(to_index(*next), {{.nodes = size, .slice = size}, {next, next + size}},
                        {.movable = size < 4 || to_index(rack) % 8 == 0})
                .value();
        }
    }
    return state;
}

const rackfit::request eight_in_a_rack{.nodes = 8, .slice = 8};

TEST_CASE("a host's resource gives a usual defragmentation most of its memory") {
    const rackfit::cluster state = crowded_racks();
    watched_resource memory;
    REQUIRE(plan_defrag(state, eight_in_a_rack, {.memory = &memory}).has_value());
    CHECK(memory.most > 2 * memory.most_on_heap);
}

TEST_CASE("a host's resource changes no plan, and takes the place of the default one") {
    const rackfit::cluster state = crowded_racks();
    rackfit::defrag_options options{.limits = {.moves = 4}};  // So that the problem is copied.
    const auto expected = plan_defrag(state, eight_in_a_rack, options).value();
    REQUIRE_FALSE(expected.steps.empty());

    watched_resource memory;
    options.memory = &memory;
    std::pmr::memory_resource* const usual =
        std::pmr::set_default_resource(std::pmr::null_memory_resource());
    const auto made = plan_defrag(state, eight_in_a_rack, options);
    std::pmr::set_default_resource(usual);
    CHECK((made.value() == expected));
}

TEST_CASE("a resource that runs out, at any point, gets all its memory back") {
    const rackfit::cluster state = crowded_racks();
    std::size_t failures = 0;
    for (bool is_planned = false; !is_planned;) {
        watched_resource memory;
        memory.calls_left = failures;
        try {
            is_planned = plan_defrag(state, eight_in_a_rack, {.memory = &memory}).has_value();
            REQUIRE(is_planned);
        } catch (const std::bad_alloc&) {
            ++failures;
        }
        REQUIRE(memory.live == 0);
    }
    CHECK(failures > 0);
}

}  // namespace
