#!/usr/bin/env bash
# Builds the reference in build/reference. It fails if a public name has no comment.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/setup.sh

install_packages doxygen
RACKFIT_VERSION=$(project_version .)
export RACKFIT_VERSION=${RACKFIT_VERSION:?CMakeLists.txt gives no version}
rm -rf build/reference
mkdir -p build

# The first run only checks, more strictly than Doxygen does by itself.
doxygen - <<'EOF'
@INCLUDE     = docs/Doxyfile
INPUT_FILTER = "sed -f docs/reference/headers.sed -f docs/reference/check.sed"
EOF

rm -r build/reference
doxygen docs/Doxyfile
echo "The reference is build/reference/index.html"
