#pragma once

#include <concepts>
#include <cstdlib>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include <rackfit/core/assert.hpp>
#include <rackfit/core/error.hpp>

namespace rackfit {

/// Thrown by `value()` on a result that has none, with the error's message. In a build without
/// exceptions the program aborts instead.
class bad_result_access : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

namespace detail {

[[noreturn]] inline void throw_bad_access([[maybe_unused]] const std::string& message) {
#ifdef __cpp_exceptions
    throw bad_result_access{message};
#else
    std::abort();
#endif
}

struct no_value {};

/// What a result offers whether or not success comes with a value. It is a bare union because a
/// `std::variant` for each kind of result is slow to compile.
template <class Stored, class Error>
class basic_result {
    static constexpr bool moves_safely =
        std::is_nothrow_move_constructible_v<Stored> && std::is_nothrow_move_constructible_v<Error>;

public:
    using error_type = Error;  ///< What a failure holds.

    basic_result(const basic_result& other)
        requires std::is_copy_constructible_v<Stored>
        : has_value_{other.has_value_} {
        has_value_ ? construct(value_, other.value_) : construct(error_, other.error_);
    }

    basic_result(basic_result&& other) noexcept(moves_safely) { take(other); }

    /// If moving could throw, there would be nothing to fall back on.
    basic_result& operator=(basic_result other) noexcept
        requires moves_safely
    {
        destroy();
        take(other);
        return *this;
    }

    ~basic_result() { destroy(); }

    /// @{
    /// Whether the call succeeded.
    [[nodiscard]] bool has_value() const noexcept { return has_value_; }
    explicit operator bool() const noexcept { return has_value_; }
    /// @}

    /// `ok`, or the status of the error.
    [[nodiscard]] rackfit::status status() const noexcept {
        return has_value_ ? rackfit::status::ok : error_.status();
    }

    /// Why it failed. \pre `!has_value()`
    [[nodiscard]] const Error& error() const noexcept {
        RACKFIT_ASSERT(!has_value_);
        return error_;
    }

protected:
    explicit basic_result(std::true_type /*has_value*/) : value_{} {}

    template <class Value>
    basic_result(std::true_type /*has_value*/, Value&& value)
        : value_(std::forward<Value>(value)) {}

    template <class Failure>
    basic_result(std::false_type /*has_value*/, Failure&& failure)
        : error_(std::forward<Failure>(failure)), has_value_{false} {}

    void require_value() const {
        if (!has_value_) throw_bad_access(error_.message());
    }

    [[nodiscard]] Stored& stored() noexcept { return value_; }
    [[nodiscard]] const Stored& stored() const noexcept { return value_; }

private:
    /// `std::construct_at`, without its header.
    template <class Member, class From>
    static void construct(Member& member, From&& from) {
        ::new (static_cast<void*>(&member)) Member(std::forward<From>(from));
    }

    void take(basic_result& other) {
        has_value_ = other.has_value_;
        has_value_ ? construct(value_, std::move(other.value_))
                   : construct(error_, std::move(other.error_));
    }

    void destroy() noexcept { has_value_ ? value_.~Stored() : error_.~Error(); }

    union {
        Stored value_;
        Error error_;
    };
    bool has_value_ = true;
};

}  // namespace detail

/// A value, or the reason why there is none, in the shape of C++23's `std::expected`.
///
/// `Error` is `error`, or another type that has its `status()` and `message()`.
template <class T = void, class Error = error>
class [[nodiscard]] result : public detail::basic_result<T, Error> {
    using base = detail::basic_result<T, Error>;

public:
    using value_type = T;  ///< What a success holds.

    /// @{
    /// A success. It is implicit, so that a function can return its value as it is.
    result(const T& value) : base{std::true_type{}, value} {}
    result(T&& value) : base{std::true_type{}, std::move(value)} {}
    /// @}

    /// Makes the value where it is to lie, from anything that converts to it.
    template <std::convertible_to<T> Value>
    result(std::in_place_t /*tag*/, Value&& value)
        : base{std::true_type{}, std::forward<Value>(value)} {}

    /// A failure. It is implicit, so that a function can pass on `other.error()`.
    template <std::convertible_to<Error> Failure>
    result(Failure&& failure) : base{std::false_type{}, std::forward<Failure>(failure)} {}

    /// @{
    /// The value, which is only asserted to be there. \pre `has_value()`
    [[nodiscard]] T& operator*() & noexcept {
        RACKFIT_ASSERT(this->has_value());
        return this->stored();
    }
    [[nodiscard]] const T& operator*() const& noexcept {
        RACKFIT_ASSERT(this->has_value());
        return this->stored();
    }
    [[nodiscard]] T&& operator*() && noexcept { return std::move(**this); }
    [[nodiscard]] T* operator->() noexcept { return &**this; }
    [[nodiscard]] const T* operator->() const noexcept { return &**this; }
    /// @}

    /// @{
    /// The value, checked in every build. \throws bad_result_access if there is none.
    [[nodiscard]] T& value() & {
        this->require_value();
        return **this;
    }
    [[nodiscard]] const T& value() const& {
        this->require_value();
        return **this;
    }
    /// @}

    /// The value, checked and moved out, so that `for (auto x : f().value())` does not dangle.
    /// `f().value();` insists on success, and may discard it.
    T value() && { return std::move(value()); }

    /// A copy of the value, or `fallback` after a failure.
    template <std::convertible_to<T> Fallback = T>
    [[nodiscard]] T value_or(Fallback&& fallback) const {
        return this->has_value() ? **this : static_cast<T>(std::forward<Fallback>(fallback));
    }
};

/// Success, or the reason for a failure.
template <class Error>
class [[nodiscard]] result<void, Error> : public detail::basic_result<detail::no_value, Error> {
    using base = detail::basic_result<detail::no_value, Error>;

public:
    using value_type = void;  ///< A success holds nothing.

    /// A success.
    result() noexcept : base{std::true_type{}} {}

    /// A failure. It is implicit, so that a function can pass on `other.error()`.
    template <std::convertible_to<Error> Failure>
    result(Failure&& failure) : base{std::false_type{}, std::forward<Failure>(failure)} {}

    /// Insists on success. \throws bad_result_access on a failure.
    void value() const { this->require_value(); }
};

}  // namespace rackfit
