# Adds the comments that would be the same everywhere, and so are not kept in the headers.

# Doxygen lists and checks the macros and global names only of a file that has a comment.
s|^#pragma once|/** \\file */|

/@{/,/@}/!{
    /friend .*operator[<=>]*(.*) = default;$/s|$| ///< Compares every member.|
}
