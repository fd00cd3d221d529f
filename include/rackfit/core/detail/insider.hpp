#pragma once

namespace rackfit::detail {

/// A friend of the classes whose private parts the algorithms read, so that no host comes to rely
/// on those parts.
struct insider {
    /// Those of a `basic_cluster`.
    template <class Cluster>
    [[nodiscard]] static auto indexes_of(const Cluster& state) noexcept
        -> decltype(state.indexes()) {
        return state.indexes();
    }

    /// The table of a `basic_cluster`'s jobs.
    template <class Cluster>
    [[nodiscard]] static const auto& jobs_of(const Cluster& state) noexcept {
        return state.table();
    }

    /// That of an `end_together`.
    template <class Policy>
    [[nodiscard]] static const auto& score_of(const Policy& policy) noexcept {
        return policy.score_;
    }

    /// That of a `bin_set`.
    template <class Bins>
    [[nodiscard]] static auto table_of(const Bins& bins) noexcept -> decltype((bins.table_)) {
        return bins.table_;
    }
};

}  // namespace rackfit::detail
