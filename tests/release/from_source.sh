#!/usr/bin/env bash
# For scripts/check-release, in a root that has only git: the README's first commands, and then the packages.
set -euxo pipefail
git clone --quiet file:///srv/robust.git /root/robust
cd /root/robust
# shellcheck disable=SC2016
commands=$(sed -n '/^```sh/,/^```$/{/^```$/q;/^```/!p}' README.md)
[[ $commands == *scripts/robust*scripts/test* ]]
bash -exc "$commands"
scripts/package
cp build/packages/* /srv
