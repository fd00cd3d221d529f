#pragma once

/// \file
/// JSON text in and out, on top of nlohmann's parser.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/iterator/iterator_adaptor.hpp>

#include <rackfit/io/detail/text/faults.hpp>
#include <rackfit/io/json/value.hpp>
#include <rackfit/io/limits.hpp>

namespace rackfit::io::detail {

/// Text that is not acceptable JSON.
class bad_syntax : public bad_input {
public:
    bad_syntax(std::size_t at, const std::string& cause) : bad_input{cause}, line{at} {}

    std::size_t line;
};

/// Builds a value from the parser's events. Unlike nlohmann's own builder it limits the depth,
/// refuses a repeated key, takes O(n log n) for an object of n keys, and can find a value's line.
class json_builder {
public:
    explicit json_builder(std::string_view source) : source_{source}, reached_{source.begin()} {}

    [[nodiscard]] json parse() && {
        json::sax_parse(cursor{source_.begin(), reached_}, cursor{source_.end(), reached_}, this);
        return std::move(result_);
    }

    /// The line on which the value at `place` starts.
    [[nodiscard]] std::size_t line_of(std::string place) && {
        seek(std::move(place));
        json::sax_parse(cursor{source_.begin(), reached_}, cursor{source_.end(), reached_}, this);
        return line();
    }

    /// \name For a parser other than nlohmann's
    /// It says how far it has read before each event. The event that starts a sought value is
    /// false.
    /// @{
    void seek(std::string place) { sought_ = std::move(place); }
    void reach(std::size_t offset) { reached_ = source_.substr(0, offset).end(); }
    [[nodiscard]] json take() { return std::exchange(result_, {}); }

    [[nodiscard]] std::size_t line() const {
        return static_cast<std::size_t>(std::count(source_.begin(), reached_, '\n')) + 1;
    }

    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        throw bad_syntax{line(), text(parts...)};
    }
    /// @}

    bool null() { return add(nullptr); }
    bool boolean(bool value) { return add(value); }
    bool number_integer(std::int64_t value) { return add(value); }
    bool number_unsigned(std::uint64_t value) { return add(value); }
    bool number_float(double value, const std::string& /*text*/) { return add(value); }
    bool string(std::string& value) { return add(std::move(value)); }
    bool binary(json::binary_t& value) { return add(std::move(value)); }
    bool start_object(std::size_t /*size*/) { return open(); }
    bool start_array(std::size_t /*size*/) { return open(); }
    bool end_array() { return store(close().values); }

    bool key(std::string& name) {
        open_.back().keys.push_back(std::move(name));
        return true;
    }

    bool end_object() {
        container members = close();
        std::vector<std::string_view> sorted{members.keys.begin(), members.keys.end()};
        std::ranges::sort(sorted);
        if (const auto twin = std::ranges::adjacent_find(sorted); twin != sorted.end()) {
            fail("the key ", excerpt(*twin), " is given twice");
        }
        json::object_t object;
        object.reserve(members.keys.size());
        for (std::size_t i = 0; i < members.keys.size(); ++i) {
            object.emplace_back(std::move(members.keys[i]), std::move(members.values[i]));
        }
        return store(std::move(object));
    }

    /// nlohmann's message has its own code and position first, and then what is wrong.
    bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                     const json::exception& fault) const {
        std::string_view cause = fault.what();
        const std::size_t dash = cause.find(" - ");
        cause.remove_prefix(dash == std::string_view::npos ? cause.find(' ') + 1 : dash + 3);
        constexpr std::size_t longest = 160;
        fail("not valid JSON: ", cut(cause, longest));
    }

private:
    using position = std::string_view::const_iterator;

    /// Tells how far the parser has read, which its events do not. It only steps forward, so that
    /// `std::advance` cannot bypass `increment`.
    class cursor : public boost::iterator_adaptor<cursor, position, boost::use_default,
                                                  boost::forward_traversal_tag> {
    public:
        cursor(position at, position& reached) : iterator_adaptor_{at}, reached_{&reached} {}

    private:
        friend boost::iterator_core_access;
        void increment() { *reached_ = base_reference()++; }
        position* reached_;
    };

    struct container {
        std::vector<std::string> keys;
        json::array_t values;
    };

    [[nodiscard]] bool is_sought() const {
        if (!sought_) return false;
        std::string place;
        for (const container& each : open_) {
            place += each.keys.empty() ? text("[", each.values.size(), "]")
                                       : text(place.empty() ? "" : ".", each.keys.back());
            if (!sought_->starts_with(place)) return false;
        }
        return place == *sought_;
    }

    bool add(json value) { return !is_sought() && store(std::move(value)); }

    bool store(json value) {
        (open_.empty() ? result_ : open_.back().values.emplace_back()) = std::move(value);
        return true;
    }

    bool open() {
        if (is_sought()) return false;
        if (open_.size() == max_json_depth) fail("nested more than ", max_json_depth, " deep");
        open_.emplace_back();
        return true;
    }

    container close() {
        container closed = std::move(open_.back());
        open_.pop_back();
        return closed;
    }

    std::string_view source_;
    position reached_;
    std::optional<std::string> sought_;
    std::vector<container> open_;
    json result_;
};

/// For people: a list of objects has a line for each, and whatever holds no such list is one line.
inline void append_pretty(std::string& out, const json& value, const std::string& indent = {}) {
    const auto lists_objects = [](const json& each) {
        return each.is_array() && !each.empty() && each.front().is_object();
    };
    if (!indent.empty() && !lists_objects(value) &&
        !(value.is_object() && std::ranges::any_of(value, lists_objects))) {
        out += value.dump();
        return;
    }
    const std::string inner = indent + "  ";
    out += value.is_object() ? "{" : "[";
    for (auto member = value.begin(); member != value.end(); ++member) {
        out += text(member == value.begin() ? "\n" : ",\n", inner);
        if (value.is_object()) out += text(json(member.key()).dump(), ": ");
        append_pretty(out, *member, inner);
    }
    out += text("\n", indent, value.is_object() ? "}" : "]");
}

}  // namespace rackfit::io::detail
