#!/usr/bin/env bash
# Installs the package in an environment of its own, and tests it. Any arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."
source cmake/setup.sh
package=$(python_environment)
PYTHONDONTWRITEBYTECODE=1 exec "$package/bin/pytest" -p no:cacheprovider tests/python "$@"
