# complete.zsh FOLDER LINE prints what zsh offers at the end of LINE, with the completions of FOLDER.
zmodload zsh/zpty
export FOLDER=$1 OFFERS=$PWD/.offers
: >$OFFERS
zpty shell zsh -f -i
zpty -w shell '
fpath=($FOLDER $fpath); autoload -U compinit; compinit -u -D
compadd() {
  local -a found
  if (( ${@[(I)-[ADO]]} == 0 )); then builtin compadd -O found "$@"; print -rl -- $found >>$OFFERS; fi
  builtin compadd "$@"
}
finish() { exit }
comppostfuncs=(finish)'
zpty -w -n shell "$2"$'\t'
zpty -r shell >/dev/null
grep . $OFFERS | sort -u
