#pragma once

/// \file
/// A job as its scheduler describes it, on its way to being one of ours.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/io/detail/sources/node_filter.hpp>
#include <rackfit/io/slurm_request.hpp>

namespace rackfit::io::detail {

struct role_draft {
    /// Its `portion` is what each rank is known to take, and none if that is the whole or unknown.
    placement placed{};

    std::vector<std::string> nodes{};  ///< By rank, with "" for a vacancy. None if the job waits.
    std::vector<std::string> avoid{};
    node_filter filter{};
    std::string gpu_type{};
    bool needs_no_gpu = false;
    std::uint32_t gpus_needed = 0;  ///< On each node, if it takes whole ones.
};

struct job_draft {
    std::string label;  ///< Of its location.
    std::string id;
    std::vector<role_draft> roles{};
    job_terms terms{};
    bool must_stay = false;  ///< It is not movable, whatever it or a site's rules say.

    /// What a site's rules can match, such as {"partition", "batch"} or {"label", "team=ml"}.
    std::vector<std::pair<std::string, std::string>> attributes{};

    std::vector<std::string> unknown{};  ///< The attributes on which its source is silent.

    std::optional<std::string> waits_for{};  ///< The reason, if it is in the queue.
    std::int64_t priority = 0;               ///< As its scheduler counts it.
    std::int64_t submitted = 0;

    /// It has a rule that we cannot express. The first such reason is kept.
    void pin(const std::string& reason) {
        for (role_draft& role : roles) {
            std::string& rule = role.placed.request.selector.unsupported;
            if (rule.empty()) rule = reason;
        }
    }
};

/// A job of Slurm's, with what only the topology and the other sources can give a meaning.
struct slurm_job {
    job_draft draft;
    slurm_request shape{};
    std::uint32_t switches = 0;  ///< The most leaf switches that it asks for.
    std::string partitions{};
    std::string reservation{};
};

}  // namespace rackfit::io::detail
