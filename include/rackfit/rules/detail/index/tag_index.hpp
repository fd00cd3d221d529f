#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <rackfit/core/detail/sparse_bits.hpp>
#include <rackfit/rules/detail/index/leaf_set.hpp>
#include <rackfit/topology/node_set.hpp>

namespace rackfit::detail {

/// The nodes that have one tag and, if the tree `has_narrow_leaves`, the leaves that they lie in.
struct tagged_nodes {
    sparse_bits nodes;
    sparse_bits whole_leaves;  ///< All their nodes have it.
    sparse_bits mixed_leaves;  ///< Some have it, and some do not.
    std::uint32_t mixed_count = 0;

    /// As `node_set::window`.
    [[nodiscard]] std::uint64_t window(node_range range) const noexcept {
        return bits_at(range.first(), range.size(), nodes.at(range.first() / word_bits),
                       nodes.at((range.last() - 1) / word_bits));
    }
};

/// The nodes that have each tag.
///
/// A tag keeps only those words of its bit sets that it has used, so one for each host name costs
/// linear memory, not quadratic. Most tags cover whole racks, and a selector of those is evaluated
/// 64 racks at a time.
class tag_index {
public:
    [[nodiscard]] const tagged_nodes& operator[](std::string_view tag) const {
        const auto found = tags_.find(tag);
        return found == tags_.end() ? unused_ : found->second;
    }

    [[nodiscard]] bool has(node_id node, std::string_view tag) const {
        return ((*this)[tag].nodes.at(to_index(node) / word_bits) & bit(to_index(node))) != 0;
    }

    /// Changing back a value that was once set allocates nothing.
    void assign(const tree& shape, node_id node, std::string_view tag, bool value) {
        auto found = tags_.find(tag);
        if (found == tags_.end()) found = tags_.emplace(tag, tagged_nodes{}).first;
        tagged_nodes& own = found->second;
        const domain_id leaf = shape.leaf_of(node);
        const std::uint32_t place = to_index(leaf) - shape.leaves().first();
        std::uint64_t& whole = own.whole_leaves[place / word_bits];
        std::uint64_t& mixed = own.mixed_leaves[place / word_bits];
        std::uint64_t& nodes = own.nodes[to_index(node) / word_bits];

        nodes = with_bit(nodes, to_index(node), value);
        if (!has_narrow_leaves(shape)) return;
        const std::uint32_t count = count_bits(own.window(shape.nodes(leaf)));
        const bool is_whole = count == shape.nodes(leaf).size();
        own.mixed_count -= count_bits(mixed);
        whole = with_bit(whole, place, is_whole);
        mixed = with_bit(mixed, place, count > 0 && !is_whole);
        own.mixed_count += count_bits(mixed);
    }

    /// The tags with this prefix that some node has, in ascending order.
    [[nodiscard]] std::vector<std::string> names(std::string_view prefix) const {
        std::vector<std::string> used;
        for (auto at = tags_.lower_bound(prefix);
             at != tags_.end() && at->first.starts_with(prefix); ++at) {
            const sparse_bits& nodes = at->second.nodes;
            if (std::any_of(nodes.begin(), nodes.end(), [](masked_word w) { return w.mask != 0; }))
                used.push_back(at->first);
        }
        return used;
    }

    /// Whether the node has a tag with this prefix. O(such tags).
    [[nodiscard]] bool has_any(node_id node, std::string_view prefix) const {
        for (auto at = tags_.lower_bound(prefix);
             at != tags_.end() && at->first.starts_with(prefix); ++at) {
            if (has(node, at->first)) return true;
        }
        return false;
    }

    /// In ascending order. O(those nodes).
    [[nodiscard]] std::vector<node_id> nodes(std::string_view tag) const {
        std::vector<node_id> members;
        for (const auto [word, mask] : (*this)[tag].nodes) {
            for (std::uint64_t rest = mask; rest != 0; rest &= rest - 1)
                members.push_back(node_id{word * word_bits + lowest_bit(rest)});
        }
        return members;
    }

    /// Those of the range.
    [[nodiscard]] node_set nodes(std::string_view tag, node_range range) const {
        node_set members{range};
        const sparse_bits& all = (*this)[tag].nodes;
        const std::span<std::uint64_t> words = members.words();
        const std::uint32_t first = range.first() / word_bits;
        for (auto at = all.from(first); at != all.end() && at->word - first < words.size(); ++at)
            words[at->word - first] = at->mask;
        if (words.empty()) return members;
        words.front() &= members.mask(first);
        words.back() &= members.mask(first + size32(words) - 1);
        return members;
    }

private:
    std::map<std::string, tagged_nodes, std::less<>> tags_;
    tagged_nodes unused_;
};

}  // namespace rackfit::detail
