#pragma once

/// \file
/// The jobs of a cluster, as a range.

#include <cstddef>
#include <span>  // Declares the traits of ranges, and is lighter than <ranges>.

#include <rackfit/cluster/detail/job_table.hpp>
#include <rackfit/topology/topology.hpp>

namespace rackfit {

template <key JobId, labelled_tree Topology>
class basic_cluster;

/// A sized forward range of `const basic_job<JobId>&`. It refers to its cluster, and a change to
/// that invalidates its iterators.
template <key JobId>
class job_range {
public:
    /// A forward iterator. Its first look at a job may allocate.
    using iterator = typename detail::job_table<JobId>::iterator;

    /// @{
    /// As those of a standard container. `begin` may pass over the slots of jobs that have ended.
    [[nodiscard]] iterator begin() const noexcept { return table_->begin(); }
    [[nodiscard]] iterator end() const noexcept { return table_->end(); }
    [[nodiscard]] std::size_t size() const noexcept { return table_->size(); }
    [[nodiscard]] bool empty() const noexcept { return table_->empty(); }
    /// @}

private:
    template <key, labelled_tree>
    friend class basic_cluster;

    explicit job_range(const detail::job_table<JobId>& table) noexcept : table_{&table} {}

    const detail::job_table<JobId>* table_;
};

}  // namespace rackfit

/// \cond
// It owns nothing, so its iterators outlive it.
template <class JobId>
inline constexpr bool std::ranges::enable_borrowed_range<rackfit::job_range<JobId>> = true;
/// \endcond
