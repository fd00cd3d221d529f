#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include <rackfit/io/state.hpp>

namespace cli {

namespace io = rackfit::io;

/// A message to `serve` has the text of each file. A command, or a call from Python, has its path.
enum class files_by : std::uint8_t { text, path };

/// What the messages of one conversation act on.
class session {
public:
    explicit session(files_by files = files_by::text) noexcept : files_{files} {}

    [[nodiscard]] files_by files() const noexcept { return files_; }

    void replace(io::state next) { (is_provisional_ ? next_ : state_).emplace(std::move(next)); }

    [[nodiscard]] bool has_state() const noexcept { return state_.has_value(); }

    [[nodiscard]] io::state& state() {
        if (!state_) io::reject("there is no cluster yet: send a load message first");
        return *state_;
    }

    /// Calls `act`, and undoes all that it changed if it throws. So a client is never told that a
    /// change failed merely because its answer could not be written. A state that `act` puts in
    /// place of the present one is seen only afterwards.
    template <std::invocable Act>
    std::invoke_result_t<Act> all_or_nothing(Act act) {
        static_assert(std::is_nothrow_move_assignable_v<decltype(state_)>);
        is_provisional_ = true;
        try {
            auto outcome = state_ ? in_transaction(act) : act();
            is_provisional_ = false;
            if (next_) state_ = std::exchange(next_, std::nullopt);
            return outcome;
        } catch (...) {
            is_provisional_ = false;
            next_.reset();
            throw;
        }
    }

private:
    template <std::invocable Act>
    std::invoke_result_t<Act> in_transaction(Act& act) {
        auto plans = state_->plans;
        auto moves = state_->moves;
        auto changes = state_->cluster.transaction();
        try {
            auto outcome = act();
            changes.commit();
            return outcome;
        } catch (...) {
            state_->plans = std::move(plans);
            state_->moves = std::move(moves);
            throw;
        }
    }

    files_by files_;
    std::optional<io::state> state_;
    std::optional<io::state> next_;
    bool is_provisional_ = false;
};

}  // namespace cli
