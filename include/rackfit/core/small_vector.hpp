#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <new>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <rackfit/core/assert.hpp>

namespace rackfit {

/// A contiguous sequence of fewer than 2^32 elements, which holds up to `Inline` of them without
/// allocating. Its members mean what those of `std::vector` do, but moving it invalidates
/// iterators.
///
/// Boost's `small_vector` is not used because it would double the time that placement takes to
/// compile and, in 1.74, draws a false -Wstringop-overread from g++ 12 in the host's own build.
template <class T, std::uint32_t Inline>
    requires(Inline > 0 && alignof(T) <= alignof(std::max_align_t))
class small_vector {
public:
    /// @{
    /// As in `std::vector`.
    using value_type = T;
    using size_type = std::size_t;
    using iterator = T*;
    using const_iterator = const T*;
    /// @}

    /// Empty. It is not `= default`, which would have `small_vector{}` clear the inline storage.
    small_vector() noexcept {}  // NOLINT(modernize-use-equals-default)

    /// @{
    /// As in `std::vector`. They allocate only for more than `Inline` elements.
    explicit small_vector(size_type count) : small_vector() { resize(count); }
    small_vector(std::initializer_list<T> values) : small_vector(values.begin(), values.end()) {}

    template <class Iterator>
        requires requires(Iterator at) { T(*++at); }
    small_vector(Iterator first, Iterator last) : small_vector() {
        if constexpr (requires { last - first; }) reserve(static_cast<size_type>(last - first));
        for (; first != last; ++first) emplace_back(*first);
    }
    /// @}

    /// @{
    /// Copying allocates only if the target lacks the capacity. Moving leaves the source empty, and
    /// moves the elements one by one if they lie inline.
    small_vector(const small_vector& other) : small_vector() { *this = other; }

    small_vector(small_vector&& other) noexcept(moves_safely) : small_vector() {
        *this = std::move(other);
    }

    small_vector& operator=(const small_vector& other) {
        if (this == &other) return *this;
        clear();
        reserve(other.size_);
        if constexpr (std::is_trivially_copyable_v<T>) {
            copy_bytes(other);
        } else {
            for (const T& value : other) append(value);
        }
        return *this;
    }

    small_vector& operator=(small_vector&& other) noexcept(moves_safely) {
        if (this == &other) return *this;
        clear();
        if (other.is_inline()) {
            take_elements(other);
            return *this;
        }
        deallocate();
        data_ = std::exchange(other.data_, other.inline_data());
        size_ = std::exchange(other.size_, 0);
        capacity_ = std::exchange(other.capacity_, Inline);
        return *this;
    }
    /// @}

    ~small_vector() {
        clear();
        deallocate();
    }

    /// @{
    /// As in `std::vector`. Only `at` checks a position in every build: it throws
    /// `std::out_of_range`, or aborts if there are no exceptions.
    [[nodiscard]] size_type size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] T* data() noexcept { return data_; }
    [[nodiscard]] const T* data() const noexcept { return data_; }
    [[nodiscard]] iterator begin() noexcept { return data_; }
    [[nodiscard]] iterator end() noexcept { return data_ + size_; }
    [[nodiscard]] const_iterator begin() const noexcept { return data_; }
    [[nodiscard]] const_iterator end() const noexcept { return data_ + size_; }

    [[nodiscard]] T& operator[](size_type at) noexcept {
        RACKFIT_ASSERT(at < size_);
        return data_[at];
    }
    [[nodiscard]] const T& operator[](size_type at) const noexcept {
        RACKFIT_ASSERT(at < size_);
        return data_[at];
    }
    [[nodiscard]] T& at(size_type position) { return data_[checked(position)]; }
    [[nodiscard]] const T& at(size_type position) const { return data_[checked(position)]; }
    [[nodiscard]] T& front() noexcept { return (*this)[0]; }
    [[nodiscard]] const T& front() const noexcept { return (*this)[0]; }
    [[nodiscard]] T& back() noexcept { return (*this)[size() - 1]; }
    [[nodiscard]] const T& back() const noexcept { return (*this)[size() - 1]; }
    /// @}

    /// @{
    /// As in `std::vector`. The capacity at least doubles when it grows.
    void reserve(size_type count) {
        if (count > capacity_) grow_to(count);
    }

    void resize(size_type count) {
        reserve(count);
        while (size_ < count) append();
        truncate(count);
    }
    /// @}

    /// As `resize`, but new elements have no value until they are written.
    void resize_for_overwrite(size_type count)
        requires std::is_trivially_copyable_v<T>
    {
        reserve(count);
        size_ = static_cast<std::uint32_t>(count);
    }

    /// @{
    /// As in `std::vector`, and at its cost. A new element may be a copy of an old one.
    template <class... Args>
    T& emplace_back(Args&&... args) {
        if (size_ < capacity_) return append(std::forward<Args>(args)...);
        return grow_and_append(T(std::forward<Args>(args)...));  // The arguments may move.
    }

    void push_back(const T& value) { emplace_back(value); }
    void push_back(T&& value) { emplace_back(std::move(value)); }
    void pop_back() noexcept { truncate(size() - 1); }
    void clear() noexcept { truncate(0); }

    iterator insert(const_iterator before, T value) {
        const std::ptrdiff_t offset = before - data_;
        push_back(std::move(value));
        for (T* at = end() - 1; at != data_ + offset; --at) std::swap(at[0], at[-1]);
        return data_ + offset;
    }

    iterator erase(const_iterator first, const_iterator last) {
        T* const gap = data_ + (first - data_);
        if (first == last) return gap;
        truncate(static_cast<size_type>(std::move(gap + (last - first), end(), gap) - data_));
        return gap;
    }

    iterator erase(const_iterator at) { return erase(at, at + 1); }
    /// @}

    /// Compares the elements, wherever they lie.
    friend bool operator==(const small_vector& a, const small_vector& b) {
        return a.size_ == b.size_ && std::equal(a.begin(), a.end(), b.begin());
    }

private:
    static constexpr bool moves_safely = std::is_nothrow_move_constructible_v<T>;

    [[nodiscard]] T* inline_data() noexcept { return reinterpret_cast<T*>(&inline_); }
    [[nodiscard]] bool is_inline() const noexcept { return capacity_ == Inline; }

    [[nodiscard]] size_type checked(size_type position) const {
        if (position < size_) return position;
#ifdef __cpp_exceptions
        throw std::out_of_range{"small_vector::at"};
#else
        std::abort();
#endif
    }

    /// \pre There is room.
    template <class... Args>
    T& append(Args&&... args) {
        T* const added = ::new (static_cast<void*>(end())) T(std::forward<Args>(args)...);
        ++size_;
        return *added;
    }

    void truncate(size_type count) noexcept {
        RACKFIT_ASSERT(count <= size_);
        if constexpr (!std::is_trivially_destructible_v<T>) {
            for (T* each = data_ + count; each != end(); ++each) each->~T();
        }
        size_ = static_cast<std::uint32_t>(count);
    }

    /// \pre There is room.
    void copy_bytes(const small_vector& other) noexcept {
        if (other.size_ > 0)
            std::memcpy(static_cast<void*>(data_), other.data_, other.size() * sizeof(T));
        size_ = other.size_;
    }

    /// \pre This is empty, and has room.
    void take_elements(small_vector& other) noexcept(moves_safely) {
        if constexpr (std::is_trivially_copyable_v<T>) {
            copy_bytes(other);
        } else {
            for (T& value : other) append(std::move(value));
        }
        other.clear();
    }

    /// Out of line, so that what is left of `emplace_back` is inlined.
    [[gnu::noinline]] T& grow_and_append(T value) {
        grow_to(size() + 1);
        return append(std::move(value));
    }

    [[gnu::noinline]] void grow_to(size_type count) {
        RACKFIT_ASSERT(count <= UINT32_MAX);
        count = std::min<size_type>(std::max(count, size_type{2} * capacity_), UINT32_MAX);
        small_vector larger;
        larger.data_ = static_cast<T*>(::operator new(count * sizeof(T)));
        larger.capacity_ = static_cast<std::uint32_t>(count);
        larger.take_elements(*this);
        *this = std::move(larger);
    }

    void deallocate() noexcept {
        if (!is_inline()) ::operator delete(data_);
    }

    T* data_ = inline_data();
    std::uint32_t size_ = 0;
    std::uint32_t capacity_ = Inline;
    alignas(T) std::byte inline_[sizeof(T) * Inline];  // NOLINT(modernize-avoid-c-arrays)
};

}  // namespace rackfit
