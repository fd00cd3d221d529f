#pragma once

/// \file
/// Strict reading of JSON, for a host whose own messages hold rackfit's values. The other headers
/// of this folder read and write those values as the state file has them.
///
/// \code
/// const json message = parse_json(line);
/// const field whole{message};
/// record members{whole};
/// const request wanted = read_request(members, cluster.topology());
/// members.finish();
/// \endcode
///
/// Every reader throws `bad_input` for a fault, as in "job.nodes: must be a whole number...".

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/core/limits.hpp>
#include <rackfit/io/detail/text/faults.hpp>
#include <rackfit/io/json/value.hpp>

namespace rackfit::io {

/// A JSON value that knows where it is, so that every fault names its place. It refers to the value
/// and to the field that it came from; the place is spelt out only when there is a fault.
class field {
public:
    /// The whole of a document.
    explicit field(const json& root) noexcept : value_{&root} {}

    /// A member of an object.
    field(const field& parent, std::string_view key, const json& value) noexcept
        : value_{&value}, parent_{&parent}, key_{key} {}

    /// An element of an array.
    field(const field& parent, std::size_t index, const json& value) noexcept
        : value_{&value}, parent_{&parent}, index_{index} {}

    /// The value, unchecked.
    [[nodiscard]] const json& value() const noexcept { return *value_; }

    /// As in "jobs[3].nodes". It is empty for the whole of a document.
    [[nodiscard]] std::string place() const {
        if (parent_ == nullptr) return {};
        const std::string outer = parent_->place();
        return index_ ? detail::text(outer, "[", *index_, "]")
                      : detail::text(outer, outer.empty() ? "" : ".", key_);
    }

    /// Throws `bad_input`, with the place and then these strings and integers.
    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        throw detail::bad_value{place(), detail::text(parts...)};
    }

    /// The value of a `result`. If it has none, the fault is this field's, or that of the member
    /// that its message starts with, as in "nodes: ...".
    template <class Result>
        requires requires(Result outcome) { outcome.error().message(); }
    auto require(Result&& outcome) const {
        if (!outcome) {
            const std::string message = outcome.error().message();
            const std::string key = message.substr(0, message.find(": "));
            if (key == message || key.find(' ') != std::string::npos) fail(message);
            const std::string cause = message.substr(key.size() + 2);
            if (key == key_) fail(cause);
            field{*this, key, *value_}.fail(cause);
        }
        return std::forward<Result>(outcome).value();
    }

    /// Calls `read`. A `bad_input` from it that has no place gets this one.
    template <std::invocable Read>
    auto blame(Read read) const {
        try {
            return read();
        } catch (const detail::bad_value&) {
            throw;
        } catch (const bad_input& fault) {
            fail(fault.what());
        }
    }

    /// It must be a string.
    [[nodiscard]] const std::string& string() const {
        if (!value_->is_string()) fail("must be a string");
        return value_->get_ref<const std::string&>();
    }

    /// It must be a number.
    [[nodiscard]] double number() const {
        if (!value_->is_number()) fail("must be a number");
        return value_->get<double>();
    }

    /// It must be a whole number from `least` to `most`.
    /// \pre Both are within 2^53 of zero, where a double is exact.
    [[nodiscard]] std::int64_t whole(std::int64_t least, std::int64_t most) const {
        const double number = value_->is_number() ? value_->get<double>() : std::nan("");
        if (number != std::floor(number) || number < static_cast<double>(least) ||
            number > static_cast<double>(most)) {
            fail("must be a whole number from ", least, " to ", most);
        }
        return static_cast<std::int64_t>(number);
    }

    /// It must be a whole number from `least` to `max_nodes`.
    [[nodiscard]] std::uint32_t count(std::uint32_t least = 0) const {
        return static_cast<std::uint32_t>(whole(least, max_nodes));
    }

    /// It must be a number from 0 to `max_seconds`. A fraction of a second is dropped.
    [[nodiscard]] std::int64_t seconds() const {
        const double value = number();
        if (value < 0 || value > static_cast<double>(max_seconds)) {
            fail("must be 0 to ", max_seconds, " seconds");
        }
        return static_cast<std::int64_t>(value);
    }

    /// It must be true or false.
    [[nodiscard]] bool flag() const {
        if (!value_->is_boolean()) fail("must be true or false");
        return value_->get<bool>();
    }

    /// Visits each element. It must be an array.
    template <std::invocable<const field&> Visit>
    void for_each(const Visit& visit) const {
        if (!value_->is_array()) fail("must be an array");
        for (std::size_t i = 0; i < value_->size(); ++i) visit(field{*this, i, (*value_)[i]});
    }

    /// Visits each key with its member. It must be an object.
    template <std::invocable<const std::string&, const field&> Visit>
    void for_each_member(Visit visit) const {
        for (const auto& [key, member] : members()) visit(key, field{*this, key, member});
    }

    /// It must be an object.
    [[nodiscard]] const json::object_t& members() const {
        if (!value_->is_object()) fail("must be a JSON object");
        return value_->get_ref<const json::object_t&>();
    }

    /// It must be an array of strings.
    [[nodiscard]] std::vector<std::string> strings() const {
        std::vector<std::string> all;
        for_each([&](const field& each) { all.push_back(each.string()); });
        return all;
    }

    /// It must be one of these strings. Gives the value that goes with it.
    template <class T>
    [[nodiscard]] T one_of(std::initializer_list<std::pair<std::string_view, T>> choices) const {
        std::string names;
        for (const auto& [name, choice] : choices) {
            if (name == string()) return choice;
            names += detail::text(names.empty() ? "" : ", ", name);
        }
        fail(excerpt(string()), " is not one of ", names);
    }

private:
    const json* value_;
    const field* parent_ = nullptr;
    std::string_view key_;
    std::optional<std::size_t> index_;
};

/// The members of an object. `finish` refuses any that nobody asked for, so that a misspelt key is
/// never ignored. A member that is null counts as absent.
class record {
public:
    /// The field must be an object, and outlive the record.
    explicit record(const field& object) : object_{&object}, members_{&object.members()} {}

    /// The object itself.
    [[nodiscard]] const field& object() const noexcept { return *object_; }

    /// A member that is optional. `key` must outlive the record and the result.
    [[nodiscard]] std::optional<field> find(std::string_view key) {
        known_.push_back(key);
        for (const auto& [name, member] : *members_) {
            if (name == key && !member.is_null()) return field{*object_, key, member};
        }
        return std::nullopt;
    }

    /// A member that is required.
    [[nodiscard]] field operator[](std::string_view key) {
        if (const auto found = find(key)) return *found;
        object_->fail("the key ", detail::quote(key), " is missing");
    }

    /// Reads a member into `target` if it is present: `read("spread", spread, &field::flag)`.
    template <class Target, class Read, class... Args>
        requires std::invocable<Read&, const field&, Args&...>
    void read(std::string_view key, Target& target, Read reader, Args... args) {
        if (const auto found = find(key)) target = std::invoke(reader, *found, args...);
    }

    /// Whether any call so far has named the key.
    [[nodiscard]] bool has_asked_for(std::string_view key) const noexcept {
        return std::ranges::find(known_, key) != known_.end();
    }

    /// Refuses the first member that nobody asked for.
    void finish() const {
        for (const auto& [name, member] : *members_) {
            if (has_asked_for(name)) continue;
            std::string names;
            for (const std::string_view key : known_)
                names += detail::text(names.empty() ? "" : ", ", key);
            constexpr std::size_t longest = 60;
            field{*object_, detail::cut(name, longest), member}.fail("no such key; the keys are ",
                                                                     names);
        }
    }

private:
    const field* object_;
    const json::object_t* members_;
    std::vector<std::string_view> known_;
};

}  // namespace rackfit::io
