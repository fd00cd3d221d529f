"""Builds and runs the host project of the tests against the package."""

from pathlib import Path

from conan import ConanFile
from conan.tools.build import can_run
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout


class RackfitTest(ConanFile):
    settings = ("os", "arch", "compiler", "build_type")
    generators = "CMakeDeps"

    def requirements(self) -> None:
        self.requires(self.tested_reference_str)

    def layout(self) -> None:
        cmake_layout(self, src_folder="../../../../tests/package/host")

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.user_presets_path = False  # It would be written among the sources.
        toolchain.cache_variables["WITH_IO"] = bool(self.dependencies["rackfit"].options.with_io)
        toolchain.generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def test(self) -> None:
        if can_run(self):
            self.run(f'"{Path(self.build_folder, self.cpp.build.bindir, "host")}"', env="conanrun")
