#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/place/commit.hpp>
#include <rackfit/place/earliest.hpp>
#include <rackfit/place/gang.hpp>
#include <rackfit/repair/repair.hpp>

#include "../../examples/host_table.hpp"
#include "support/dice.hpp"
#include "support/job_list.hpp"

namespace {

using namespace rackfit;

constexpr std::int64_t now = 1000;

/// A host's state and a cluster, which are given the same operations and must give the same
/// answers.
template <class Host>
class twins {
public:
    static constexpr bool is_example = std::same_as<Host, host::tables>;

    twins(Host host, std::uint32_t seed, std::map<std::string, int>& seen)
        : host_{std::move(host)}, roll_{seed}, seen_{&seen} {
        for (const node_id node : own_.tree().nodes()) {
            if (roll_.percent(30)) continue;
            own_.set_tag(node, "fast").value();
            if constexpr (is_example) {
                host_.row(node).features.insert("fast");
            } else {
                host_.tags.insert({node, "fast"});
            }
        }
        const hold later{"later", {any_node(), any_node(), any_node()}, {now + 100, now + 200}};
        own_.add_hold(later).value();
        host_.add_hold(later);
    }

    void operate(const std::string& id) {
        const std::uint32_t choice = roll_.below(10);
        if (choice < 6) start(id);
        if (choice == 6) fail();
        if (choice == 7) bring_back();
        if (choice == 8 && !own_.jobs().empty()) end(std::string{own_.jobs().begin()->id});
        if (choice == 9) empty(own_.tree().leaves()[roll_.below(4)]);
        check_same_state();
    }

private:
    node_id any_node() { return node_id{roll_.below(own_.tree().nodes().size())}; }

    request any_request() {
        const std::uint32_t slice = roll_.between(1, 4);
        request wanted{.nodes = slice * roll_.between(1, 2), .slice = slice};
        if (!is_example && roll_.percent(15)) wanted = {.portion = portion{roll_.between(1, 2)}};
        if (roll_.percent(50)) wanted.duration = roll_.percent(70) ? 50 : 500;
        if (roll_.percent(20)) wanted.selector.all_of = {"fast"};
        if (roll_.percent(20)) wanted.avoid = {any_node(), any_node()};
        if (wanted.portion) return wanted;
        if (roll_.percent(20)) wanted.within = "block";
        wanted.balanced = roll_.percent(20);
        if (roll_.percent(20)) wanted.prefer = {{"fast", -2}};
        if (roll_.percent(15)) wanted.nodes_per = {{"rack", 4}};
        if (roll_.percent(20)) wanted.spares = 1;
        if (is_example) return wanted;
        if (roll_.percent(10)) wanted.exclusive = "rack";
        wanted.borrow = wanted.spares == 0 && wanted.exclusive.empty() && roll_.percent(15);
        return wanted;
    }

    /// Whether there is an answer.
    template <class Answer>
    bool agree(const std::string& what, const Answer& ours, const Answer& theirs) {
        CAPTURE(what);
        REQUIRE(ours.status() == theirs.status());
        if (ours) REQUIRE(*ours == *theirs);
        (*seen_)[what] += ours ? 1 : 0;
        return ours.has_value();
    }

    void start(const std::string& id) {
        const request wanted = any_request();
        const job_terms terms{.movable = roll_.percent(85), .start = now};
        agree("earliest", earliest(own_, wanted, {.now = now}),
              earliest(host_, wanted, {.now = now}));
        const auto placed = place(own_, wanted, most_free{}, {.now = now});
        if (agree("place", placed, place(host_, wanted, most_free{}, {.now = now}))) {
            own_.commit(id, *placed, terms).value();
            commit(host_, id, *placed, terms).value();
            CHECK(commit(host_, id, *placed, terms).status() == status::invalid);
            if (!wanted.portion)
                CHECK(commit(host_, "twin", *placed, terms).status() == status::conflict);
            return;
        }
        const auto plan = plan_defrag(own_, wanted, {.now = now});
        if (!agree("defrag", plan, plan_defrag(host_, wanted, {.now = now}))) return;
        const bool fails_once = roll_.percent(30);
        REQUIRE(carry_out(own_, *plan, {id, terms}, fails_once) ==
                carry_out(host_, *plan, {id, terms}, fails_once));
    }

    template <class State>
    static bool carry_out(State& state, const basic_defrag_plan<std::string>& plan,
                          const basic_arrival<std::string>& arrival, bool fails) {
        auto run = take(state, plan, "room", {arrival}).value();
        for (;;) {
            const auto steps = next_steps(state, run);
            if (steps && steps->empty()) return finish(state, run).has_value();
            if (!steps && !replan(state, run)) break;
            for (const auto& step : steps.value_or({}))
                report(state, run, step,
                       std::exchange(fails, false) ? step_outcome::failed : step_outcome::done)
                    .value();
        }
        abandon(state, run);
        return false;
    }

    void fail() {
        const std::vector failed{any_node(), any_node()};
        const repair_options options{.rungs = rung_set::up_to(rung::shrink), .now = now};
        const auto plan_on = [&](const auto& state) {
            auto made = plan_repair(state, failed, options);
            for (auto& repair : made.value().repairs)
                repair.message.clear();  // It has labels only if the state does.
            return made;
        };
        const auto plan = plan_on(own_);
        agree("repair", plan, plan_on(host_));
        commit(own_, *plan).value();
        commit(host_, *plan).value();
        REQUIRE(damaged_slices(own_) == damaged_slices(host_).value());
        REQUIRE(slices_without_spares(own_) == slices_without_spares(host_).value());
    }

    void bring_back() {
        const std::vector<node_id> nodes = own_.nodes(node_flag::down).to_vector();
        agree("restore", restore(own_, nodes), restore(host_, nodes));
    }

    void end(const std::string& id) {
        own_.release(id);
        host_.release(id);
    }

    void empty(domain_id rack) {
        const auto plan = plan_defrag(own_, drain{{rack}}, {.now = now});
        if (!agree("drain", plan, plan_defrag(host_, drain{{rack}}, {.now = now}))) return;
        commit(own_, *plan).value();
        commit(host_, *plan).value();
        check_same_state();
        for (const node_id node : plan->drained) {
            own_.set_cordoned(node, false).value();
            host_.set_cordoned(node, false);
        }
    }

    /// Ties go to the job that is listed first, so the host is then given the cluster's order.
    void check_same_state() {
        const std::vector<basic_job<std::string>> jobs(own_.jobs().begin(), own_.jobs().end());
        REQUIRE(std::ranges::is_permutation(jobs, host_.jobs()));
        for (const node_id node : own_.tree().nodes()) {
            for (const node_flag flag : all_flags) {
                if (flag != node_flag::held) REQUIRE(own_.is(node, flag) == host_.is(node, flag));
            }
        }
        REQUIRE(host_.holds().size() == own_.holds().size());
        for (const auto& job : jobs) host_.release(job.id);
        for (const auto& job : jobs) host_.record(job.id, job.roles, job.terms);
    }

    basic_cluster<std::string> own_{support::small_racks(2, 2, 5)};
    Host host_;
    support::dice roll_;
    std::map<std::string, int>* seen_;
};

template <class Host>
void check_twins(const Host& empty) {
    std::map<std::string, int> seen;
    for (std::uint32_t seed = 0; seed < 20; ++seed) {
        CAPTURE(seed);
        twins both{empty, seed, seen};
        for (int operation = 0; operation < 25; ++operation)
            both.operate(std::to_string(operation));
    }
    for (const std::string what : {"place", "earliest", "defrag", "drain", "repair", "restore"}) {
        CAPTURE(what);
        CHECK(seen[what] >= 10);
    }
}

TEST_CASE("the example's tables get the answers that a cluster does, and end in the same state") {
    host::tables empty{support::small_racks<std::size_t>(2, 2, 5), {}};
    for (const node_id node : empty.tree().nodes())
        empty.machines.push_back({"", empty.topology().label(node)});
    check_twins(empty);
}

TEST_CASE("so does a host with spares, borrowers, exclusive racks and tenants") {
    check_twins(support::job_list{support::small_racks(2, 2, 5)});
}

}  // namespace
