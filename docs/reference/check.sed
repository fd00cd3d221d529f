# Doxygen overlooks a missing comment in two places. This makes it look there too.

# In a group it borrows the comment of another member, which is meant for untitled groups only.
/\\name /,/@}/ {
    /\\name /,/@{/s/.*//
    /@}/s/.*//
}

# It does not check the macros and global names of a file that has no comment itself.
s|^#pragma once|/// \\file|
