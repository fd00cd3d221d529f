#pragma once

namespace rackfit::detail {

/// A friend of the classes whose private parts the algorithms read, so that no host comes to rely
/// on those parts.
struct insider {
    /// That of a `basic_cluster`.
    template <class Cluster>
    [[nodiscard]] static auto ledger_of(const Cluster& state) noexcept
        -> decltype((state.ledger_)) {
        return state.ledger_;
    }

    /// That of a `bin_set`.
    template <class Bins>
    [[nodiscard]] static auto table_of(const Bins& bins) noexcept -> decltype((bins.table_)) {
        return bins.table_;
    }
};

}  // namespace rackfit::detail
