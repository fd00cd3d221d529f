#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <rackfit/model/request.hpp>
#include <rackfit/topology/node_set.hpp>

namespace rackfit::detail {

/// The nodes that have each tag.
///
/// A tag keeps only those words of its bit set that it has used. A selector is still evaluated 64
/// nodes at a time, and a tag for each host name costs linear memory, not quadratic.
class tag_index {
public:
    [[nodiscard]] bool has(node_id node, std::string_view tag) const {
        const auto found = tags_.find(tag);
        if (found == tags_.end()) return false;
        const auto word = find_word(found->second, node);
        return holds(found->second, word, node) && (word->bits & bit(to_index(node))) != 0;
    }

    /// Changing back a value that was once set allocates nothing.
    void assign(node_id node, std::string_view tag, bool value) {
        auto found = tags_.find(tag);
        if (found == tags_.end()) found = tags_.emplace(tag, sparse_set{}).first;
        auto word = find_word(found->second, node);
        if (!holds(found->second, word, node)) {
            word = found->second.insert(word, {to_index(node) / word_bits, 0});
        }
        word->bits = value ? word->bits | bit(to_index(node)) : word->bits & ~bit(to_index(node));
    }

    /// The tags with this prefix that some node has, in ascending order.
    [[nodiscard]] std::vector<std::string> names(std::string_view prefix) const {
        std::vector<std::string> used;
        for (auto at = tags_.lower_bound(prefix);
             at != tags_.end() && at->first.starts_with(prefix); ++at) {
            if (std::ranges::any_of(at->second, &sparse_word::bits)) used.push_back(at->first);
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
        const auto found = tags_.find(tag);
        if (found == tags_.end()) return members;
        for (const auto [position, bits] : found->second) {
            for (std::uint64_t rest = bits; rest != 0; rest &= rest - 1)
                members.push_back(node_id{position * word_bits + lowest_bit(rest)});
        }
        return members;
    }

    /// Those of the range.
    [[nodiscard]] node_set nodes(std::string_view tag, node_range range) const {
        node_set members{range};
        const auto found = tags_.find(tag);
        if (found == tags_.end()) return members;
        const std::uint32_t first = range.first() / word_bits;
        for (auto word = find_word(found->second, node_id{range.first()});
             word != found->second.end() && word->position - first < members.words().size();
             ++word) {
            members.words()[word->position - first] = word->bits;
        }
        return {members, range};
    }

private:
    struct sparse_word {
        std::uint32_t position;
        std::uint64_t bits;
    };
    using sparse_set = std::vector<sparse_word>;

    template <class Set>
    static auto find_word(Set& words, node_id node) -> decltype(words.begin()) {
        return std::ranges::lower_bound(words, to_index(node) / word_bits, {},
                                        &sparse_word::position);
    }

    static bool holds(const sparse_set& words, sparse_set::const_iterator word, node_id node) {
        return word != words.end() && word->position == to_index(node) / word_bits;
    }

    std::map<std::string, sparse_set, std::less<>> tags_;
};

}  // namespace rackfit::detail
