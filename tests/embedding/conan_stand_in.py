"""An empty Conan package, which stands for a library that the system has."""

from conan import ConanFile


class StandIn(ConanFile):
    def package_info(self):
        info = self.cpp_info.components["headers"] if self.name == "boost" else self.cpp_info
        info.includedirs = []
        info.system_libs = ["yaml-cpp"] if self.name == "yaml-cpp" else []
