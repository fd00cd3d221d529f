#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>

#include "allocations.hpp"

namespace {

/// Each block starts with its size.
constexpr std::size_t header_size = alignof(std::max_align_t);

void* allocate(std::size_t size) noexcept {
    support::allocation_counts& counts = support::allocations();
    if (counts.fail_after && (*counts.fail_after)-- == 0) {
        counts.fail_after.reset();
        return nullptr;
    }
    auto* const block = static_cast<std::byte*>(std::malloc(header_size + size));
    if (block == nullptr) return nullptr;
    std::memcpy(block, &size, sizeof size);
    ++counts.calls;
    counts.live_bytes += size;
    return block + header_size;
}

void deallocate(void* memory) noexcept {
    if (memory == nullptr) return;
    std::byte* const block = static_cast<std::byte*>(memory) - header_size;
    std::size_t size = 0;
    std::memcpy(&size, block, sizeof size);
    support::allocations().live_bytes -= size;
    std::free(block);
}

}  // namespace

support::allocation_counts& support::allocations() noexcept {
    static allocation_counts counts;
    return counts;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void* operator new(std::size_t size) {
    if (void* const memory = allocate(size)) return memory;
    throw std::bad_alloc{};
}

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    return allocate(size);
}
void operator delete(void* memory) noexcept {
    deallocate(memory);
}
void operator delete(void* memory, std::size_t /*size*/) noexcept {
    deallocate(memory);
}
void operator delete(void* memory, const std::nothrow_t& /*tag*/) noexcept {
    deallocate(memory);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
