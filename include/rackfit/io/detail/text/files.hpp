#pragma once

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <istream>
#include <string>
#include <system_error>

#include <rackfit/io/detail/text/faults.hpp>
#include <rackfit/io/limits.hpp>

namespace rackfit::io::detail {

[[nodiscard]] inline std::string last_system_error() {
    return std::generic_category().message(errno);
}

[[nodiscard]] inline std::string read_stream(std::istream& input) {
    std::string bytes;
    std::array<char, 65'536> chunk{};
    while (input.read(chunk.data(), chunk.size()) || input.gcount() > 0) {
        const auto count = static_cast<std::size_t>(input.gcount());
        if (bytes.size() + count > max_input_bytes) reject_size();
        bytes.append(chunk.data(), count);
    }
    if (input.bad()) reject("cannot read it: ", last_system_error());
    return bytes;
}

[[nodiscard]] inline std::string read_file(const std::filesystem::path& path) {
    std::error_code unknown;
    if (const auto size = file_size(path, unknown); !unknown && size > max_input_bytes)
        reject_size();
    std::ifstream input{path, std::ios::binary};
    if (!input) reject("cannot open it: ", last_system_error());
    return read_stream(input);
}

}  // namespace rackfit::io::detail
