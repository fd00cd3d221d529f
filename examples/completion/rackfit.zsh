#compdef rackfit
# Completes rackfit's commands and flags from its help, and anything else as a file.

local -a offered
local summary='( .*  ([^ ].*))?.*'
if ((CURRENT == 2)); then
    offered=(${(f)"$($words[1] --help 2>/dev/null |
        sed -nE "/^Examples:/q; s/^  (-.,)?([-a-z_]+)$summary/\2:\4/p")"})
    _describe command offered
elif [[ $PREFIX == -* ]]; then
    offered=(${(f)"$($words[1] $words[2] --help 2>/dev/null |
        sed -nE "s/^  (-.,)?(--[-a-z0-9]+)$summary/\2:\4/p")"})
    _describe flag offered
else
    _files
fi
