// Calls each search that rackfit/compiled.hpp holds, on a cluster of a kind that it does not name.
// With RACKFIT_SEPARATE_COMPILATION, it links only if none is missing there.

#include <iostream>
#include <string>

#include <rackfit/defrag/commit.hpp>
#include <rackfit/defrag/plan_defrag.hpp>
#include <rackfit/place/batch.hpp>
#include <rackfit/place/earliest_gang.hpp>
#include <rackfit/place/gang.hpp>
#include <rackfit/place/grow_gang.hpp>
#include <rackfit/rackfit.hpp>
#include <rackfit/repair/repair.hpp>

int main() {
    using namespace rackfit;
    int faults = 0;
    const auto expect = [&](const char* what, bool holds) {
        if (holds) return;
        std::cerr << what << " gave a wrong answer\n";
        ++faults;
    };

    basic_cluster<std::string> state{nvl72(2)};
    const request small{.nodes = 4, .slice = 4, .duration = 60};
    const request large{.nodes = 16, .slice = 16};
    const gang pair{.roles = {large, small}};
    const placement first = place(state, small, {.now = 0}).value();
    state.commit("first", first, {.movable = true, .start = 0}).value();
    state.commit("second", place(state, small, most_free{}).value(), {.start = 0}).value();

    expect("place", place(state, large).status() == status::blocked);
    expect("place, for a gang", place(state, pair).status() == status::blocked);
    expect("place_blind", place_blind(state, large).has_value());
    expect("place_batch", place_batch(state, {{large}, {small}}).value().jobs[0].empty());
    expect("grow", grow(state, first, 4).value().nodes.size() == 8);
    expect("grow, for a gang", grow(state, role_list{first}, 0, 4).value().nodes.size() == 8);
    expect("earliest", earliest(state, large, {.now = 0}).value().during.from == 60);
    expect("earliest, for a gang", earliest(state, pair, {.now = 0}).value().during.from == 60);
    expect("plan_defrag", plan_defrag(state, large).value().steps.size() == 1);
    commit(state, plan_defrag(state, consolidate{16}).value()).value();
    expect("consolidate", place(state, large).has_value());

    const node_id failed = state.find_job("second")->roles[0].nodes[0];
    commit(state, plan_repair(state, failed).value()).value();
    expect("plan_repair", state.job_on(failed) == nullptr);
    return faults;
}
