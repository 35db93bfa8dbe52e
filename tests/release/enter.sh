#!/usr/bin/env bash
# enter.sh ROOT [FOLDER:INSIDE...] -- COMMAND... runs a command in another system's root, with those folders of
# the host. It uses pivot_root, as the kernel refuses user namespaces in a chroot. Its mounts and its processes
# are in namespaces of their own, and end with it.
set -euo pipefail
[ $$ = 1 ] || exec unshare --mount --propagation private --pid --kill-child "$0" "$@"

root=$(readlink -f "$1")
shift
mount --bind "$root" "$root"
while [ "$1" != -- ]; do
  mount --mkdir --bind "${1%:*}" "$root${1##*:}"
  shift
done
shift
cd "$root"
mount -t proc proc proc
mount -t sysfs -o ro sysfs sys
mount -t devpts -o newinstance,ptmxmode=0666 devpts dev/pts
mount -t tmpfs tmpfs dev/shm
pivot_root . mnt
hash -r
umount --lazy /mnt
cd /
env -i PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin HOME=/root "$@"
