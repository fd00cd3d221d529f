#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <queue>
#include <tuple>
#include <vector>

#include <rackfit/core/detail/sorted.hpp>
#include <rackfit/sim/detail/random.hpp>
#include <rackfit/sim/workload.hpp>

namespace rackfit::sim::detail {

/// Later than any event.
inline constexpr std::int64_t end_of_time = 8 * max_span;

/// Tells when nodes go down and come back, from a workload's faults and its failure model. It draws
/// as it goes, so the length of the run need not be known. The workload must outlive it.
class fault_source {
public:
    fault_source(const workload& load, node_range nodes)
        : load_{&load},
          dice_{load.failures ? load.failures->seed : 0, stream::failures},
          causes_(nodes.size()) {
        for (std::uint32_t number = 0; number < load.faults.size(); ++number) {
            const fault& each = load.faults[number];
            const bool wraps = load.faults_recur && each.end > *load.faults_recur;
            events_.emplace(each.start - (wraps ? *load.faults_recur : 0), kind::listed, number);
        }
        if (!load.failures) return;
        for (const node_id node : nodes) start_in_steady_state(to_index(node));
    }

    [[nodiscard]] std::int64_t next_time() const noexcept {
        return events_.empty() ? end_of_time : std::get<0>(events_.top());
    }

    [[nodiscard]] bool is_down(node_id node) const noexcept { return causes_[to_index(node)] > 0; }

    /// Passes the events up to `now`, and returns the nodes that they concern, in ascending order.
    [[nodiscard]] std::vector<node_id> advance(std::int64_t now) {
        std::vector<node_id> touched;
        while (next_time() <= now) {
            const auto [time, what, number] = events_.top();
            events_.pop();
            touched.push_back(what == kind::listed ? begin_listed(time, number)
                                                   : change(time, what, number));
        }
        rackfit::detail::sort_unique(touched);
        return touched;
    }

private:
    enum class kind : std::uint8_t { listed, drawn, listed_ends, drawn_ends };

    /// The number is that of a listed fault which begins, and otherwise that of a node.
    using event = std::tuple<std::int64_t, kind, std::uint32_t>;

    node_id begin_listed(std::int64_t time, std::uint32_t number) {
        const fault& each = load_->faults[number];
        ++causes_[to_index(each.node)];
        events_.emplace(time + each.end - each.start, kind::listed_ends, to_index(each.node));
        if (load_->faults_recur) events_.emplace(time + *load_->faults_recur, kind::listed, number);
        return each.node;
    }

    node_id change(std::int64_t time, kind what, std::uint32_t node) {
        causes_[node] += what == kind::drawn ? 1 : -1;
        if (what == kind::drawn) push(time, repair_time(false), kind::drawn_ends, node);
        if (what == kind::drawn_ends) push(time, uptime(), kind::drawn, node);
        return node_id{node};
    }

    void start_in_steady_state(std::uint32_t node) {
        const failure_model& model = *load_->failures;
        const auto cycle = static_cast<std::uint64_t>(model.mean_uptime + model.mean_repair);
        if (dice_.below(cycle) >= static_cast<std::uint64_t>(model.mean_repair)) {
            push(0, uptime(), kind::drawn, node);
            return;
        }
        causes_[node] = 1;
        push(0, repair_time(true), kind::drawn_ends, node);
    }

    void push(std::int64_t now, double wait, kind what, std::uint32_t node) {
        events_.emplace(now + whole_seconds(wait, 2 * max_span), what, node);
    }

    double uptime() { return dice_.exponential(static_cast<double>(load_->failures->mean_uptime)); }

    /// A repair that is found under way is likelier to be a long one, and is partly done.
    double repair_time(bool is_under_way) {
        const auto mean = static_cast<double>(load_->failures->mean_repair);
        if (!load_->failures->median_repair) return dice_.exponential(mean);
        const auto median = static_cast<double>(*load_->failures->median_repair);
        const double skew = mean / median;
        const double time = dice_.log_normal(median, std::sqrt(2 * exact_log(skew)));
        return is_under_way ? time * skew * skew * dice_.uniform() : time;
    }

    const workload* load_;
    random dice_;
    std::vector<std::int32_t> causes_;  ///< The faults that each node has now.
    std::priority_queue<event, std::vector<event>, std::greater<>> events_;
};

}  // namespace rackfit::sim::detail
