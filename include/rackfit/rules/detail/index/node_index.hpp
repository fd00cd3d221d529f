#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include <rackfit/core/detail/sparse_bits.hpp>
#include <rackfit/model/node_flag.hpp>
#include <rackfit/rules/detail/index/free_counts.hpp>
#include <rackfit/topology/node_set.hpp>

namespace rackfit::detail {

/// Some nodes of one leaf that lie near each other: bit `n` stands for node `first + n`.
struct leaf_nodes {
    std::uint32_t first = 0;
    std::uint64_t bits = 0;

    [[nodiscard]] bool empty() const noexcept { return bits == 0; }

    template <std::invocable<node_id> Visit>
    void for_each(Visit visit) const {
        for (auto rest = bits; rest != 0; rest &= rest - 1)
            visit(node_id{first + lowest_bit(rest)});
    }

    /// It lies in two words of a `node_set` at most, and no position is set in both. If it lies in
    /// one, `high` is that word with no bit, which spares a branch that cannot be predicted.
    [[nodiscard]] masked_word low() const noexcept {
        return {first / word_bits, bits << (first % word_bits)};
    }

    [[nodiscard]] masked_word high() const noexcept {
        const std::uint64_t beyond = bits >> 1U >> (~first % word_bits);
        return {first / word_bits + (beyond != 0 ? 1 : 0), beyond};
    }
};

/// The flags of every node, and all that is derived from them.
///
/// Each flag is a plane of bits, and a node is free when it is in none. A change is applied a word
/// at a time, and updates the free bits and counts at once. The rare flags are also kept merged, so
/// that starting or ending a rank reads three words, whatever else the cluster uses. Nothing here
/// allocates after construction.
class node_index {
public:
    explicit node_index(const tree& shape)
        : free_{node_set::full(shape.nodes())},
          rare_{shape.nodes()},
          closed_{rare_},
          counts_{shape} {
        planes_.fill(rare_);
    }

    [[nodiscard]] const node_set& free() const noexcept { return free_; }

    /// The nodes that have some flag other than `running` and `held`.
    [[nodiscard]] const node_set& closed() const noexcept { return closed_; }

    [[nodiscard]] const free_counts& counts() const noexcept { return counts_; }

    [[nodiscard]] const node_set& operator[](node_flag flag) const noexcept {
        return planes_[static_cast<std::size_t>(flag)];
    }

    [[nodiscard]] exclusions unavailable(const tree& shape) const noexcept {
        exclusions out{.down = causes_[0],
                       .cordoned = causes_[1],
                       .held = causes_[3],
                       .reserve = causes_[4],
                       .tainted = causes_[2]};
        out.busy = shape.nodes().size() - counts_[tree::root] - out.down - out.cordoned -
                   out.tainted - out.held - out.reserve;
        return out;
    }

    /// Sets or clears a flag. Vacant ranks are passed over. Nodes that follow each other in one
    /// leaf are changed together.
    void assign(const tree& shape, node_flag flag, std::span<const node_id> nodes,
                bool value) noexcept {
        for (auto node = nodes.begin(); node != nodes.end();) {
            if (*node == no_node) {
                ++node;
                continue;
            }
            const domain_id leaf = shape.leaf_of(*node);
            const std::uint32_t word = to_index(*node) / word_bits;
            const node_range run{std::max(shape.nodes(leaf).first(), word * word_bits),
                                 std::min(shape.nodes(leaf).last(), (word + 1) * word_bits)};
            std::uint64_t mask = 0;
            for (; node != nodes.end() && run.contains(*node); ++node) mask |= bit(to_index(*node));
            recount(shape, leaf, flip(flag, {word, mask}, value), value);
        }
    }

    void assign(const tree& shape, node_flag flag, node_id node, bool value) noexcept {
        const std::uint32_t at = to_index(node);
        if ((*this)[flag].contains(node) == value) return;
        if (const std::uint64_t flipped = flip(flag, {at / word_bits, bit(at)}, value)) {
            recount(shape, shape.leaf_of(node), flipped, value);
        }
    }

    [[nodiscard]] bool are_free(const leaf_nodes& nodes) const noexcept {
        const auto taken = [&](masked_word part) { return part.mask & ~free_.words()[part.word]; };
        return (taken(nodes.low()) | taken(nodes.high())) == 0;
    }

    /// `assign` for `running`, without a pass over the nodes.
    [[gnu::flatten]] void set_running(const tree& shape, const leaf_nodes& nodes,
                                      bool value) noexcept {
        const std::uint64_t flipped = flip(node_flag::running, nodes.low(), value) |
                                      flip(node_flag::running, nodes.high(), value);
        recount(shape, shape.leaf_of(node_id{nodes.first}), flipped, value);
    }

private:
    /// The flags before `running` are counted as causes of their own.
    static constexpr auto cause_count = static_cast<std::size_t>(node_flag::running);

    /// Returns the nodes that have become free, or ceased to be.
    std::uint64_t flip(node_flag flag, masked_word nodes, bool value) noexcept {
        const auto [word, mask] = nodes;
        const bool is_rare = flag != node_flag::running;
        const bool is_cause = static_cast<std::size_t>(flag) < cause_count;
        std::uint64_t& plane = planes_[static_cast<std::size_t>(flag)].words()[word];
        if (is_cause) reattribute(flag, word, mask & (value ? ~plane : plane), value);
        plane = value ? plane | mask : plane & ~mask;
        if (is_rare) merge_rare(word);

        const std::uint64_t taken = rare_.words()[word] | (*this)[node_flag::running].words()[word];
        const std::uint64_t flipped = (free_.words()[word] ^ ~taken) & mask;
        free_.words()[word] ^= flipped;
        return flipped;
    }

    void recount(const tree& shape, domain_id leaf, std::uint64_t flipped, bool is_taken) noexcept {
        if (flipped == 0) return;
        const std::uint32_t count = count_bits(flipped);
        counts_.add(shape, leaf, is_taken ? 0 - count : count);
    }

    /// A node counts under the first of its causes. `changing` are about to gain or lose this one.
    void reattribute(node_flag flag, std::uint32_t word, std::uint64_t changing,
                     bool is_gained) noexcept {
        const auto own = static_cast<std::size_t>(flag);
        const auto count = [&](std::uint64_t nodes) {
            return is_gained ? count_bits(nodes) : 0 - count_bits(nodes);
        };
        for (std::size_t cause = 0; cause < own; ++cause) changing &= ~planes_[cause].words()[word];
        causes_[own] += count(changing);
        for (std::size_t cause = own + 1; cause < cause_count; ++cause) {
            const std::uint64_t hidden = changing & planes_[cause].words()[word];
            if (hidden != 0) causes_[cause] -= count(hidden);
            changing &= ~hidden;
        }
    }

    void merge_rare(std::uint32_t word) noexcept {
        std::uint64_t any = 0;
        for (const node_flag flag : all_flags) {
            if (flag != node_flag::running && flag != node_flag::held)
                any |= (*this)[flag].words()[word];
        }
        closed_.words()[word] = any;
        rare_.words()[word] = any | (*this)[node_flag::held].words()[word];
    }

    std::array<node_set, all_flags.size()> planes_;
    node_set free_;
    node_set rare_;
    node_set closed_;
    free_counts counts_;
    std::array<std::uint32_t, cause_count> causes_{};
};

}  // namespace rackfit::detail
