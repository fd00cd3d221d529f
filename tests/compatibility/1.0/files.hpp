#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <rackfit/io/hostlist.hpp>
#include <rackfit/io/items.hpp>
#include <rackfit/io/load.hpp>
#include <rackfit/io/slurm_request.hpp>
#include <rackfit/io/state.hpp>
#include <rackfit/io/trace.hpp>
#include <rackfit/io/write_placement.hpp>
#include <rackfit/io/write_topology.hpp>

#include "support.hpp"

namespace release_1_0 {

namespace io = rf::io;

inline void use_other_formats() {
    const auto read =
        io::reader{{.topology = "", .levels = {}}}
            .parse("SwitchName=A Nodes=a[1-2]\nSwitchName=B Nodes=b1\n", {.name = "conf"})
            .parse("b1 down\n")
            .finish();
    expect(read.value().format == io::format::slurm_conf && read->state.cluster.free_count() == 2);
    const rf::topology& racks = read->state.cluster.topology();
    for (const auto& text :
         {io::to_topology_conf(racks, io::slurm_form::tree), io::to_topology_yaml(racks)})
        expect(io::parse(text.value())->state.cluster.tree().leaves().size() == 2);
    expect(!io::to_graphviz(racks).empty() && io::parse("{").status() == status::invalid);

    const rf::node_list ranks{node_id{0}, node_id{1}};
    expect(*io::to_hostlist(racks, ranks) == "a[1-2]" &&
           *io::to_host_file(racks, ranks) == "a1\na2\n");
    expect(io::to_imex_files(racks, ranks)->size() == 1 &&
           io::to_node_affinity(racks, ranks).has_value());
    expect(io::compress_hostlist(io::expand_hostlist("n[08-10]").value()).value() == "n[08-10]");
    expect(
        io::to_request(racks.tree(), {.nodes = 4, .segment = 2, .spread_segments = true})->spread);

    expect(io::parse_items("2\n10\n6\n4\n")->rows.at(0).size.at(0) == 6);
    expect(io::parse_trace("nodes,duration\n4,60\n")->jobs.at(0).seconds == 60);
    expect(io::parse_faults("node,start,end\nn1,0,60\n")->servers.at(0) == "n1");
}

/// The state's fields still mean what they did.
inline void check_saved_cluster(const rf::basic_cluster<std::string>& cluster) {
    const auto node = [&](const char* name) { return cluster.topology().find_node(name).value(); };
    const rf::tree& shape = cluster.tree();
    expect(shape.hierarchy() ==
           rf::hierarchy{{{"block", 50}, {"rack", 1800}, {"node", 1800}}, "rack", 25, 4});
    expect(shape.leaves().size() == 10 && shape.is_unknown(shape.leaf_of(node("x1"))));
    expect(cluster.is(node("a6"), rf::node_flag::down) &&
           cluster.is(node("b6"), rf::node_flag::cordoned));
    expect(cluster.has_tag(node("x1"), "slow") && cluster.reserve() == 1 &&
           cluster.free_count() == 3);
    expect(cluster.capacity(node("c5")) ==
           rf::node_capacity{8, 96'000, std::int64_t{1} << 52, {{"adapter", 4}}});
    expect(cluster.find_hold("firmware")->during == rf::period{90'000, 93'600});

    const auto& train = *cluster.find_job("train");
    expect(
        train.roles[0] ==
        rf::placement{.request = {.nodes = 4,
                                  .slice = 2,
                                  .spares = 1,
                                  .spread = true,
                                  .min_nodes = 4,
                                  .duration = 7200,
                                  .slice_level = "rack",
                                  .within = "block",
                                  .at_most = {{"rack", 2}},
                                  .groups = {{"block", 4}},
                                  .selector = {{"partition=train"}, {"gb200", "gb300"}, {"slow"}}},
                      .nodes = {node("a2"), node("a1"), node("b1"), node("b2")},
                      .spares = {node("a3"), node("b3")}});
    expect(train.terms == rf::job_terms{.movable = true,
                                        .priority = -7,
                                        .cost = std::int64_t{1} << 40,
                                        .checkpoint = 900,
                                        .restart = 60,
                                        .owner = "vision",
                                        .last_move = rf::move_record{800, 5},
                                        .start = 100});
    expect(cluster.is_borrowing(node("a3")) && cluster.is(node("d3"), rf::node_flag::fenced));
    const rf::placement& role = cluster.find_job("serve")->roles[1];
    expect(role.nodes[1] == rf::no_node && role.request.bonds.at(0) == rf::bond{0, "block", 1});
    const rf::placement& tenant = cluster.find_job("notebook")->roles[0];
    expect(tenant.gpus == 0b100'0010 &&
           tenant.request.portion == rf::portion{2, 500, 8000, 64, {{"adapter", 1}}});
}

inline void check_saved_plans(const std::vector<rf::basic_execution<std::string>>& plans) {
    const auto& room = plans.at(0).rest;
    expect(room.is_gang && room.placements.size() == 2 && !room.optimal && room.time == 1000);
    expect(room.cost == 11 && room.lower_bound == 9 && room.wave_count() == 3);
    expect(room.steps.at(3).kind == rf::step_kind::resume &&
           room.steps[3].after == std::vector{1U, 2U});
    expect(plans[0].arrivals.at(0).id == "waiting" && plans[0].arrivals[0].terms.priority == 3);
    const auto& steps = plans.at(1).rest.steps;
    expect(steps.at(0).from.size() == 2 && steps.at(1).to[0].gpus == 0b11 &&
           steps.at(2).to[0].spares.size() == 2);
    const auto& past = plans.at(1).history;
    expect(past.stopped.at(0) == "halted" && past.exempt.at(0) == "alone" &&
           past.avoided.size() == 1);
    expect(past.paid.at(0).owner == "speech" && plans[1].derailed &&
           plans[1].rest.drained.size() == 1);
    expect(plans.at(2).rest.gained == 1 && plans[2].rest.opened.nodes.size() == 2);
}

inline void use_paths(const std::filesystem::path& scratch) {
    rf::cluster numbered = small_racks(1);
    numbered.commit(7, slice_at(0, 2)).value();
    io::save(numbered, scratch).value();
    expect(*io::load<std::uint64_t>(scratch)->state.cluster.find_job(7) == *numbered.find_job(7));

    std::ofstream{scratch} << "node,start,end,gpus\nn1,0,60,16\n";
    expect(io::load_trace(scratch, {.gpus_per_node = 8})->jobs.at(0).nodes == 2);
    expect(io::load_faults(scratch)->faults.at(0).end == 60);
    expect(io::load_items(scratch, {.resources = {"gpus"}})->rows.at(0).size.at(0) == 16);
}

inline void use_files(const std::filesystem::path& state_file,
                      const std::filesystem::path& scratch) {
    use_other_formats();
    use_paths(scratch);
    const io::loaded<> read = io::load(state_file).value();
    expect(read.format == io::format::state);
    check_saved_cluster(read.state.cluster);
    check_saved_plans(read.state.plans);
    io::save(read.state, scratch).value();
    const io::state again = io::load(scratch).value().state;
    expect(again.plans == read.state.plans && *io::to_text(again) == *io::to_text(read.state));
}

}  // namespace release_1_0
