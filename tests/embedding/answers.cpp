// Prints the answers to a fixed run of questions, which must be the same with every compiler and
// standard library. Budgets are small, so that searches end early and any difference in work shows.

#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <random>
#include <string_view>
#include <vector>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/pack/pack.hpp>
#include <rackfit/rackfit.hpp>
#include <rackfit/repair/repair.hpp>
#include <rackfit/repair/spares.hpp>

#ifdef __cpp_exceptions
#include <rackfit/io/detail/text/number_text.hpp>
#include <rackfit/io/state.hpp>
#else
void boost::throw_exception(const std::exception& /*fault*/) {
    std::abort();
}

void boost::throw_exception(const std::exception& /*fault*/, const source_location& /*place*/) {
    std::abort();
}
#endif

namespace {

class questions {
public:
    void place_and_release() {
        const std::uint32_t slice = 1 + roll(9);
        const rackfit::request wanted{
            .nodes = slice * (1 + roll(3)), .slice = slice, .spares = roll(8) / 7};
        const rackfit::job_terms terms{.movable = roll(5) > 0, .cost = 1 + roll(20)};
        if (const auto placed = place(cluster_, wanted); say("place", placed)) {
            say(*placed);
            cluster_.commit(++last_job_, *placed, terms).value();
        }
        cluster_.release(last_job_ - roll(40));
    }

    void defragment() {
        const rackfit::request wanted{.nodes = 16 * (1 + roll(3)), .slice = 16};
        const auto plan = plan_defrag(cluster_, wanted, {.budget = {.work = 1000U << roll(10)}});
        if (!say("defrag", plan)) return;
        std::cout << " cost " << plan->cost << " bound " << plan->lower_bound;
        for (const auto& step : plan->steps) {
            std::cout << ' ' << to_string(step.kind) << ' ' << step.job << " wave " << step.wave;
            say(step.to[0]);
        }
        commit(cluster_, *plan).value();
    }

    void repair() {
        const std::vector failed{rackfit::node_id{roll(nodes)}, rackfit::node_id{roll(nodes)}};
        const auto plan = plan_repair(cluster_, failed);
        if (!say("repair", plan)) return;
        commit(cluster_, *plan).value();
        for (const auto& job : cluster_.jobs()) say(job.roles[0]);
        if (roll(4) > 0) say("restore", restore(cluster_, failed));
    }

    void pack() {
        std::vector<std::uint32_t> sizes(60);
        for (std::uint32_t& size : sizes) size = 200 + roll(300);
        const auto packed = rackfit::pack(sizes, 1000, {.budget = {.work = 1000U << roll(10)}});
        if (!say("pack", packed)) return;
        std::cout << " bound " << packed->lower_bound;
        for (const auto& bin : packed->contents()) {
            std::cout << " |";
            for (const auto item : bin) std::cout << ' ' << item;
        }
    }

    void save() const {
        std::cout << "\nsaved\n";
#ifdef __cpp_exceptions
        std::cout << to_text(rackfit::io::basic_state<std::uint64_t>{cluster_}).value();
        // Each standard library reads a number in its own way.
        for (const char* text : {"1.5", "-.5e+3", "7.", "", "+1", " 1", "1e", "1-", "0x10", "inf",
                                 "1e999", "1e-999"}) {
            std::cout << rackfit::io::detail::to_finite(text).value_or(-1) << '\n';
        }
#endif
    }

private:
    static constexpr std::uint32_t nodes = 16 * 18;

    /// The standard fixes an engine's numbers, but not a distribution's.
    std::uint32_t roll(std::uint32_t sides) { return static_cast<std::uint32_t>(dice_() % sides); }

    static bool say(std::string_view question, const auto& answer) {
        std::cout << '\n' << question << ' ' << to_string(answer.status());
        if (!answer) std::cout << ' ' << answer.error().message();
        return answer.has_value();
    }

    static void say(const rackfit::placement& placed) {
        for (const rackfit::node_id node : placed.nodes) std::cout << ' ' << to_index(node);
        for (const rackfit::node_id node : placed.spares) std::cout << " +" << to_index(node);
    }

    rackfit::cluster cluster_{rackfit::nvl72(16, {.domains_per_block = 4})};
    std::minstd_rand dice_;
    std::uint64_t last_job_ = 0;
};

}  // namespace

int main() {
    questions ask;
    for (int round = 0; round < 40; ++round) {
        for (int job = 0; job < 10; ++job) ask.place_and_release();
        ask.defragment();
        ask.repair();
        ask.pack();
    }
    ask.save();
}
