#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <rackfit/core/detail/compiler.hpp>

namespace rackfit {

/// A copy of any function that says whether a search is to end now, or no function. It is
/// `std::function<bool()>`, without the header that would take longer to compile than placement.
class stop_rule {
public:
    /// @{
    /// No function, so only the count of work ends a search.
    stop_rule() = default;
    stop_rule(std::nullptr_t /*none*/) noexcept {}
    /// @}

    /// Keeps a copy of `rule`, on the heap. A null pointer, or an empty `std::function`, is no
    /// function.
    template <class Rule>
        requires(!std::same_as<Rule, stop_rule> && std::is_invocable_r_v<bool, Rule&> &&
                 std::copy_constructible<Rule>)
    stop_rule(Rule rule) {
        if constexpr (std::is_pointer_v<Rule> || requires { rule.operator bool(); }) {
            if (!rule) return;
        }
        held_ = new holder<Rule>{std::move(rule)};
    }

    /// @{
    /// Copying copies the function, with its state. Moving leaves no function behind.
    stop_rule(const stop_rule& other) : held_{other ? other.held_->clone() : nullptr} {}
    stop_rule(stop_rule&& other) noexcept : held_{std::exchange(other.held_, nullptr)} {}

    stop_rule& operator=(stop_rule other) noexcept {
        std::swap(held_, other.held_);
        return *this;
    }
    /// @}

    ~stop_rule() { delete held_; }

    /// Whether there is a function.
    explicit operator bool() const noexcept { return held_ != nullptr; }

    /// Calls the function. False if there is no function.
    bool operator()() const { return held_ != nullptr && held_->call(); }

private:
    struct any_holder {
        virtual ~any_holder() = default;
        virtual bool call() = 0;
        [[nodiscard]] virtual any_holder* clone() const = 0;
    };

    template <class Rule>
    struct holder final : any_holder {
        explicit holder(Rule given) : rule{std::move(given)} {}
        bool call() override { return rule(); }
        [[nodiscard]] any_holder* clone() const override { return new holder{rule}; }

        Rule rule;
    };

    any_holder* held_ = nullptr;
};

/// How far a search may go. When it is spent, the search returns the best that it has, and says so.
struct budget {
    /// Elementary steps, of a few nanoseconds each. Counting work and not time gives the same
    /// answer on every machine.
    std::uint64_t work = 200'000'000;

    /// Polled every few thousand steps; true ends the search. Put a deadline here.
    stop_rule stop{};
};

}  // namespace rackfit
