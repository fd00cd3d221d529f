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

    [[nodiscard]] std::uint32_t size() const noexcept { return size32(terms_); }

    /// They last as long as the reader, which copies those of a job that a cluster keeps in brief.
    [[nodiscard]] virtual const role_list& roles(job_number job) const = 0;

    /// The same for a pass over many jobs: no copy is kept, so they last only until the next job is
    /// peeked at.
    [[nodiscard]] virtual const role_list& peek_roles(job_number job) const = 0;

    [[nodiscard]] const job_terms& terms(job_number job) const noexcept { return *terms_[job]; }

protected:
    ~job_reader() = default;

    void reserve(std::size_t count) { terms_.reserve(count); }
    void add(const job_terms& terms) { terms_.push_back(&terms); }

    void report(error found) {
        if (fault_) fault_ = std::move(found);
    }

private:
    std::vector<const job_terms*> terms_;
    result<> fault_;
};

/// The same jobs, with the host's identifiers.
template <key JobId>
class job_list : public job_reader {
public:
    [[nodiscard]] virtual const JobId& id(job_number job) const = 0;

    /// It lasts as the roles of `peek_roles` do.
    [[nodiscard]] virtual const basic_job<JobId>& peek(job_number job) const = 0;

protected:
    ~job_list() = default;
};

}  // namespace rackfit::detail
