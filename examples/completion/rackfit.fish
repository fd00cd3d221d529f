# Completes rackfit's commands and flags from its help, and anything else as a file.

function __rackfit_offer --argument-names pattern
    set --local typed (commandline --tokenize --current-process --cut-at-cursor)
    command $typed[1] $typed[2] --help 2>/dev/null |
        sed -nE "/^Examples:/q; s/^  (-.,)?($pattern)( .*  ([^ ].*))?.*/\2\t\4/p"
end

complete rackfit --condition __fish_is_first_arg --no-files --arguments '(__rackfit_offer "[-a-z_]+")'
complete rackfit --condition 'not __fish_is_first_arg; and string match -q -- "-*" (commandline -t)' \
    --arguments '(__rackfit_offer "--[-a-z0-9]+")'
