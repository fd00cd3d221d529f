# What Doxygen reads of a header. It adds the comments that would be the same everywhere.

# Doxygen lists and checks the macros and global names only of a file that has a comment.
s|^#pragma once|/** \\file */|

/@{/,/@}/!{
    /friend .*operator[<=>]*(.*) = default;$/s|$| ///< Compares every member.|
}

# The comment after the start of a group is the first member's, but would be read as the group's.
s|/// @{$|/** @{ */|

# The handles of the C interface are only declared, and Doxygen lists no struct without a body.
s/^\(struct rackfit_[a-z_]*\);/\1 {};/
