#pragma once

/// \file
/// Other programs' JSON and YAML. Unlike our own, these have keys that we do not know, which are
/// passed over; and a scalar is taken as text, whichever way it was written.

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <rackfit/io/detail/document/yaml_text.hpp>
#include <rackfit/io/detail/text/lines.hpp>
#include <rackfit/io/detail/text/location.hpp>
#include <rackfit/io/json/field.hpp>
#include <rackfit/io/json/parse.hpp>

namespace rackfit::io::detail {

using field_visitor = std::function<void(const field&)>;

/// A fault that the visitor finds gets the source's name and the line.
inline void visit_json(std::string_view content, std::string_view name,
                       const field_visitor& visit) {
    try {
        const json document = parse_json(content);
        visit(field{document});
    } catch (const bad_syntax& fault) {
        at_line(name, fault.line).fail(fault.what());
    } catch (const bad_value& fault) {
        at_line(name, json_builder{content}.line_of(fault.place)).fail(fault.what());
    }
}

/// The same, for each document that is not empty.
inline void visit_yaml(std::string_view content, std::string_view name,
                       const field_visitor& visit) {
    std::size_t done = 0;
    try {
        yaml_reader reader{content};
        for (auto document = reader.next(); document; ++done, document = reader.next()) {
            if (!document->is_null()) visit(field{*document});
        }
    } catch (const bad_syntax& fault) {
        at_line(name, fault.line).fail(fault.what());
    } catch (const bad_value& fault) {
        yaml_reader again{content};
        for (; done > 0; --done) (void)again.next();
        at_line(name, std::move(again).line_of(fault.place)).fail(fault.what());
    }
}

[[nodiscard]] inline location locate(std::string_view source, const field& value) {
    const std::string path = value.place();
    return {text(source, path.empty() ? "" : ": ", path), path};
}

/// The member with this key in any letter case, or else a null, whose own members are null. The
/// result refers to `object`. \pre `key` is in lower case, and outlives the result.
[[nodiscard]] inline field member(const field& object, std::string_view key) {
    static const json absent;
    if (!object.value().is_null()) {
        for (const auto& [name, value] : object.members()) {
            if (is_word(trim(name), key)) return {object, name, value};
        }
    }
    return {object, key, absent};
}

field member(const field&& object, std::string_view key) = delete;

[[nodiscard]] inline bool is_given(const field& value) noexcept {
    return !value.value().is_null();
}

/// Empty for null.
[[nodiscard]] inline std::string scalar(const field& value) {
    if (value.value().is_structured()) value.fail("must be one value, not a list or a mapping");
    if (value.value().is_number_float()) {
        const std::string number = value.value().dump();
        return number.ends_with(".0") ? number.substr(0, number.size() - 2) : number;
    }
    if (!value.value().is_string()) return is_given(value) ? value.value().dump() : std::string{};
    if (!is_utf8(value.string())) value.fail("it is not valid UTF-8");
    return std::string{trim(without_typography(value.string()))};
}

/// The scalar at the end of a path of keys.
[[nodiscard]] inline std::string scalar(const field& object,
                                        std::initializer_list<std::string_view> keys) {
    std::vector<field> path{object};
    path.reserve(keys.size() + 1);  // Each refers to the one before.
    for (const std::string_view key : keys) path.push_back(member(path.back(), key));
    return scalar(path.back());
}

[[nodiscard]] inline std::string required_scalar(const field& object, std::string_view key) {
    std::string value = scalar(member(object, key));
    if (value.empty()) object.fail("the key ", quote(key), " is missing");
    return value;
}

/// Visits the elements of a list, or a lone value. Null has none.
inline void for_each_element(const field& list, const field_visitor& visit) {
    if (list.value().is_array()) {
        list.for_each(std::cref(visit));
    } else if (is_given(list)) {
        visit(list);
    }
}

[[nodiscard]] inline std::vector<std::string> scalars(const field& list) {
    std::vector<std::string> all;
    for_each_element(list, [&](const field& each) { all.push_back(scalar(each)); });
    return all;
}

[[nodiscard]] inline bool is_true(const field& value) {
    const std::string word = scalar(value);
    if (is_one_of(word, {"true", "yes", "y", "on", "1"})) return true;
    if (is_one_of(word, {"false", "no", "n", "off", "0", ""})) return false;
    value.fail("must be true or false, not ", excerpt(word));
}

}  // namespace rackfit::io::detail
