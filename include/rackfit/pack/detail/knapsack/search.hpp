#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/pack/detail/problem/tally.hpp>

namespace rackfit::detail {

/// Which items give one bin the greatest price?
struct knapsack {
    std::span<const std::uint32_t> counts;
    std::span<const amount> prices;
    size_view capacity;
    amount volume;

    /// Only fillings of a greater price are wanted.
    amount floor = 0;

    /// Asks for many good fillings, and not the best alone.
    bool wants_many = false;

    /// The steps after which any filling will do.
    std::uint64_t step_limit = std::numeric_limits<std::uint64_t>::max();
};

struct knapsack_answer {
    /// Each is above the floor. If the best alone was asked for, it is the last.
    std::vector<std::vector<item_portion>> fillings{};

    /// No filling has a greater price. It is absent if the search was cut short.
    std::optional<amount> limit{};
};

/// Depth-first branch and bound in any number of dimensions. Kinds are tried from the greatest
/// price for their volume, and the bound fills the volume that is left with pieces of them. When
/// many fillings are wanted, it finds the best that starts with each kind.
class knapsack_search {
public:
    knapsack_search(const tally& problem, const knapsack& asked, meter& work)
        : problem_{&problem},
          asked_{&asked},
          work_{&work},
          room_(asked.capacity.begin(), asked.capacity.end()),
          volume_{asked.volume},
          best_{asked.floor} {
        for (std::uint32_t kind = 0; kind < problem.kinds(); ++kind) {
            if (asked.prices[kind] == 0) continue;
            const auto count = copies_that_fit(problem.sizes[kind], room_, asked.counts[kind]);
            if (count > 0)
                lists_.push_back({kind, count, asked.prices[kind], problem.volumes[kind]});
        }
        std::ranges::sort(lists_, [](const candidate& a, const candidate& b) {
            const auto lead = wide_amount{a.price} * b.volume - wide_amount{b.price} * a.volume;
            return lead != 0 ? lead > 0 : a.kind < b.kind;
        });
        end_ = lists_.size();
        unpaid_ = 20 * std::uint64_t{problem.kinds()};
    }

    [[nodiscard]] knapsack_answer run() && {
        amount limit = best_;
        while (!answer_.limit && pay()) {
            if (at_ < end_ && is_promising()) {
                advance();
            } else if (path_.empty()) {
                answer_.limit = limit;
            } else {
                note_filling();
                limit = std::max(limit, best_);
                retreat();
            }
        }
        note_filling();
        flush();
        return std::move(answer_);
    }

private:
    struct candidate {
        std::uint32_t kind;
        std::uint32_t count;
        amount price;
        amount volume;
    };

    /// `count` copies of the candidate at `at`, in a list that stops at `end`.
    struct choice {
        std::size_t at;
        std::size_t end;
        std::uint32_t count;
    };

    /// Down to this depth, each choice gets a list of the candidates that still fit.
    static constexpr std::size_t sifted_depth = 6;

    bool pay() {
        if (unpaid_ < 256) return true;
        paid_ += unpaid_;
        const bool has_any = !filling_.empty() || !answer_.fillings.empty();
        return work_->spend(std::exchange(unpaid_, 0)) && !(has_any && paid_ > asked_->step_limit);
    }

    bool is_promising() noexcept {
        amount wanted = best_ - price_;
        amount volume = volume_;
        for (std::size_t at = at_; at < end_ && wanted >= 0; ++at) {
            const candidate& next = lists_[at];
            ++unpaid_;
            if (next.volume * next.count > volume) {
                return wide_amount{next.price} * volume >= wide_amount{wanted + 1} * next.volume;
            }
            volume -= next.volume * next.count;
            wanted -= next.price * next.count;
        }
        return wanted < 0;
    }

    void load(const candidate& chosen, amount copies) noexcept {
        take_room(room_, problem_->sizes[chosen.kind], copies);
        volume_ -= chosen.volume * copies;
        price_ += chosen.price * copies;
        unpaid_ += 3 * problem_->step();
    }

    void advance() {
        const candidate& next = lists_[at_];
        const std::uint32_t count = copies_that_fit(problem_->sizes[next.kind], room_, next.count);
        unpaid_ += 2 * problem_->step();
        if (count == 0) {
            ++at_;
            return;
        }
        load(next, count);
        path_.push_back({at_, end_, count});
        resume_after(path_.back(), true);
    }

    void retreat() {
        const choice last = path_.back();
        load(lists_[last.at], -1);
        if (--path_.back().count == 0) path_.pop_back();
        resume_after(last, last.count > 1);
        if (path_.empty() && asked_->wants_many) {
            flush();
            best_ = asked_->floor;
        }
    }

    void resume_after(const choice& made, bool is_deeper) {
        lists_.resize(made.end);
        at_ = made.at + 1;
        end_ = made.end;
        if (!is_deeper || path_.size() > sifted_depth || !is_promising()) return;
        unpaid_ += (end_ - at_) * problem_->step();
        for (; at_ < end_; ++at_) {
            if (fits(problem_->sizes[lists_[at_].kind], room_)) lists_.push_back(lists_[at_]);
        }
        end_ = lists_.size();
    }

    void note_filling() {
        if (price_ <= best_) return;
        best_ = price_;
        filling_.clear();
        for (const choice& made : path_) filling_.push_back({lists_[made.at].kind, made.count});
        unpaid_ += path_.size();
    }

    void flush() {
        if (!filling_.empty()) answer_.fillings.push_back(std::exchange(filling_, {}));
    }

    const tally* problem_;
    const knapsack* asked_;
    meter* work_;
    std::vector<candidate> lists_;
    std::vector<choice> path_;
    std::size_t at_ = 0;
    std::size_t end_ = 0;
    std::vector<amount> room_;
    amount volume_;
    amount price_ = 0;
    amount best_;
    std::vector<item_portion> filling_;
    knapsack_answer answer_;
    std::uint64_t unpaid_ = 0;
    std::uint64_t paid_ = 0;
};

}  // namespace rackfit::detail
