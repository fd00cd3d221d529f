#pragma once

/// \file
/// Placing several roles as vector bin packing: their ranks are the items, and nodes the bins.
///
/// It keeps what each rank takes, which nodes its role may use and its cap on a node, and ignores
/// slices, spans and which GPU has a share. So `no` is a proof, and `yes` only a proposal.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/pack/detail/any_packing.hpp>
#include <rackfit/rules/detail/joint/joint_draft.hpp>

namespace rackfit::detail {

class rank_packing {
public:
    /// For the roles of these numbers, beside what the draft has. Both must outlive it.
    rank_packing(const joint_draft& draft, std::span<const std::uint32_t> numbers)
        : draft_{&draft}, numbers_{numbers} {}

    /// Call it once.
    [[nodiscard]] fit solve(meter& work) {
        const tree& shape = draft_->shape();
        for (const std::uint32_t number : numbers_) ranks_ += ranks(number);
        if (ranks_ == 0) return fit::yes;
        if (!work.spend(16 * (static_cast<std::uint64_t>(ranks_) + shape.nodes().size())) ||
            ranks_ > max_items)
            return fit::unknown;
        add_usable_sets();
        add_whole_nodes();
        add_resources();
        add_caps();

        pack_instance given{size_table{size32(dimensions_)}, {size_table{size32(dimensions_)}}};
        std::vector<amount> row(dimensions_.size());
        for (std::size_t at = 0; at < numbers_.size(); ++at) {
            std::ranges::transform(dimensions_, row.begin(),
                                   [&](const dimension& each) { return each.sizes[at]; });
            for (std::uint32_t rank = 0; rank < ranks(numbers_[at]); ++rank)
                given.items.push_back(row);
        }
        for (std::size_t at = 0; at < bins_.size(); ++at) {
            std::ranges::transform(dimensions_, row.begin(),
                                   [&](const dimension& each) { return each.capacities[at]; });
            given.bins.capacities.push_back(row);
        }
        return seek_any_packing(given, bin_of_, work);
    }

    /// The nodes of each role, in ascending order. \pre `solve` said yes.
    [[nodiscard]] std::vector<std::vector<node_id>> nodes() const {
        std::vector<std::vector<node_id>> all;
        auto bin = bin_of_.begin();
        for (const std::uint32_t number : numbers_) {
            std::vector<node_id>& own = all.emplace_back(ranks(number));
            for (node_id& rank : own) rank = bins_[*bin++];
            std::ranges::sort(own);
        }
        return all;
    }

private:
    struct dimension {
        std::vector<amount> sizes{};       // By role.
        std::vector<amount> capacities{};  // By bin.
    };

    [[nodiscard]] const count_rules& rule(std::uint32_t number) const {
        return draft_->roles()[number].rule;
    }

    /// Spares count too, unless they are whole nodes beside portions.
    [[nodiscard]] std::uint32_t ranks(std::uint32_t number) const {
        return rule(number).portion ? rule(number).ranks(rule(number).need) : rule(number).need;
    }

    /// Capacity beyond what all the ranks take is cut off, so that more bins are alike. A dimension
    /// that is one too many, or too large for the packer, is left out.
    template <std::invocable<std::uint32_t> SizeOf, std::invocable<node_id> CapacityOf>
    void add(SizeOf size_of, CapacityOf capacity_of) {
        dimension made;
        wide_amount total = 0;
        for (const std::uint32_t number : numbers_)
            total += wide_amount{made.sizes.emplace_back(size_of(number))} * ranks(number);
        const auto most = static_cast<amount>(std::min<wide_amount>(total, max_size));
        if (most == 0 || dimensions_.size() == max_dimensions ||
            !can_sum(std::max(bins_.size(), static_cast<std::size_t>(ranks_)), most))
            return;
        for (const node_id node : bins_)
            made.capacities.push_back(std::min<amount>(capacity_of(node), most));
        dimensions_.push_back(std::move(made));
    }

    void add_usable_sets() {
        std::map<std::uint32_t, std::size_t> set_of;
        std::vector<node_set> sets;
        node_set any{draft_->shape().nodes()};
        for (const std::uint32_t number : numbers_) {
            node_set usable = draft_->usable(number);
            any |= usable;
            set_of[number] =
                static_cast<std::size_t>(std::ranges::find(sets, usable) - sets.begin());
            if (set_of[number] == sets.size()) sets.push_back(std::move(usable));
        }
        bins_ = any.to_vector();
        for (std::size_t set = 0; set < std::min<std::size_t>(sets.size(), max_dimensions / 2);
             ++set) {
            if (sets[set] == any) continue;
            add([&](std::uint32_t number) { return set_of[number] == set ? 1 : 0; },
                [&](node_id node) { return sets[set].contains(node) ? ranks_ : 0; });
        }
    }

    /// A whole rank fills this dimension, which all the others together do not.
    void add_whole_nodes() {
        add([&](std::uint32_t number) { return rule(number).portion ? 1 : ranks_; },
            [&](node_id /*node*/) { return ranks_; });
    }

    void add_resources() {
        const auto add_resource = [&](auto of_portion, auto of_room) {
            add(
                [&](std::uint32_t number) {
                    return rule(number).portion ? amount{of_portion(*rule(number).portion)} : 0;
                },
                [&](node_id node) { return of_room(draft_->view().room(node)); });
        };
        add_resource([](const portion& each) { return each.gpus * each.gpu_share; },
                     [](const node_room& room) { return room.gpu_total(); });
        add_resource(
            [](const portion& each) { return each.gpu_share == whole_gpu ? each.gpus : 0; },
            [](const node_room& room) { return std::ranges::count(room.gpus, whole_gpu); });
        const auto cpu = [](const auto& each) { return each.cpu; };
        const auto memory = [](const auto& each) { return each.memory; };
        add_resource(cpu, cpu);
        add_resource(memory, memory);

        std::set<std::string> names;
        for (const std::uint32_t number : numbers_) {
            for (const resource& each : rule(number).portion.value_or(portion{}).resources)
                names.insert(each.name);
        }
        for (const std::string& name : names) {
            const auto named = [&](const auto& each) { return amount_of(each.resources, name); };
            add_resource(named, named);
        }
    }

    void add_caps() {
        for (const std::uint32_t capped : numbers_) {
            if (!rule(capped).portion || rule(capped).per_node >= ranks(capped)) continue;
            add([&](std::uint32_t number) { return number == capped ? 1 : 0; },
                [&](node_id /*node*/) { return rule(capped).per_node; });
        }
    }

    const joint_draft* draft_;
    std::span<const std::uint32_t> numbers_;
    amount ranks_ = 0;
    std::vector<node_id> bins_;
    std::vector<dimension> dimensions_;
    std::vector<std::uint32_t> bin_of_;
};

}  // namespace rackfit::detail
