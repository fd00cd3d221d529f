/// \file
/// The compiled part of the Python package. It answers the messages of `rackfit serve` in the
/// caller's process, so that a word means the same in Python, in a message and on the command line.

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <rackfit/core/version.hpp>
#include <rackfit/io/hostlist.hpp>
#include <rackfit/topology/presets.hpp>

#include "protocol.hpp"

namespace {

namespace io = rackfit::io;
namespace nb = nanobind;

template <class T>
T value_of(rackfit::result<T> outcome) {
    if (!outcome) io::reject(outcome.error().message());
    return std::move(*outcome);
}

/// The calls of several threads take turns, since they are made without the GIL.
class shared_session {
public:
    std::string answer(const std::string& message) {
        const std::scoped_lock turn{mutex_};
        return cli::answer_line(session_, message);
    }

    std::unique_ptr<shared_session> copy() {
        const std::scoped_lock turn{mutex_};
        auto twin = std::make_unique<shared_session>();
        twin->session_.replace(session_.state());
        return twin;
    }

    void save(const std::filesystem::path& path) {
        const std::scoped_lock turn{mutex_};
        if (const auto saved = io::save(session_.state(), path); !saved)
            io::reject(saved.error().message());
    }

private:
    std::mutex mutex_;
    cli::session session_{cli::files_by::path};
};

/// The state file of an empty cluster.
template <std::invocable Preset>
std::string state_of(Preset preset) {
    try {
        return value_of(io::to_text(cli::cluster{preset()}));
    } catch (const rackfit::bad_result_access& fault) {
        io::reject(fault.what());
    }
}

}  // namespace

NB_MODULE(_core, core) {
    using count = std::uint32_t;
    constexpr nb::call_guard<nb::gil_scoped_release> without_gil{};

    core.attr("version") = RACKFIT_VERSION;
    const nb::exception<io::bad_input> invalid{core, "InvalidError", PyExc_ValueError};
    nb::class_<shared_session>(core, "Session")
        .def(nb::init())
        .def("answer", &shared_session::answer, without_gil)
        .def("copy", &shared_session::copy, without_gil)
        .def("save", &shared_session::save, without_gil);

    core.def("nvl72", [](count racks, count per_block, count bandwidth) {
        return state_of([&] { return rackfit::nvl72(racks, {per_block, bandwidth}); });
    });
    core.def("nvl36x2", [](count domains, count per_block, count bandwidth) {
        return state_of([&] { return rackfit::nvl36x2(domains, {per_block, bandwidth}); });
    });
    core.def("nvl_multi_rack", [](count domains, count racks, count per_block, count bandwidth) {
        return state_of(
            [&] { return rackfit::nvl_multi_rack(domains, racks, {per_block, bandwidth}); });
    });
    core.def("hgx", [](count servers, count per_block, count bandwidth) {
        return state_of([&] { return rackfit::hgx(servers, {per_block, bandwidth}); });
    });
    core.def("expand_hostlist",
             [](const std::string& list) { return value_of(io::expand_hostlist(list)); });
    core.def("compress_hostlist", [](const std::vector<std::string>& names) {
        return value_of(io::compress_hostlist(names));
    });
}
