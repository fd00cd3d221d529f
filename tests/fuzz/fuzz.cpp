/// \file
/// The libFuzzer targets of the readers, which run.sh runs. They share one program, since the
/// readers are slow to compile: `--target=NAME` chooses one, and seeds/NAME has its first inputs.
///
/// Beside what the sanitizers find, a target fails if an exception escapes, if a fault does not
/// name its source, or if what was read does not survive being written and read again.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <rackfit/io/hostlist.hpp>
#include <rackfit/io/items.hpp>
#include <rackfit/io/load.hpp>
#include <rackfit/io/trace.hpp>

namespace {

namespace io = rackfit::io;
using io::detail::syntax;

void require(bool holds, std::string_view what) {
    if (holds) return;
    std::cerr << "failed: " << what << '\n';
    std::abort();
}

template <class Result>
void check_fault(const Result& outcome) {
    if (outcome) return;
    const std::string message = outcome.error().message();
    require(outcome.status() == rackfit::status::invalid && message.starts_with("input"), message);
}

/// A few bytes can rightly name millions of nodes, and the fuzzer would spend its time on those.
bool names_too_many(std::string_view text) {
    const auto bytes = io::detail::guarded([&] { return io::detail::plain_text(text); });
    if (!bytes) return false;
    for (const std::string_view word : io::detail::words(*bytes, "\n\"")) {
        const auto list = io::detail::guarded([&] { return io::detail::hostlist_pattern{word}; });
        if (list && list->size().hosts > 500) return true;
    }
    return false;
}

bool fuzz_hostlist(std::string_view text) {
    const auto names = io::expand_hostlist(text);
    if (!names) return true;
    const auto list = io::compress_hostlist(*names);
    require(!list || io::expand_hostlist(*list).value() == *names, "the hostlist changed");
    return true;
}

bool fuzz_items(std::string_view text) {
    check_fault(io::parse_items(text));
    return true;
}

bool fuzz_trace(std::string_view text) {
    const auto read = io::parse_trace(text);
    check_fault(read);
    return !read || read->jobs.size() < 1000;
}

bool fuzz_faults(std::string_view text) {
    check_fault(io::parse_faults(text));
    return true;
}

/// An input that has become another format is read too, but is kept out of the corpus.
template <syntax... Own>
bool fuzz_cluster(std::string_view text) {
    io::reader reader;
    if (text.size() % 2 == 1) reader.parse("BlockName=r0 Nodes=n[1-4]\nBlockName=r1 Nodes=n[5-8]");
    auto read = io::parse(text);
    check_fault(read);
    if (!read && text.size() % 2 == 1) read = reader.parse(text).finish();
    check_fault(read);
    if (read) {
        const auto saved = to_text(read->state);
        require(saved.has_value(), "the state cannot be saved");
        const auto again = io::parse(*saved);
        require(again.has_value(), again ? "" : again.error().message());
        require(to_text(again->state).value() == *saved, "the state changed");
    }
    const auto kind = io::detail::guarded(
        [&] { return io::detail::recognise(io::detail::plain_text(text), "").first; });
    return kind && ((*kind == Own) || ...);
}

struct fuzz_target {
    std::string_view name;
    bool (*run)(std::string_view);
};

constexpr std::array targets{
    fuzz_target{"faults", fuzz_faults},
    fuzz_target{"hostlist", fuzz_hostlist},
    fuzz_target{"inventory", fuzz_cluster<syntax::table>},
    fuzz_target{"items", fuzz_items},
    fuzz_target{"kubernetes", fuzz_cluster<syntax::json, syntax::yaml>},
    fuzz_target{"nvidia_smi", fuzz_cluster<syntax::nvidia_smi>},
    fuzz_target{"scontrol", fuzz_cluster<syntax::pairs>},
    fuzz_target{"slurm_columns", fuzz_cluster<syntax::columns>},
    fuzz_target{"slurm_conf", fuzz_cluster<syntax::pairs>},
    fuzz_target{"slurm_json", fuzz_cluster<syntax::json>},
    fuzz_target{"slurm_yaml", fuzz_cluster<syntax::yaml>},
    fuzz_target{"state", fuzz_cluster<syntax::json>},
    fuzz_target{"trace", fuzz_trace},
};

const fuzz_target* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's own.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    for (const std::string_view argument : std::span{*argv, static_cast<std::size_t>(*argc)}) {
        for (const fuzz_target& each : targets) {
            if (argument == io::detail::text("--target=", each.name)) chosen = &each;
        }
    }
    require(chosen != nullptr, "--target= must name a folder of tests/fuzz/seeds");
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string text(data, data + size);
    return !names_too_many(text) && chosen->run(text) ? 0 : -1;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
