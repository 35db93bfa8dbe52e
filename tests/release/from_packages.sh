#!/usr/bin/env bash
# For scripts/check-release, in a root with no checkout: each package does the three jobs for an ordinary user.
set -euxo pipefail

# Each job must find a fault, and its reproducer must show it again.
three_jobs() {
  cd "$(mktemp -d -p ~)"
  robust doctor
  echo 'int dup(int fd) { return fd; }' | cc -shared -fPIC -x c - -o libdup.so
  echo 'int getchar(void); int main(void) { if (getchar() > 100) __builtin_trap(); }' |
    cc -w -x c - -o parser
  mkdir files
  printf '#include <stddef.h>\n#include <stdio.h>\nint dup(int fd);\n' >dup.h
  robust import dup.h --lib ./libdup.so -o dup.toml
  robust run dup.toml
  robust run posix --only dup --preload ./libdup.so -o run.db
  robust fuzz --runs 200 -o fuzz.db -- ./parser
  robust inject --dir files -o inject.db -- sh -c 'echo text 2>/dev/null >out; exit 0'
  for job in run fuzz inject; do
    robust report $job.db -o $job.html
    robust repro $job.db "$(robust report $job.db --format accepted | awk '/^accept/ && !n++ { print $2 }')" -o $job
    status=0
    $job/run.sh || status=$?
    [ $status = 1 ]
  done
}
as_user() {
  setpriv --reuid=user --regid=user --init-groups --reset-env \
    env PATH="$1:/usr/bin" bash -euxo pipefail -c "$(declare -f three_jobs); three_jobs"
}

export DEBIAN_FRONTEND=noninteractive
useradd --create-home user
apt-get update -qq

mkdir '/home/user/my tools'
tar -xf /srv/*.tar.gz -C '/home/user/my tools' --strip-components=1
apt-get satisfy -y -qq --no-install-recommends "$(cat '/home/user/my tools/share/doc/robust/dependencies')" >/dev/null
as_user '/home/user/my tools/bin'
rm -r '/home/user/my tools' /home/user/.cache

apt-get install -y -qq /srv/*.deb >/dev/null
as_user /usr/bin
runuser -u user -- sh -c 'cd && robust fuzz posix --only strlen --runs 1000'
ls /usr/share/{man/man1/robust.1.gz,bash-completion/completions/robust,zsh/vendor-completions/_robust}
