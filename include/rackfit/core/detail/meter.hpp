#pragma once

#include <algorithm>
#include <cstdint>

#include <rackfit/core/budget.hpp>

namespace rackfit::detail {

/// Counts the work of one call against a budget, which must outlive it.
class meter {
public:
    explicit meter(const budget& allowed) noexcept : stop_{&allowed.stop}, left_{allowed.work} {}

    /// A meter for one part of the work of `whole`, which is charged for it too.
    meter(meter& whole, std::uint64_t most) noexcept
        : whole_{&whole}, left_{std::min(most, whole.left_)} {}

    /// A meter with a count of its own, which only the stop rule of this one cuts short.
    [[nodiscard]] meter apart(std::uint64_t most) const noexcept {
        const meter* root = this;
        while (root->whole_ != nullptr) root = root->whole_;
        return {root->stop_, most};
    }

    /// Charges for `work` that is about to be done. False if it must not be, then and ever after.
    bool spend(std::uint64_t work) {
        bool allowed = work < left_;
        const std::uint64_t charge = allowed ? work : 0;
        for (meter* each = this; each != nullptr; each = each->whole_) {
            each->left_ -= std::min(charge, each->left_);
            if (each->told_to_stop(charge)) each->left_ = 0;
            allowed = allowed && each->left_ > 0;
        }
        if (!allowed) left_ = 0;
        return allowed;
    }

    [[nodiscard]] bool spent() const noexcept { return left_ == 0; }
    [[nodiscard]] std::uint64_t left() const noexcept { return left_; }

private:
    static constexpr std::uint64_t poll_interval = 8192;

    meter(const stop_rule* stop, std::uint64_t most) noexcept : stop_{stop}, left_{most} {}

    bool told_to_stop(std::uint64_t work) {
        if (stop_ == nullptr || !*stop_) return false;
        since_poll_ += work;
        if (since_poll_ < poll_interval) return false;
        since_poll_ = 0;
        return (*stop_)();
    }

    meter* whole_ = nullptr;
    const stop_rule* stop_ = nullptr;
    std::uint64_t left_;
    std::uint64_t since_poll_ = poll_interval;
};

}  // namespace rackfit::detail
