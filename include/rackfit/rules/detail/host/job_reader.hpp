#pragma once

/// \file
/// The running jobs of any state, by number, so that the planners are compiled once for all kinds
/// of identifier.

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/core/result.hpp>
#include <rackfit/core/small_vector.hpp>
#include <rackfit/model/job.hpp>

namespace rackfit::detail {

/// Jobs are numbered from 0, as they are first read in one call.
using job_number = std::uint32_t;

class job_reader {
public:
    /// Reads every job. It is `invalid`, naming the job, if the host's table contradicts itself.
    [[nodiscard]] virtual result<> read_all() = 0;

    /// The jobs that have a rank on the node: one, or its tenants.
    [[nodiscard]] virtual small_vector<job_number, 2> jobs_on(node_id node) = 0;

    /// "job 17".
    [[nodiscard]] virtual std::string name(job_number job) const = 0;

    /// The first fault in any job that has been read. The jobs that have one are passed over, so a
    /// planner must look here before it returns.
    [[nodiscard]] const result<>& fault() const noexcept { return fault_; }

    [[nodiscard]] std::uint32_t size() const noexcept { return size32(jobs_); }
    [[nodiscard]] const role_list& roles(job_number job) const noexcept {
        return *jobs_[job].first;
    }
    [[nodiscard]] const job_terms& terms(job_number job) const noexcept {
        return *jobs_[job].second;
    }

protected:
    ~job_reader() = default;

    void reserve(std::size_t count) { jobs_.reserve(count); }
    void add(const role_list& roles, const job_terms& terms) { jobs_.emplace_back(&roles, &terms); }

    void report(error found) {
        if (fault_) fault_ = std::move(found);
    }

private:
    std::vector<std::pair<const role_list*, const job_terms*>> jobs_;
    result<> fault_;
};

}  // namespace rackfit::detail
