# shellcheck shell=bash
# Completes twinq's commands and options, which it reads from --help. Anything else is a file.

_twinq() {
    local program=${1/#\~\//$HOME/} word=$2 pattern help=(--help)
    if ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && $3 == help ]]; then
        pattern='s/^  ([a-z][a-z-]*) .*/\1/p; 1s/.*/--help --version/p'
    elif [[ $word == -* && " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]]; then
        pattern='s/^  (-., | {4})(--[a-z0-9-]+).*/\2/p'
        help=("${COMP_WORDS[1]}" --help)
    else
        COMPREPLY=()
        return
    fi
    mapfile -t COMPREPLY < <(
        compgen -W "$("$program" "${help[@]}" 2>/dev/null | sed -En "$pattern")" -- "$word"
    )
}

complete -o bashdefault -o default -F _twinq twinq
