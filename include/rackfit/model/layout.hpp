#pragma once

#include <cstdint>
#include <numeric>

#include <rackfit/core/limits.hpp>
#include <rackfit/core/result.hpp>
#include <rackfit/model/request.hpp>

namespace rackfit {

/// How a model is split over GPUs.
///
/// GPUs are numbered with the tensor rank varying fastest, then the data rank, then the pipeline
/// stage. Experts are sharded over data-parallel ranks, so `expert` divides `data`, and the job has
/// `tensor * data * pipeline` GPUs. An expert group and its tensor groups are then a run of
/// `tensor * expert` consecutive GPUs.
struct parallel_layout {
    std::uint32_t tensor = 1;    ///< The GPUs that split each layer.
    std::uint32_t expert = 1;    ///< The data-parallel ranks that split a layer's experts.
    std::uint32_t pipeline = 1;  ///< The stages that the layers are dealt into.
    std::uint32_t data = 1;      ///< The copies of the pipeline, each with its own part of a batch.
    std::uint32_t gpus_per_node = 4;  ///< As in an NVL72 rack, by default.
};

/// The request with the smallest slice that keeps every tensor and expert group on NVLink: the
/// fewest whole nodes that hold whole groups. `invalid` unless the GPUs fill whole nodes.
[[nodiscard]] inline result<request> request_for(const parallel_layout& layout) {
    for (const std::uint32_t degree :
         {layout.tensor, layout.expert, layout.pipeline, layout.data, layout.gpus_per_node}) {
        if (degree == 0 || degree > max_nodes) {
            return detail::invalid("layout: every degree must be 1 to ", max_nodes);
        }
    }
    if (layout.data % layout.expert != 0) {
        return detail::invalid("layout: the expert degree, ", layout.expert,
                               ", must divide the data degree, ", layout.data);
    }
    const std::uint64_t per_node = layout.gpus_per_node;
    const std::uint64_t per_stage = std::uint64_t{layout.tensor} * layout.data;
    if (per_stage > per_node * max_nodes / layout.pipeline) {
        return detail::invalid("layout: it needs more than ", max_nodes, " nodes");
    }
    const std::uint64_t gpus = per_stage * layout.pipeline;
    if (gpus % per_node != 0) {
        return detail::invalid("layout: ", gpus, " GPUs do not fill whole nodes of ", per_node);
    }
    const std::uint64_t on_nvlink = std::uint64_t{layout.tensor} * layout.expert;
    return request{.nodes = static_cast<std::uint32_t>(gpus / per_node),
                   .slice = static_cast<std::uint32_t>(on_nvlink / std::gcd(on_nvlink, per_node))};
}

}  // namespace rackfit
