# shellcheck shell=bash
# Completes rackfit's commands and flags from its help, and anything else as a file.

_rackfit() {
    local typed=${COMP_WORDS[COMP_CWORD]} offered
    if ((COMP_CWORD == 1)); then
        offered=$("$1" --help 2>/dev/null |
            sed -nE '/^Examples:/q; s/^  (-.,)?([-a-z_]+) .*/\2/p')
    elif [[ $typed == -* ]]; then
        offered=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -nE 's/^  (-.,)?(--[-a-z0-9]+).*/\2/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${offered-}" -- "$typed")
}

complete -o default -F _rackfit rackfit
