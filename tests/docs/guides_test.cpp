// The C++ of the manual, which check.py finds here line for line, and of the calls that it names.

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/capacity/sizing.hpp>
#include <rackfit/defrag/execute.hpp>
#include <rackfit/io/load.hpp>
#include <rackfit/rackfit.hpp>
#include <rackfit/repair/carry_over.hpp>
#include <rackfit/repair/repair.hpp>
#include <rackfit/topology/edit.hpp>

#include "io/scratch_folder.hpp"

namespace {

using lines = std::vector<std::string>;

/// Notes what it is told to do.
struct guided_host {
    lines told;

    void log(const std::string& message) { told.push_back(message); }
    void start(std::uint64_t job, rackfit::node_span nodes) {
        note("start on " + std::to_string(nodes.size()) + " nodes:", job);
    }
    void stop(std::uint64_t job) { note("stop", job); }
    void carry_out(const rackfit::step& step) { note("move", step.job); }
    void restart(std::uint64_t job, const rackfit::role_list& /*roles*/) { note("restart", job); }
    void note(const std::string& what, std::uint64_t job) { log(what + ' ' + std::to_string(job)); }
};

/// Ends the jobs whose time is up.
struct waiting_host {
    rackfit::cluster* cluster;
    std::set<std::uint64_t> ended{};

    std::int64_t wait_until(std::int64_t time) {
        for (const rackfit::job& each : cluster->jobs()) {
            if (*each.terms.start + *each.roles[0].request.duration <= time) ended.insert(each.id);
        }
        for (const std::uint64_t job : ended) cluster->release(job);
        return time;
    }
};

/// A scratch folder that is the current one while it lasts.
class current_folder : public support::scratch_folder {
public:
    current_folder() { std::filesystem::current_path(path()); }
    current_folder(const current_folder&) = delete;
    current_folder& operator=(const current_folder&) = delete;

    ~current_folder() {
        std::error_code ignored;
        std::filesystem::current_path(before_, ignored);
    }

private:
    std::filesystem::path before_ = std::filesystem::current_path();
};

rackfit::placement run_job(rackfit::cluster& cluster, std::uint64_t job,
                           const rackfit::request& wanted, const rackfit::job_terms& terms = {}) {
    const rackfit::placement placed = place(cluster, wanted).value();
    cluster.commit(job, placed, terms).value();
    return placed;
}

}  // namespace

TEST_CASE("guide: read your cluster") {
    const current_folder folder;
    folder.write("topology.conf", "BlockName=r0 Nodes=gpu[01-18]\n");
    folder.write("sinfo.txt", "NODELIST STATE\ngpu07 down\ngpu[01-06,08-18],login1 idle\n");
    guided_host host;

    auto read = rackfit::io::reader{}.load("topology.conf").load("sinfo.txt").finish().value();
    for (const auto& warning : read.warnings) host.log(warning);
    auto& cluster = read.state.cluster;

    CHECK(cluster.free_count() == 17);
    REQUIRE(host.told.size() == 1);
    CHECK(host.told[0].find("login1") != std::string::npos);
}

TEST_CASE("guide: place and release a job") {
    rackfit::cluster cluster{rackfit::nvl72(3)};
    guided_host host;
    for (const std::uint64_t job : {1U, 2U}) {
        const auto placed = rackfit::place(cluster, {.nodes = 32, .slice = 16, .spares = 1});
        if (placed) {
            cluster.commit(job, *placed, {.movable = true}).value();
            host.start(job, placed->nodes);
        } else {
            host.log(placed.error().message(cluster.topology()));
        }
    }
    REQUIRE(host.told.size() == 2);
    CHECK(host.told[0] == "start on 32 nodes: 1");
    CHECK(host.told[1].starts_with("1 of 2 slices fit"));
    cluster.release(1);
    CHECK(cluster.free_count() == 54);
}

TEST_CASE("guide: start a large job with backfill") {
    for (const std::int64_t duration : {50, 500}) {
        rackfit::cluster cluster{rackfit::nvl72(1)};
        waiting_host host{&cluster};
        const std::uint64_t first_job = 1;
        const std::uint64_t big_job = 2;
        const std::uint64_t small_job = 3;
        const rackfit::request big{.nodes = 18, .slice = 18, .duration = 1000};
        const rackfit::request small{.nodes = 4, .duration = duration};
        run_job(cluster, first_job, {.nodes = 10, .duration = 100}, {.start = 0});
        std::int64_t now = 10;

        const auto planned = rackfit::earliest(cluster, big, {.now = now}).value();
        cluster.add_hold(hold_for("big", planned)).value();

        // A small job enters the held nodes only if it ends by planned.during.from.
        if (const auto placed = rackfit::place(cluster, small, {.now = now}))
            cluster.commit(small_job, *placed, {.start = now}).value();

        now = host.wait_until(planned.during.from);  // The jobs in the way end, and are released.
        cluster.commit(big_job, planned, {.start = now}, {.hold = "big"}).value();
        cluster.release_hold("big");

        CHECK(host.ended ==
              (duration == 50 ? std::set{first_job, small_job} : std::set{first_job}));
        CHECK(cluster.find_job(big_job)->terms.start == 100);
        CHECK(cluster.holds().empty());
    }
}

TEST_CASE("guide: mend a failure") {
    rackfit::cluster cluster{rackfit::nvl72(1)};
    guided_host host;
    const std::vector failed_nodes{
        run_job(cluster, 1, {.nodes = 17, .slice = 17, .spares = 1}).nodes[0]};
    run_job(cluster, 2, {.borrow = true});

    const auto plan = rackfit::plan_repair(cluster, failed_nodes).value();
    rackfit::commit(cluster, plan).value();
    for (const auto& borrower : plan.reclaimed_from) host.stop(borrower.id);
    for (const auto& step : plan.steps) host.carry_out(step);
    for (const auto& repair : plan.repairs) {
        if (repair.status == rackfit::status::ok) host.restart(repair.job, repair.to);
    }

    CHECK(host.told == lines{"stop 2", "restart 1"});
    CHECK(damaged_slices(cluster).empty());
}

TEST_CASE("guide: drain a rack") {
    rackfit::cluster cluster{rackfit::nvl72(2)};
    run_job(cluster, 1, {.nodes = 6, .slice = 6}, {.movable = true});
    const rackfit::domain_id rack = cluster.tree().leaves()[0];

    const auto plan = rackfit::plan_defrag(cluster, rackfit::drain{.domains = {rack}}).value();
    rackfit::commit(cluster, plan).value();

    CHECK(plan.steps.size() == 1);
    CHECK(cluster.free_count(rack) == 0);
    CHECK(cluster.free_count() == 12);
}

TEST_CASE("guide: change the topology") {
    rackfit::cluster cluster{rackfit::nvl72(4)};
    run_job(cluster, 1, {.nodes = 16, .slice = 16});

    const rackfit::topology_edit edit{.put = {{"node7", {"block0", "rack3"}}}};
    auto carried = rackfit::carry_over(cluster, edited(cluster.topology(), edit).value()).value();
    cluster = std::move(carried.cluster);
    const auto plan = rackfit::plan_repair(cluster, carried.damaged).value();

    REQUIRE(carried.damaged.size() == 1);
    CHECK(carried.damaged[0].strays == 1);
    commit(cluster, plan).value();
    CHECK(damaged_slices(cluster).empty());
}

TEST_CASE("guide: save and restart") {
    const current_folder folder;
    rackfit::io::state state{rackfit::basic_cluster<std::string>{rackfit::nvl72(1)}};
    state.cluster.set_down(rackfit::node_id{3}).value();

    rackfit::io::save(state, "state.json").value();
    const rackfit::io::state again = rackfit::io::load("state.json").value().state;

    CHECK(again.cluster.free_count() == 17);
    CHECK(again.cluster.is(rackfit::node_id{3}, rackfit::node_flag::down));
}

TEST_CASE("guide: choose a slice size") {
    const rackfit::fleet racks{.racks = {{.racks = 128, .size = 18}}, .unavailability = 0.02};
    const auto slice = rackfit::compare_slices(racks).value().recommended.slice;

    CHECK(slice == 16);
}
