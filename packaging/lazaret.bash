# Completion for lazaret, from its own --help. Anything else completes as a file.
# shellcheck shell=bash

_lazaret() {
    local current=${COMP_WORDS[COMP_CWORD]} words=("${COMP_WORDS[1]}") choices
    [[ ${COMP_WORDS[2]:-} =~ ^[a-z]+$ ]] && words+=("${COMP_WORDS[2]}")

    if ((COMP_CWORD == 1)); then
        choices=$("$1" --help | sed -n 's/^  \([a-z][^ ]*\).*/\1/p' | uniq)
    elif [[ $current == -* ]]; then
        choices=$("$1" "${words[@]}" --help 2>/dev/null | sed -n 's/^  \(--[^ ]*\).*/\1/p')
    elif ((COMP_CWORD == 2)); then
        choices=$("$1" --help | awk -v first="${words[0]}" '$1 == first && $2 ~ /^[a-z]/ { print $2 }')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$current")
}

complete -o default -F _lazaret lazaret
