#include <algorithm>
#include <csignal>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <optional>
#include <string>

#include <doctest/doctest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rackfit/io/load.hpp>
#include <rackfit/rackfit.hpp>

#include "scratch_folder.hpp"
#include "support/racks.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;

/// It has a value other than the default for all that a state can hold.
io::state full_state() {
    basic_cluster<std::string> state{nvl36x2(3, {.domains_per_block = 2})};
    for (const node_id node : node_range{0, 40}) state.set_tag(node, "gb300 \"new\"").value();
    const request wanted{.nodes = 8,
                         .slice = 2,
                         .spares = 1,
                         .spread = true,
                         .min_nodes = 4,
                         .duration = max_seconds,
                         .slice_level = "rack",
                         .within = "block",
                         .exclusive = "rack",
                         .at_most = {{"domain", 2}},
                         .groups = {{"domain", 4}, {"block", 4}},
                         .selector = {{"gb300 \"new\""}, {"gb300 \"new\"", "b"}, {"c"}}};
    const job_terms terms{true, -3, max_cost, 100, 30, "\xC3\xA9quipe", move_record{90, 7}};
    state.commit("line\nbreak", place(state, wanted).value(), terms).value();
    const placement lent{{.borrow = true}, {state.jobs().begin()->roles[0].spares[0]}};
    state.adopt({"", {lent, {{2, 2}, {no_node, node_id{40}}}}}).value();
    state.set_down(node_id{0}).value();
    state.set_cordoned(node_id{41}).value();
    state.add_hold({"h", {node_id{42}, node_id{1}}}).value();
    state.set_reserve(2).value();
    return {state};
}

std::string with_members(const std::string& members) {
    return R"({"format": 1, "levels": ["rack", "node"],
               "topology": [{"name": "A", "nodes": "a[1-4]"}],)" +
           members + "}";
}

TEST_CASE("a state is the same after it is saved and loaded") {
    const io::state saved = full_state();
    const std::string text = io::to_text(saved).value();
    const auto read = io::parse(text).value();
    const auto& state = read.state.cluster;
    CHECK(read.format == io::format::state);
    CHECK(state.tree().hierarchy() == saved.cluster.tree().hierarchy());
    CHECK(std::ranges::equal(state.jobs(), saved.cluster.jobs()));
    CHECK(state.holds() == saved.cluster.holds());
    CHECK(state.free_nodes() == saved.cluster.free_nodes());
    CHECK(state.unavailable() == saved.cluster.unavailable());
    CHECK(state.nodes_tagged("gb300 \"new\"").size() == 40);
    CHECK(io::to_text(read.state).value() == text);
}

TEST_CASE("a cluster of numbered jobs is saved as it is, under the longest name") {
    const support::scratch_folder folder;
    const auto file = folder.path() / std::string(255, 's');
    rackfit::cluster saved{support::blocks_of({{4}})};
    saved.commit(7, {.nodes = {node_id{2}}}).value();
    REQUIRE(io::save(saved, file));
    const rackfit::cluster read = io::load<std::uint64_t>(file).value().state.cluster;
    CHECK(std::ranges::equal(read.jobs(), saved.jobs()));
}

TEST_CASE("an unknown domain stays unknown, even beside a known one of its name") {
    const auto named =
        from_paths({.levels = {{"rack"}, {"node"}}}, {{"x", "a"}, {std::nullopt, "x"}});
    const io::state saved{basic_cluster<std::string>{named.value()}};
    const auto read = io::parse(io::to_text(saved).value()).value();
    const tree& shape = read.state.cluster.tree();
    CHECK_FALSE(shape.is_unknown(shape.leaves()[0]));
    CHECK(shape.is_unknown(shape.leaves()[1]));
}

TEST_CASE("jobs may be numbered, beyond what a double holds") {
    const auto with_id = [](const std::string& id) {
        return io::parse<std::uint64_t>(
            with_members(R"("jobs": [{"nodes": 1, "placement": "a1", "id": ")" + id + "\"}]"));
    };
    CHECK(with_id("18446744073709551615").value().state.cluster.find_job(UINT64_MAX) != nullptr);
    support::check_invalid(with_id("18446744073709551616"), "is not a job number");
    support::check_invalid(with_id("07"), "is not a job number");
}

TEST_CASE("a fault in a state has the file, the line, the place and the cause") {
    const auto check_member = [](const std::string& member, const std::string& cause) {
        support::check_invalid(io::parse(with_members("\n" + member), {"s"}), "s:3: " + cause);
    };
    const auto check_job = [&](const std::string& members, const std::string& cause) {
        check_member(R"("jobs": [{"id": "J", "placement": "a1", )" + members + "}]", cause);
    };
    check_member(R"("down": ["a1", "a5"])", "down[1]: there is no node 'a5'");
    check_member(R"("dwon": [])", "dwon: no such key");
    check_member(R"("format": 1)", "the key 'format' is given twice");
    check_member(R"("down": [,])", "not valid JSON");
    check_member(R"("down": )" + std::string(1000, '['), "nested more than 40 deep");
    check_member(R"("reserve": 4)", "reserve: 4 would leave no node");
    check_job(R"("nodes": 1.5)", "jobs[0].nodes: must be a whole number from 1 to 4194304");
    check_job(R"("nodes": 4294967297)", "jobs[0].nodes: must be a whole number");
    check_job(R"("nodes": 2)", "jobs[0].placement: it has 1 rank for 2 nodes");
    check_job(R"("nodes": 1, "within": "row")", "jobs[0].within: there is no level 'row'");
    check_job(R"("nodes": 1}, {"id": "K", "nodes": 1, "placement": "a1")",
              "jobs[1]: node 'a1' belongs to job 'J'");
    support::check_invalid(io::parse(R"({"format": 2})"), "reads format 1 only");
    support::check_invalid(io::parse(R"({"format": "1"})"), "format: must be a number");
    support::check_invalid(io::parse("// exported\n{}"), "input:1: not valid JSON");
    support::check_invalid(io::parse(" \n"), "input:1: it is empty");
}

TEST_CASE("saving replaces the target of a link, keeps its permissions, and leaves no other file") {
    namespace fs = std::filesystem;
    const support::scratch_folder folder;
    const fs::path file = folder.path() / "state.json";
    const fs::path link = folder.path() / "link";
    const fs::perms private_mode = fs::perms::owner_read | fs::perms::owner_write;
    create_symlink(file.filename(), link);
    SUBCASE("the target exists") {
        folder.write("state.json", "old");
        permissions(file, private_mode);
        REQUIRE(io::save(full_state(), link));
        CHECK(fs::status(file).permissions() == private_mode);
    }
    SUBCASE("the target does not exist yet") {
        REQUIRE(io::save(full_state(), link));
    }
    CHECK(is_symlink(link));
    CHECK(io::load(file).value().state.cluster.jobs().size() == 2);
    CHECK(std::distance(fs::directory_iterator{folder.path()}, {}) == 2);
}

TEST_CASE("a process that is killed half way through saving leaves the old state to be read") {
    const support::scratch_folder folder;
    const auto file = folder.path() / "state.json";
    const io::state next = full_state();
    REQUIRE(io::save(support::empty_racks(1), file));

    const pid_t child = ::fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        const rlimit some_bytes{100, 100};
        ::setrlimit(RLIMIT_FSIZE, &some_bytes);
        (void)std::signal(SIGXFSZ, [](int) { (void)std::raise(SIGKILL); });
        ::_exit(io::save(next, file) ? 0 : 1);
    }
    int ending = 0;
    REQUIRE(::waitpid(child, &ending, 0) == child);
    CHECK(WIFSIGNALED(ending));
    CHECK(io::load(folder.path()).value().state.cluster.free_count() == 18);
}

TEST_CASE("a state that cannot be saved is an error, and the old file stays") {
    const support::scratch_folder folder;
    io::state saved = full_state();
    support::check_invalid(io::save(saved, folder.path() / "absent" / "s"), "cannot write it");
    create_directory(folder.path() / "folder");
    support::check_invalid(io::save(saved, folder.path() / "folder"), "not a regular file");
    create_symlink("loop", folder.path() / "loop");
    support::check_invalid(io::save(saved, folder.path() / "loop"), "cannot write it");

    folder.write("s", "old");
    saved.cluster.set_tag(node_id{0}, "\xFF").value();
    support::check_invalid(io::save(saved, folder.path() / "s"), "not valid UTF-8");
    CHECK(file_size(folder.path() / "s") == 3);
}

}  // namespace
