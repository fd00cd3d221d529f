# Doxygen 1.9 overlooks some missing comments. This rewrites those places so that it sees them.

# In a group it borrows the comment of another member, which is meant for untitled groups only.
/\\name /,/@}/ {
    /\\name /,/@{/s/.*//
    /@}/s/.*//
}

# It does not check a concept, so that becomes a variable.
s/^concept /inline constexpr bool /

# Nor a class with no members, so that gets one.
s|^\( *struct .*{\)};|\1 /** A member. */ int member; };|

# Nor enumerators, so they become the members of a struct.
/^ *enum .*{};/b
/^ *enum .*{.*};/ {
    s/ };/, };/
    b enumeration
}
/^ *enum .*{$/,/^ *};/!b
:enumeration
s/^\( *\)enum \(class \)\{0,1\}\([a-z0-9_]*\)[^{]*{/\1struct \3 {/
:enumerator
s/^\([^/]*[ {]\)\([A-Za-z][A-Za-z0-9_]*\)\( = [^,/]*\)\{0,1\},/\1int \2;/
t enumerator
