// A host that was written against rackfit 1.0.0, and must work with every later release.
// Usage: consumer STATE_FILE SCRATCH_FILE

#include <exception>
#include <iostream>

#include "files.hpp"
#include "models.hpp"
#include "moves.hpp"
#include "placing.hpp"
#include "trees.hpp"

static_assert(RACKFIT_VERSION_MAJOR >= 1);

int main(int argc, char** argv) {
    try {
        release_1_0::expect(argc == 3);
        release_1_0::use_trees();
        release_1_0::use_placement();
        release_1_0::use_moves();
        release_1_0::use_models();
        release_1_0::use_files(argv[1], argv[2]);
        return 0;
    } catch (const std::exception& fault) {
        std::cerr << fault.what() << '\n';
        return 1;
    }
}
