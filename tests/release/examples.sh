#!/usr/bin/env bash
# examples.sh SCRIPT runs a page's examples in the current folder, after making the files that they name.
# $INSTALLED is the real `robust`. A command that fails ends it, except a reproducer that sees its fault.
set -euo pipefail
tests=$(readlink -f "$(dirname "$0")/..")

seq 1000 >in
mkdir crashes
echo SEGV >crashes/first
cc -w -D_GNU_SOURCE -pthread "$tests/harness/fragile.c" -o tool
cc -w -shared -fPIC "$tests/harness/dup_wrong_error.c" -o libmine.so
sqlite3 db 'create table t (n)'

export PATH=$tests/release/shortened:$PATH REFUSALS=$PWD/../refusals
set +e
trap '[[ $? = 1 && $BASH_COMMAND == *run.sh* ]] || { echo "failed: $BASH_COMMAND" >&2; exit 1; }' ERR
eval "$(cat "$1")
true"
