#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/document/json_text.hpp>

namespace rackfit::io::detail {

/// A JSON value that knows where it is, so that every fault names its place. It refers to the value
/// and to the field that it came from; the place is spelt out only when there is a fault.
class field {
public:
    explicit field(const json& root) noexcept : value_{&root} {}

    field(const field& parent, std::string_view key, const json& value) noexcept
        : value_{&value}, parent_{&parent}, key_{key} {}

    field(const field& parent, std::size_t index, const json& value) noexcept
        : value_{&value}, parent_{&parent}, index_{index} {}

    [[nodiscard]] const json& value() const noexcept { return *value_; }

    [[nodiscard]] std::string place() const {
        if (parent_ == nullptr) return {};
        const std::string outer = parent_->place();
        return index_ ? text(outer, "[", *index_, "]")
                      : text(outer, outer.empty() ? "" : ".", key_);
    }

    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        throw bad_value{place(), text(parts...)};
    }

    /// Blames this field for a failure. A message that starts "nodes: " is about that member.
    template <class Result>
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

    /// Runs a reader that knows nothing of places.
    template <std::invocable Read>
    auto blame(Read read) const {
        try {
            return read();
        } catch (const bad_value&) {
            throw;
        } catch (const bad_input& fault) {
            fail(fault.what());
        }
    }

    [[nodiscard]] const std::string& string() const {
        if (!value_->is_string()) fail("must be a string");
        return value_->get_ref<const std::string&>();
    }

    [[nodiscard]] double number() const {
        if (!value_->is_number()) fail("must be a number");
        return value_->get<double>();
    }

    /// Every limit is below 2^53, so a double tells exactly whether a number is within it.
    [[nodiscard]] std::int64_t whole(std::int64_t least, std::int64_t most) const {
        const double number = value_->is_number() ? value_->get<double>() : std::nan("");
        if (number != std::floor(number) || number < static_cast<double>(least) ||
            number > static_cast<double>(most)) {
            fail("must be a whole number from ", least, " to ", most);
        }
        return static_cast<std::int64_t>(number);
    }

    [[nodiscard]] std::uint32_t count(std::uint32_t least = 0) const {
        return static_cast<std::uint32_t>(whole(least, max_nodes));
    }

    /// A fraction of a second is dropped.
    [[nodiscard]] std::int64_t seconds() const {
        const double value = number();
        if (value < 0 || value > static_cast<double>(max_seconds)) {
            fail("must be 0 to ", max_seconds, " seconds");
        }
        return static_cast<std::int64_t>(value);
    }

    [[nodiscard]] bool flag() const {
        if (!value_->is_boolean()) fail("must be true or false");
        return value_->get<bool>();
    }

    template <std::invocable<const field&> Visit>
    void for_each(const Visit& visit) const {
        if (!value_->is_array()) fail("must be an array");
        for (std::size_t i = 0; i < value_->size(); ++i) visit(field{*this, i, (*value_)[i]});
    }

    template <std::invocable<const std::string&, const field&> Visit>
    void for_each_member(Visit visit) const {
        for (const auto& [key, member] : members()) visit(key, field{*this, key, member});
    }

    [[nodiscard]] const json::object_t& members() const {
        if (!value_->is_object()) fail("must be a JSON object");
        return value_->get_ref<const json::object_t&>();
    }

    [[nodiscard]] std::vector<std::string> strings() const {
        std::vector<std::string> all;
        for_each([&](const field& each) { all.push_back(each.string()); });
        return all;
    }

    /// The value that goes with this string.
    template <class T>
    [[nodiscard]] T one_of(std::initializer_list<std::pair<std::string_view, T>> choices) const {
        std::string names;
        for (const auto& [name, choice] : choices) {
            if (name == string()) return choice;
            names += text(names.empty() ? "" : ", ", name);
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
    explicit record(const field& object) : object_{&object}, members_{&object.members()} {}

    [[nodiscard]] const field& object() const noexcept { return *object_; }

    /// `key` must outlive the record and the result.
    [[nodiscard]] std::optional<field> find(std::string_view key) {
        known_.push_back(key);
        for (const auto& [name, member] : *members_) {
            if (name == key && !member.is_null()) return field{*object_, key, member};
        }
        return std::nullopt;
    }

    [[nodiscard]] field operator[](std::string_view key) {
        if (const auto found = find(key)) return *found;
        object_->fail("the key ", quote(key), " is missing");
    }

    /// Reads a member into `target` if it is present: `read("spread", spread, &field::flag)`.
    template <class Target, class Read, class... Args>
    void read(std::string_view key, Target& target, Read reader, Args... args) {
        if (const auto found = find(key)) target = std::invoke(reader, *found, args...);
    }

    void finish() const {
        for (const auto& [name, member] : *members_) {
            if (std::ranges::find(known_, name) != known_.end()) continue;
            std::string names;
            for (const std::string_view key : known_) names += text(names.empty() ? "" : ", ", key);
            constexpr std::size_t longest = 60;
            field{*object_, cut(name, longest), member}.fail("no such key; the keys are ", names);
        }
    }

private:
    const field* object_;
    const json::object_t* members_;
    std::vector<std::string_view> known_;
};

/// Writes a member unless it has its default value.
template <class T>
void put(json& object, const char* key, const T& value, const std::type_identity_t<T>& usual = {}) {
    if (value != usual) object[key] = value;
}

template <class T>
void put(json& object, const char* key, const std::optional<T>& value) {
    if (value) object[key] = *value;
}

}  // namespace rackfit::io::detail
