#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <variant>

#include <rackfit/pack/detail/greedy/fit_rules.hpp>

namespace rackfit {

/// Gives each item a bin as it arrives, and never moves it.
class online_packer {
public:
    /// A packer whose bins are all empty. It is `invalid` if they are beyond a limit.
    [[nodiscard]] static result<online_packer> over(const bin_set& bins,
                                                    fit_rule rule = fit_rule::best) {
        const auto& table = detail::insider::table_of(bins);
        if (!table) return table.error();
        return online_packer{*table, rule};
    }

    /// The item's bin, in O(log bins) for a scalar and O(bins dimensions) for a vector.
    ///
    /// Errors, after which nothing has changed: `invalid`; `impossible` if it fits no bin even when
    /// that is empty; `blocked` if none has room now. Items are numbered as they are accepted.
    template <any_size Size = std::initializer_list<std::int64_t>>
    [[nodiscard]] result<std::uint32_t, pack_error> add(const Size& size) {
        if (!reader_.read(size)) return detail::size_reader::fault("the size");
        return add_checked(reader_.size());
    }

    /// Takes an item of this size out of a bin, at the cost of `add`. The bin stays open. It is
    /// `invalid`, and nothing changes, if the bin does not hold that much.
    template <any_size Size = std::initializer_list<std::int64_t>>
    result<> remove(std::uint32_t bin, const Size& size) {
        if (!reader_.read(size)) return detail::size_reader::fault("the size");
        return remove_checked(bin, reader_.size());
    }

private:
    using open_bins = std::variant<detail::room_tree, detail::room_set, detail::vector_bins>;

    online_packer(const detail::bin_table& bins, fit_rule rule)
        : bins_{detail::with_bins_for(bins, rule,
                                      [](auto empty) { return open_bins{std::move(empty)}; })},
          finder_{bins.capacities},
          dimensions_{bins.capacities.dimensions()},
          empty_{bins},
          rooms_{bins.capacities} {}

    result<std::uint32_t, pack_error> add_checked(detail::size_view size) {
        if (size.size() != dimensions_) {
            return detail::wrong_dimensions("the item", size.size(), "a bin", dimensions_);
        }
        if (rooms_.size() == max_items && empty_.endless) return detail::too_many("bin");
        if (!finder_.fits_some_bin(size)) return detail::misfit(accepted_, size);
        if (empty_.endless && rooms_.size() == opened_) rooms_.push_back(empty_.capacities[0]);
        const std::uint32_t bin = std::visit([&](auto& open) { return open.add(size); }, bins_);
        if (bin == no_bin) {
            return detail::item_error(status::blocked, accepted_, size, "finds no room");
        }
        detail::take_room(rooms_[bin], size);
        opened_ = std::max(opened_, bin + 1);
        ++accepted_;
        return bin;
    }

    result<> remove_checked(std::uint32_t bin, detail::size_view size) {
        if (size.size() != dimensions_)
            return detail::wrong_dimensions("the item", size.size(), "a bin", dimensions_);
        if (bin >= opened_) return detail::invalid("bin ", bin, " has had no item");
        const detail::size_view capacity = empty_.capacities[empty_.endless ? 0 : bin];
        for (std::size_t d = 0; d < size.size(); ++d) {
            if (rooms_[bin][d] + size[d] > capacity[d])
                return detail::invalid("bin ", bin, " holds less than ", detail::size_text(size));
        }
        std::visit([&](auto& open) { open.remove(bin, rooms_[bin], size); }, bins_);
        detail::give_room(rooms_[bin], size);
        return {};
    }

    open_bins bins_;
    detail::fit_finder finder_;
    detail::size_reader reader_;
    std::uint32_t dimensions_;
    detail::bin_table empty_;
    detail::size_table rooms_;
    std::uint32_t opened_ = 0;  // One more than the last bin that has had an item.
    std::uint32_t accepted_ = 0;
};

}  // namespace rackfit
