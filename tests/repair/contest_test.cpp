#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include "repair/helpers.hpp"
#include "support/dice.hpp"

namespace {

using namespace rackfit;
using namespace repair_tests;
using support::run_in;

TEST_CASE("two jobs that need one node each come before one that needs both") {
    auto state = cluster_of({{10}});
    run_in(state, "a", 4, 'A');
    run_in(state, "b", 2, 'A');
    run_in(state, "c", 2, 'A');
    SUBCASE("at one priority") {
        CHECK(mended(fail(state, {"A0", "A1", "A4", "A6"})) == names{"b", "c"});
    }
    SUBCASE("but not if that one is more important") {
        state.set_terms("a", {.priority = 1}).value();
        CHECK(mended(fail(state, {"A0", "A1", "A4", "A6"})) == names{"a"});
    }
}

TEST_CASE("a job that cannot be made whole does not take the node of one that can") {
    auto state = cluster_of({{7, 3}});
    run_in(state, "doomed", {.nodes = 6, .slice = 3}, "AB", {.priority = 9});
    run_in(state, "lucky", 3, 'A');
    CHECK(mended(fail(state, {"A0", "B0", "A3"})) == names{"lucky"});
}

TEST_CASE("the last node of a rack goes to the slice that cannot move") {
    auto state = cluster_of({{6, 1}});
    run_in(state, "small", 1, 'A', {.priority = 1});
    run_in(state, "large", 4, 'A');
    const auto made = fail(state, {"A0", "A1"});
    CHECK(rungs_of(made, "large") == rungs{rung::rack});
    CHECK(rungs_of(made, "small") == rungs{rung::move});
}

TEST_CASE("a slice that moves does not take spares that another needs for its ranks") {
    auto state = cluster_of({{5, 4}});
    run_in(state, "a", {.nodes = 2, .slice = 2, .spares = 1}, "A", {.priority = 1});
    run_in(state, "b", 2, 'A');
    CHECK(mended(fail_racks(state, "A")) == names{"a", "b"});
}

TEST_CASE("an elastic job shrinks so that a rigid one of its priority can run") {
    auto state = cluster_of({{5, 2}});
    run_in(state, "elastic", {.nodes = 4, .slice = 2, .min_nodes = 2}, "AB");
    run_in(state, "rigid", 2, 'A');
    const auto made = fail(state, {"A0", "A1", "A2"}, {.rungs = rung_set::up_to(rung::shrink)});
    CHECK(mended(made) == names{"elastic", "rigid"});
}

TEST_CASE("with no budget every slice is still offered the ladder, and the plan says no more") {
    auto state = cluster_of({{8, 4}});
    run_in(state, "a", 4, 'A');
    run_in(state, "b", 4, 'A');
    const auto made = fail_racks(state, "A", {.budget = {.work = 0}});
    CHECK(mended(made) == names{"a"});
    CHECK_FALSE(made.optimal);
}

/// The ladder on bare counts, with every choice of slice and of rack tried.
class every_repair {
public:
    /// Whole jobs at priority 2, 1 and 0, and then mended slices.
    using score = std::vector<int>;

    every_repair(const support::cluster& state, const std::vector<node_id>& failed) {
        const auto has_failed = [&](node_id each) { return std::ranges::count(failed, each) > 0; };
        std::vector<int> free;
        for (const domain_id rack : state.tree().leaves()) {
            const auto idle = state.free_nodes().to_vector(state.tree().nodes(rack));
            free.push_back(
                static_cast<int>(std::ssize(idle) - std::ranges::count_if(idle, has_failed)));
        }
        for (const auto& job : state.jobs()) {
            for (std::uint32_t number = 0; number < job.roles[0].slice_count(); ++number) {
                const auto slice = job.roles[0].slice(number);
                const auto lost = static_cast<int>(std::ranges::count_if(slice, has_failed));
                if (lost == 0) continue;
                slices_.push_back(
                    {job.id, job.terms.priority,
                     to_index(state.tree().leaf_of(slice[0])) - state.tree().leaves().first(),
                     static_cast<int>(slice.size()), lost});
            }
        }
        if (slices_.size() <= most_slices) explore(0, free);
    }

    static constexpr std::size_t most_slices = 12;

    [[nodiscard]] std::size_t slices() const { return slices_.size(); }
    [[nodiscard]] const score& best() const { return best_; }

private:
    struct damaged {
        std::string job;
        std::int32_t priority;
        std::size_t rack;
        int size;
        int lost;
    };

    void explore(std::uint32_t done, const std::vector<int>& free) {
        if (!seen_.emplace(done, free).second) return;
        best_ = std::max(best_, score_of(done));
        bool can_stay = false;
        for (std::size_t at = 0; at < slices_.size(); ++at) {
            const damaged& each = slices_[at];
            if ((done >> at & 1U) != 0 || free[each.rack] < each.lost) continue;
            can_stay = true;
            auto next = free;
            next[each.rack] -= each.lost;
            explore(done | 1U << at, next);
        }
        for (std::size_t at = 0; at < slices_.size() && !can_stay; ++at) {
            const damaged& each = slices_[at];
            for (std::size_t rack = 0; rack < free.size(); ++rack) {
                if ((done >> at & 1U) != 0 || free[rack] < each.size) continue;
                auto next = free;
                next[rack] -= each.size;
                next[each.rack] += each.size - each.lost;
                explore(done | 1U << at, next);
            }
        }
    }

    [[nodiscard]] score score_of(std::uint32_t done) const {
        std::map<std::string, std::pair<std::int32_t, bool>> jobs;
        score total(4);
        for (std::size_t at = 0; at < slices_.size(); ++at) {
            auto& job = jobs.try_emplace(slices_[at].job, slices_[at].priority, true).first->second;
            job.second = job.second && (done >> at & 1U) != 0;
            total[3] += static_cast<int>(done >> at & 1U);
        }
        for (const auto& [id, job] : jobs) {
            total[static_cast<std::size_t>(2 - job.first)] += job.second ? 1 : 0;
        }
        return total;
    }

    std::vector<damaged> slices_;
    std::set<std::pair<std::uint32_t, std::vector<int>>> seen_;
    score best_;
};

every_repair::score score_of(const support::cluster& state, const named_plan& made) {
    every_repair::score total(4);
    for (const auto& each : made.repairs) {
        const auto place = static_cast<std::size_t>(2 - state.find_job(each.job)->terms.priority);
        total[place] += each.status == status::ok ? 1 : 0;
        for (const slice_repair& slice : each.slices) total[3] += slice.by ? 1 : 0;
    }
    return total;
}

support::cluster crowded_racks(support::dice& roll) {
    auto state = cluster_of({{9, 8, 9}, {7, 9}});
    for (std::uint32_t number = roll.between(8, 22); number > 0; --number) {
        request wanted{.slice = roll.between(1, 4)};
        std::string where;
        for (std::uint32_t count = roll.one_of({1U, 1U, 2U}); count > 0; --count) {
            const char rack = static_cast<char>('A' + roll.below(5));
            if (where.find(rack) == std::string::npos &&
                support::free_in(state, rack) >= wanted.slice) {
                where += rack;
            }
        }
        wanted.nodes = wanted.slice * static_cast<std::uint32_t>(where.size());
        const job_terms terms{.priority = roll.one_of({0, 0, 0, 1, 2})};
        if (!where.empty()) run_in(state, std::to_string(number), wanted, where, terms);
    }
    return state;
}

TEST_CASE("as many jobs are mended as can be, higher priority first") {
    support::dice roll{1};
    int contests = 0;
    int large = 0;

    for (int round = 0; round < 150; ++round) {
        auto state = crowded_racks(roll);
        std::vector<node_id> failed;
        const domain_id dead = roll.percent(40) ? state.tree().leaves()[roll.below(5)] : tree::root;
        const std::uint32_t rate = roll.between(5, 45);
        for (const node_id each : state.tree().nodes()) {
            if (state.tree().leaf_of(each) == dead || roll.percent(rate)) failed.push_back(each);
        }
        const every_repair brute{state, failed};
        if (brute.slices() > every_repair::most_slices) continue;
        CAPTURE(round);
        const auto made = fail(state, failed);
        contests += mended(made).size() < made.repairs.size() ? 1 : 0;
        if (brute.slices() <= 6) CHECK(made.optimal);
        large += brute.slices() > 10 ? 1 : 0;
        CHECK(score_of(state, made) == brute.best());
    }
    CHECK(contests > 50);
    CHECK(large > 0);
}

}  // namespace
