# shellcheck shell=bash
# Offers the options, their values and the subcommands that --help lists, and otherwise file names.
_mload() {
  local word help words='' pattern='(?<=^  |,)--?[A-Za-z][a-z-]*'
  help=$("$1" --help)
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $word =~ ^(sql|adopt|rejects|status|history|release|lint|lsp)$ ]]; then words=$("$1" "$word" --help); fi
  done
  [[ -n $words ]] || pattern+='|(?<=^  )[a-z]+'
  help+=$'\n'$words
  words=$(grep -oP -- "^  \Q$3\E[ :]*\{\K[^}]+" <<<"$help" | tr , ' ')
  if [[ -n $words ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
  else
    mapfile -t COMPREPLY < <(compgen -W "$(grep -oP -- "$pattern" <<<"$help")" -f -- "$2")
  fi
}
complete -o filenames -F _mload mload
