#pragma once

/// \file
/// YAML as JSON values, from the events of yaml-cpp's parser. Every scalar but null is a string.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <rackfit/io/detail/document/json_text.hpp>

namespace rackfit::io::detail {

/// Reads the documents of a text one by one. An alias replays the events of its anchor, so that
/// the limits on nesting hold for it too, and its cost is counted before it is paid.
class yaml_reader : private YAML::EventHandler {
public:
    explicit yaml_reader(std::string_view source)
        : input_{std::string{source}}, parser_{input_}, builder_{source} {
        refuse_deep_brackets(source);
    }

    /// Nothing at the end. A fault is `bad_syntax`.
    [[nodiscard]] std::optional<json> next() {
        try {
            if (!parser_.HandleNextDocument(*this)) return std::nullopt;
            return builder_.take();
        } catch (const YAML::Exception& fault) {
            constexpr std::size_t longest = 160;
            throw bad_syntax{static_cast<std::size_t>(std::max(fault.mark.line, 0)) + 1,
                             text("not valid YAML: ", cut(fault.msg, longest))};
        }
    }

    /// The line on which the value at `place` starts, in the next document.
    [[nodiscard]] std::size_t line_of(std::string place) && {
        builder_.seek(std::move(place));
        (void)next();
        return found_.value_or(builder_.line());
    }

private:
    enum class kind : std::uint8_t { null, scalar, sequence, mapping, end };

    struct event {
        kind what;
        std::string value{};
    };

    struct collection {
        bool is_mapping;
        bool wants_key;
    };

    /// The parser looks ahead to the end of a bracket before its first event, so the builder's
    /// limit would come late. Brackets in strings count here too, hence the margin.
    void refuse_deep_brackets(std::string_view source) {
        constexpr std::size_t margin = 25;
        std::size_t depth = 0;
        char last = ' ';
        for (std::size_t at = 0; at < source.size(); ++at) {
            const char each = source[at];
            if (each == '[' || each == '{') ++depth;
            if ((each == ']' || each == '}') && depth > 0) --depth;
            if (each == '\n' && last != '[' && last != '{' && last != ',') depth = 0;
            if (each != ' ' && each != '\n') last = each;
            if (depth < margin * max_json_depth) continue;
            builder_.reach(at);
            builder_.fail("nested more than ", max_json_depth, " deep");
        }
    }

    void OnDocumentStart(const YAML::Mark& mark) override {
        // At a token that no value can start with, the parser yields empty documents for ever.
        reach(mark);
        if (std::exchange(document_start_, mark.pos) == mark.pos) {
            builder_.fail("not valid YAML: no value can start here");
        }
        anchors_.clear();
    }

    void OnDocumentEnd() override {}
    void OnSequenceEnd() override { accept({kind::end}); }
    void OnMapEnd() override { accept({kind::end}); }

    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        start(mark, anchor, {kind::null});
    }

    void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  const std::string& value) override {
        start(mark, anchor, {kind::scalar, value});
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value /*style*/) override {
        start(mark, anchor, {kind::sequence});
    }

    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value /*style*/) override {
        start(mark, anchor, {kind::mapping});
    }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        if (found_) return;  // Nothing is built from there on, so anchors are not closed either.
        reach(mark);
        const auto [first, last] = anchors_[anchor];
        if (last == 0) builder_.fail("an alias lies inside its own anchor");
        for (std::size_t at = first; at < last; ++at) {
            repeated_ += sizeof(event) + log_[at].value.size();
            if (repeated_ > max_yaml_repeats) {
                builder_.fail("aliases repeat more than ", max_yaml_repeats, " bytes");
            }
            accept(log_[at]);
        }
    }

    void reach(const YAML::Mark& mark) { builder_.reach(static_cast<std::size_t>(mark.pos)); }

    void start(const YAML::Mark& mark, YAML::anchor_t anchor, event first) {
        reach(mark);
        if (anchor != YAML::NullAnchor) {
            anchors_[anchor] = {log_.size(), 0};
            recording_.emplace_back(anchor, open_.size());
        }
        accept(std::move(first));
    }

    void accept(event each) {
        if (!recording_.empty()) log_.push_back(each);
        if (!build(each) && !found_) found_ = builder_.line();
        if (!recording_.empty() && recording_.back().second == open_.size()) {
            anchors_[recording_.back().first].second = log_.size();
            recording_.pop_back();
        }
    }

    bool build(event& each) {
        if (found_) return true;
        if (each.what == kind::end) {
            const bool was_mapping = open_.back().is_mapping;
            open_.pop_back();
            return was_mapping ? builder_.end_object() : builder_.end_array();
        }
        if (!open_.empty() && open_.back().is_mapping &&
            std::exchange(open_.back().wants_key, !open_.back().wants_key)) {
            if (each.what > kind::scalar) {
                builder_.fail("not valid YAML: a bracket is never closed, or a key is not text");
            }
            if (each.value == "<<") builder_.fail("a merge key cannot be read: write its keys out");
            return builder_.key(each.value);
        }
        if (each.what == kind::null) return builder_.null();
        if (each.what == kind::scalar) return builder_.string(each.value);
        open_.push_back({each.what == kind::mapping, true});
        return each.what == kind::mapping ? builder_.start_object(0) : builder_.start_array(0);
    }

    std::istringstream input_;
    YAML::Parser parser_;
    json_builder builder_;
    std::vector<collection> open_;
    std::optional<std::size_t> found_;
    int document_start_ = -1;

    std::vector<event> log_;  // Of what lies inside anchors.
    std::unordered_map<YAML::anchor_t, std::pair<std::size_t, std::size_t>> anchors_;
    std::vector<std::pair<YAML::anchor_t, std::size_t>> recording_;  // With the depth of each.
    std::size_t repeated_ = 0;
};

}  // namespace rackfit::io::detail
