#pragma once

#ifndef RACKFIT_ASSERT
#include <cassert>

/// Checks a precondition. A host may define this before including rackfit, the same way in every
/// translation unit. Data from outside is never asserted on: it is validated, and refused.
#define RACKFIT_ASSERT(condition) assert(condition)
#endif
