"""Packages the checkout that it lies in: `conan create cmake/ports/conan`."""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.files import copy


class Rackfit(ConanFile):
    name = "rackfit"
    description = "Places jobs on rack-scale GPU clusters"
    license = "MIT"
    topics = ("scheduling", "placement", "gpu", "header-only")
    package_type = "header-library"
    settings = ("os", "arch", "compiler", "build_type")
    options = {"with_io": [True, False]}
    default_options = {"with_io": False}
    no_copy_source = True

    @property
    def _checkout(self) -> Path:
        return Path(self.recipe_folder).parents[2]

    def set_version(self) -> None:
        build = (self._checkout / "CMakeLists.txt").read_text(encoding="utf-8")
        self.version = re.findall(r"project\(rackfit VERSION ([\d.]+)", build)[0]

    def export_sources(self) -> None:
        for pattern in ("include/*", "LICENSE"):
            copy(self, pattern, self._checkout, self.export_sources_folder)

    def requirements(self) -> None:
        self.requires("boost/[>=1.74 <2]")
        self.requires("range-v3/[>=0.12 <1]")
        if self.options.with_io:
            self.requires("nlohmann_json/[>=3.11 <4]")
            self.requires("yaml-cpp/[>=0.7 <1]")

    def validate(self) -> None:
        check_min_cppstd(self, 20)

    def package_id(self) -> None:
        self.info.clear()

    def package(self) -> None:
        copy(self, "include/*", self.source_folder, self.package_folder)
        copy(self, "LICENSE", self.source_folder, Path(self.package_folder, "licenses"))

    def package_info(self) -> None:
        self._offer("rackfit", "rackfit", ["boost::headers", "range-v3::range-v3"])
        if self.options.with_io:
            needs = ["rackfit", "nlohmann_json::nlohmann_json", "yaml-cpp::yaml-cpp"]
            self._offer("io", "rackfit-io", needs)

    def _offer(self, name: str, pkg_config_name: str, needs: list[str]) -> None:
        """A component, under the names that `cmake --install` gives it."""
        component = self.cpp_info.components[name]
        component.set_property("cmake_target_name", f"rackfit::{name}")
        component.set_property("pkg_config_name", pkg_config_name)
        component.requires = needs
        component.bindirs = []
        component.libdirs = []
