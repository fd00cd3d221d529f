// This compiles and links only if rackfit::io brings the libraries that its headers use.

#include <string>

#include <nlohmann/json_fwd.hpp>
#include <yaml-cpp/yaml.h>

#include <rackfit/io/hostlist.hpp>

bool is_yaml_list(const std::string& text) {
    return YAML::Load(text).IsSequence();
}
