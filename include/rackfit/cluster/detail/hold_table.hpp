#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/model/hold.hpp>

namespace rackfit::detail {

/// The holds in the order of their making, with an index by name and one by node and time. So
/// adding one is O(its nodes * log), and any number are removed in one pass.
///
/// A hold's number never changes, though its place does. Entries move between tables as map nodes,
/// so that an undo needs no memory.
class hold_table {
public:
    [[nodiscard]] const std::vector<hold>& all() const noexcept { return holds_; }

    [[nodiscard]] const hold* find(std::string_view name) const noexcept {
        const auto found = by_name_.find(name);
        if (found == by_name_.end()) return nullptr;
        return holds_.data() +
               (std::ranges::lower_bound(numbers_, found->second) - numbers_.begin());
    }

    /// Whether any hold has the node for a part of the period.
    [[nodiscard]] bool has(node_id node, period during = {}) const noexcept {
        auto last = ends_.lower_bound({node, during.until});
        if (last == ends_.begin()) return false;
        --last;
        return last->first.first == node && last->second > during.from;
    }

    /// \pre Its name is new, and no other has its nodes then.
    void add(hold added) {
        hold_table entries;
        entries.by_name_.emplace(added.name, next_number_);
        for (const node_id node : added.nodes)
            entries.ends_.emplace_hint(entries.ends_.end(), std::pair{node, added.during.from},
                                       added.during.until);
        numbers_.reserve(std::bit_ceil(numbers_.size() + 1));
        holds_.push_back(std::move(added));
        numbers_.push_back(next_number_++);
        take_entries(entries, holds_.back());
    }

    [[nodiscard]] hold remove_last() noexcept {
        hold last = std::move(holds_.back());
        holds_.pop_back();
        numbers_.pop_back();
        hold_table{}.take_entries(*this, last);
        return last;
    }

    template <std::predicate<const hold&> IsRemoved>
    [[nodiscard]] hold_table remove_if(const IsRemoved& is_removed) {
        hold_table removed;
        removed.holds_.reserve(static_cast<std::size_t>(std::ranges::count_if(holds_, is_removed)));
        removed.numbers_.reserve(removed.holds_.capacity());
        std::size_t kept = 0;
        for (std::size_t at = 0; at < holds_.size(); ++at) {
            if (!is_removed(holds_[at])) {
                put(kept++, *this, at);
                continue;
            }
            removed.take_entries(*this, holds_[at]);
            removed.holds_.push_back(std::move(holds_[at]));
            removed.numbers_.push_back(numbers_[at]);
        }
        holds_.resize(kept);
        numbers_.resize(kept);
        return removed;
    }

    /// Undoes `remove_if`, which left the capacity for it.
    void put_back(hold_table removed) {
        by_name_.merge(removed.by_name_);
        ends_.merge(removed.ends_);
        std::size_t own = holds_.size();
        std::size_t other = removed.holds_.size();
        holds_.resize(own + other);
        numbers_.resize(own + other);
        while (other > 0) {
            const std::size_t at = own + other - 1;
            const bool is_own = own > 0 && numbers_[own - 1] > removed.numbers_[other - 1];
            is_own ? put(at, *this, --own) : put(at, removed, --other);
        }
    }

private:
    void take_entries(hold_table& from, const hold& of) noexcept {
        by_name_.insert(from.by_name_.extract(of.name));
        for (const node_id node : of.nodes)
            ends_.insert(from.ends_.extract({node, of.during.from}));
    }

    void put(std::size_t at, hold_table& from, std::size_t source) noexcept {
        std::swap(holds_[at], from.holds_[source]);
        numbers_[at] = from.numbers_[source];
    }

    std::vector<hold> holds_;
    std::vector<std::uint64_t> numbers_;  ///< By hold, ascending.
    std::map<std::string, std::uint64_t, std::less<>> by_name_;
    std::map<std::pair<node_id, std::int64_t>, std::int64_t> ends_;  ///< By node and start.
    std::uint64_t next_number_ = 0;
};

}  // namespace rackfit::detail
