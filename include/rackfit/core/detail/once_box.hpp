#pragma once

#include <atomic>
#include <concepts>
#include <memory>
#include <utility>

namespace rackfit::detail {

/// Owns a value on the heap, or none, and copies it with itself. Any number of readers may ask at
/// once for it to be filled: one of them wins, and all get that value. They do not wait or lock.
template <std::copy_constructible T>
class once_box {
public:
    once_box() = default;
    explicit once_box(std::unique_ptr<T> value) noexcept : held_{value.release()} {}
    once_box(const once_box& other) : held_{other.get() ? new T(*other.get()) : nullptr} {}
    once_box(once_box&& other) noexcept : held_{other.release()} {}

    once_box& operator=(once_box other) noexcept {
        T* const old = release();
        held_.store(other.release(), std::memory_order_relaxed);
        delete old;
        return *this;
    }

    ~once_box() { delete release(); }

    /// Null if it is empty.
    [[nodiscard]] T* get() const noexcept { return held_.load(std::memory_order_acquire); }

    /// `make` may be called in several threads, and must give equal values.
    template <std::invocable Make>
    [[nodiscard]] T& get_or_make(Make make) const {
        T* held = get();
        if (held != nullptr) return *held;
        std::unique_ptr<T> made{new T(make())};
        const bool won = held_.compare_exchange_strong(held, made.get(), std::memory_order_acq_rel);
        return won ? *made.release() : *held;
    }

private:
    /// Only a writer calls it, so it need not be one atomic step.
    T* release() noexcept {
        T* const held = held_.load(std::memory_order_relaxed);
        held_.store(nullptr, std::memory_order_relaxed);
        return held;
    }

    mutable std::atomic<T*> held_ = nullptr;
};

}  // namespace rackfit::detail
