# shellcheck shell=bash
# Offers the options and subcommands that --help lists, and otherwise file names.
_mload() {
  local help=("$1") word=${COMP_WORDS[COMP_CWORD]} pattern='(?<=[ ,])--[a-z-]+'
  if ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} =~ ^(sql|adopt|rejects|status|history|release|lint)$ ]]; then
    help+=("${COMP_WORDS[1]}")
  elif ((COMP_CWORD == 1)); then
    pattern+='|(?<=^  )[a-z]+'
  fi
  mapfile -t COMPREPLY < <(compgen -W "--db $("${help[@]}" --help | grep -oP "$pattern")" -f -- "$word")
}
complete -o filenames -F _mload mload
