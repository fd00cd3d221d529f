#pragma once

/// \file
/// Why a job does not fit, as data and as a sentence.

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <utility>

#include <rackfit/core/detail/text.hpp>
#include <rackfit/core/error.hpp>
#include <rackfit/core/ids.hpp>
#include <rackfit/model/node_flag.hpp>

namespace rackfit {

/// The domain that comes nearest to taking what did not fit: one more slice, or, if the job must
/// lie in one domain, all of it.
struct near_miss {
    domain_id domain{};          ///< In the tree that was placed on.
    std::uint32_t short_by = 0;  ///< Nodes.
    std::string level{};         ///< The name of the domain's level.
    std::uint32_t number = 0;    ///< Its place in that level, from 0.

    friend bool operator==(const near_miss&, const near_miss&) = default;
};

/// How far a request is from fitting now.
struct shortfall {
    std::uint32_t slice = 1;          ///< Nodes in a slice.
    std::uint32_t slices_wanted = 0;  ///< Of a range of sizes, the least.
    std::uint32_t slices_fit = 0;     ///< Under all its rules; a lower bound if work ran out.
    std::uint32_t largest_slice = 0;  ///< The most usable nodes in one domain of the slice level.
    std::optional<near_miss> nearest{};  ///< Nothing if no domain falls short of a slice.
    exclusions ruled_out{};              ///< Why the other nodes could not be used.

    /// The request has a `portion`, so sizes here count its ranks. `ruled_out` still counts nodes.
    bool counts_ranks = false;

    friend bool operator==(const shortfall&, const shortfall&) = default;
};

/// Why there is no placement or plan. It is data, and becomes a sentence only when asked, since a
/// scheduler meets far more refusals than anyone reads.
class refusal {
public:
    /// One that has no shortfall.
    refusal(const error& failure) : note_{failure.message()}, status_{failure.status()} {}

    /// `note` ends the sentence.
    refusal(rackfit::status status, rackfit::shortfall missing, std::string note = {})
        : shortfall_{std::move(missing)}, note_{std::move(note)}, status_{status} {}

    /// Never `ok`.
    [[nodiscard]] rackfit::status status() const noexcept { return status_; }

    /// Present whenever a request was measured against the state, so never for `invalid`.
    [[nodiscard]] const std::optional<rackfit::shortfall>& shortfall() const noexcept {
        return shortfall_;
    }

    /// What ends the sentence, such as the rule to blame. It may be empty.
    [[nodiscard]] const std::string& note() const noexcept { return note_; }

    /// "7 of 8 slices fit; rack 41 is 1 node short; ruled out: 3 down, 1800 busy".
    [[nodiscard]] std::string message() const {
        return describe([](const near_miss& miss) { return detail::text(miss.number); });
    }

    /// The same, with the domain named by its path in the topology that was placed on.
    template <class Topology>
        requires requires(const Topology& named) { named.path_name(domain_id{}); }
    [[nodiscard]] std::string message(const Topology& named) const {
        return describe([&](const near_miss& miss) { return named.path_name(miss.domain); });
    }

    /// So that a function that returns any `result` can pass a refusal on.
    operator error() const { return {status_, message()}; }

    /// Prints `message()`.
    template <class Traits>
    friend auto& operator<<(std::basic_ostream<char, Traits>& out, const refusal& refused) {
        return out << refused.message();
    }

private:
    static std::string list_causes(const exclusions& out) {
        std::string causes;
        const auto list = [&](std::uint32_t count, const char* cause) {
            if (count == 0) return;
            causes += detail::text(causes.empty() ? "; ruled out: " : ", ", count, " ", cause);
        };
        list(out.avoided, "avoided");
        list(out.unselected, "not selected");
        list(out.down, "down");
        list(out.cordoned, "cordoned");
        list(out.tainted, "tainted");
        list(out.held, "held");
        list(out.reserve, "in reserve");
        list(out.busy, "busy");
        list(out.shared, "beside other jobs");
        list(out.no_domain, "in no known domain");
        return causes;
    }

    template <class NameOf>
    [[nodiscard]] std::string describe(NameOf name_of) const {
        if (!shortfall_) return note_;
        const rackfit::shortfall& missing = *shortfall_;
        const char* const rank = missing.counts_ranks ? "rank" : "node";
        const char* const unit = missing.slice == 1 ? rank : "slice";
        std::string sentence =
            missing.slices_wanted == 1 && missing.slices_fit == 0
                ? detail::text("the ", unit, " does not fit")
                : detail::text(missing.slices_fit, " of ",
                               detail::counted(missing.slices_wanted, unit), " fit");
        if (missing.nearest) {
            sentence +=
                detail::text("; ", missing.nearest->level, " ", name_of(*missing.nearest), " is ",
                             detail::counted(missing.nearest->short_by, rank), " short");
        }
        if (missing.largest_slice < missing.slice && missing.slice > 1) {
            sentence += detail::text("; the largest slice that fits is ", missing.largest_slice);
        }
        sentence += list_causes(missing.ruled_out);
        if (status_ == status::impossible) sentence += "; it would not fit on an empty cluster";
        if (status_ == status::unknown) sentence += "; the search ran out of budget";
        return note_.empty() ? sentence : detail::text(sentence, "; ", note_);
    }

    std::optional<rackfit::shortfall> shortfall_;
    std::string note_;
    rackfit::status status_;
};

}  // namespace rackfit
