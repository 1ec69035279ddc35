#!/usr/bin/env bash
# Completes commands and options from the program's own help, and otherwise file names.

_koalition() {
  local word=${COMP_WORDS[COMP_CWORD]} command=() each words
  for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $each =~ ^[a-z]+$ && ${#command[@]} -lt 2 ]] || break
    command+=("$each")
  done
  if [[ $word == -* ]]; then
    words=$("$1" "${command[@]}" --help 2>/dev/null | sed -nE 's/^  (-[a-z],)?(--[a-z-]+).*/\2/p')
  else
    words=$("$1" "${command[@]}" --help 2>/dev/null | sed -nE '/^Subcommands:/,/^$/s/^  ([a-z]+) .*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _koalition koalition
