#!/bin/sh
# Works out how to compile and start a program for a system other than this one. `robust run` and
# reproducers both use it.
#
#   system.sh KIND DIR STAGE COMPILER...
#
# KIND is "sysroot" for the root of a release, "libc-build" for a glibc or musl tree that is built but not
# installed, or "any". DIR is only read. The folder STAGE, an absolute path, gets:
#
#   flags         for the compiler, as @STAGE/flags
#   root          the folder whose /usr and /lib the program is to see
#   visible       what else it must see, a path to a line
#   environment   what it must have set, NAME=VALUE to a line
#   lib/          the system's libraries, under the names by which the linker and the loader seek them
set -eu
export LC_ALL=C

refuse() {
  printf '%s\n' "$*" >&2
  exit 2
}

# Adds words to the compiler's response file.
flag() { printf '%s\n' "$@" | sed 's/[^A-Za-z0-9/=.,_-]/\\&/g' >>"$stage/flags"; }
linker_flag() { for word; do flag -Xlinker "$word"; done; }

# The value of a variable in a makefile, and the same for one that names a folder.
setting() { sed -n "s/^$2 *= *//p" "$dir/$1"; }
folder_setting() { (cd "$dir" && cd "$(setting "$@")" && pwd -P); }

# Sets $file to the host's path of a file of the root, where an absolute link must not lead out of it.
# Unpacked packages of a merged-/usr release come without /bin and /lib.
resolve() {
  file=$dir$1
  for _ in 1 2 3 4 5 6 7 8; do
    [ -d "${file%/*}" ] || file=$dir/usr${file#"$dir"}
    [ -L "$file" ] || break
    target=$(readlink "$file")
    case $target in
      /*) file=$dir$target ;;
      *) file=${file%/*}/$target ;;
    esac
  done
  [ -f "$file" ]
}

# GCC would otherwise offer the host's libraries in place of those that the system lacks.
shut_out_host_libraries() {
  printf '*link_libgcc:\n%%{L*}\n\n' >"$stage/specs"
  flag "-specs=$stage/specs" -static-libgcc
  linker_flag -nostdlib
  for name in libgcc.a libgcc_eh.a libatomic.a; do
    file=$("$@" "-print-file-name=$name")
    if [ -f "$file" ]; then ln -sf "$file" "$stage/lib/$name"; fi
  done
}

use_own_loader() {
  [ -f "$1" ] || refuse "$dir has no loader, $1: build it first, with shared libraries"
  linker_flag "--dynamic-linker=$1" --disable-new-dtags -rpath "$stage/lib"
  printf '%s\n' "$stage" "$1" >>"$stage/visible"
}

stage_root() {
  [ -f "$dir/usr/include/stdlib.h" ] || refuse "$dir has no C headers: it needs libc6-dev or the like"
  for name in /bin/sh /bin/true; do
    resolve $name || refuse "$dir has no $name, which cases start: it needs dash and coreutils"
  done
  machine=$("$@" -dumpmachine)
  for folder in "${machine%%-*}-linux-gnu" ../lib64 .; do
    for path in "$dir/usr/lib/$folder/"* "$dir/lib/$folder/"*; do
      name=${path##*/}
      case $name in *.so | *.so.* | *.a | *.o) ;; *) continue ;; esac
      if [ -e "$stage/lib/$name" ] || ! resolve "${path#"$dir"}"; then continue; fi
      # A linker script names its parts by the paths that they would have once installed.
      if [ "${name%.so}" != "$name" ] && [ "$(head -c 4 "$file" | tail -c 3)" != ELF ]; then
        sed 's,/[a-z][^ ()]*/,,g' "$file" >"$stage/lib/$name"
      else
        ln -s "$file" "$stage/lib/$name"
      fi
    done
  done
  [ -e "$stage/lib/libc.so" ] ||
    refuse "$dir has no C library for $machine: for another architecture, name its compiler with --cc"
  # A cross compiler would look at the headers that came with it first.
  flag "--sysroot=$dir" -nostdinc -isystem "$("$@" -print-file-name=include)"
  for folder in local/include "include/${machine%%-*}-linux-gnu" include; do flag -isystem "$dir/usr/$folder"; done
  shut_out_host_libraries "$@"
  printf '%s\n' "$dir" >"$stage/root"
}

stage_musl() {
  source=$(folder_setting config.mak srcdir)
  use_own_loader "$dir/lib/libc.so"
  ln -s "$dir"/lib/* "$stage/lib/"
  flag -nostdinc
  for folder in "$dir/obj/include" "$source/arch/$(setting config.mak ARCH)" "$source/arch/generic" \
    "$source/include" "$("$@" -print-file-name=include)"; do
    flag -isystem "$folder"
  done
  shut_out_host_libraries "$@"
}

stage_glibc() {
  source=$(folder_setting Makefile srcdir)
  use_own_loader "$dir/elf/ld.so"
  # The build links each library's run-time name, such as libm.so.6, to its file.
  for path in "$dir"/lib*.so.* "$dir"/*/lib*.so.* "$dir"/elf/ld*.so.*; do
    name=${path##*/}
    if [ ! -L "$path" ] || [ -e "$stage/lib/$name" ]; then continue; fi
    file=$(readlink -f "$path")
    ln -sf "$file" "$stage/lib/$name"
    ln -sf "$file" "$stage/lib/${name%%.so.*}.so"
    printf '%s\n' "$file" >>"$stage/visible"
  done
  [ -e "$stage/lib/libm.so" ] || refuse "$dir is not fully built: it has no math/libm.so"
  ln -s "$dir"/csu/*crt?.o "$dir/libc_nonshared.a" "$stage/lib/"
  ln -s "$dir/elf/ld.so" "$stage/lib/ld.so"
  rm "$stage/lib/libc.so"
  echo 'GROUP ( libc.so.6 libc_nonshared.a AS_NEEDED ( ld.so ) )' >"$stage/lib/libc.so"
  # Libraries that are not glibc's, such as libgcc_s, are the host's.
  linker_flag -rpath "$(dirname "$(readlink -f "$("$@" -print-file-name=libc.so.6)")")"

  # With _ISOMAC the tree's headers are as they would be installed. Its own conformance tests rely on that.
  flag -D_ISOMAC -isystem "$source/include" -isystem "$dir"
  for folder in $(setting config.make config-sysdirs) . libio; do
    if [ -d "$source/$folder/include" ]; then flag -isystem "$source/$folder/include"; fi
    flag -isystem "$source/$folder"
  done

  mkdir "$stage/gconv" "$stage/locale"
  cp "$dir"/iconvdata/*.so "$stage/gconv/" || refuse "$dir is not fully built: it has no iconv modules"
  cat "$source"/iconvdata/gconv-modules* >"$stage/gconv/gconv-modules"
  printf '%s\n' "GCONV_PATH=$stage/gconv" "LOCPATH=$stage/locale" >"$stage/environment"
  # The source of C.UTF-8 came with glibc 2.35. localedef exits 1 after mere warnings.
  definition=C
  [ -f "$source/localedata/locales/C" ] || definition=POSIX
  I18NPATH=$source/localedata timeout 300 "$dir/elf/ld.so" --library-path "$stage/lib" "$dir/locale/localedef" \
    -c -i $definition -f UTF-8 "$stage/locale/C.UTF-8" 2>/dev/null ||
    [ -f "$stage/locale/C.UTF-8/LC_CTYPE" ] || echo "the localedef in $dir fails, so there is no C.UTF-8" >&2
}

[ $# -ge 4 ] || refuse "usage: system.sh sysroot|libc-build|any DIR STAGE COMPILER..."
[ -d "$2" ] || refuse "there is no folder $2"
kind=$1 dir=$(CDPATH='' cd -- "$2" && pwd -P) stage=$3
shift 3
case $dir$stage in *'
'*) refuse "the path of a system cannot hold a line break" ;; esac

if [ "$kind" != sysroot ] && [ -f "$dir/config.make" ]; then
  way=stage_glibc marks="libc.so iconvdata locale/localedef"
elif [ "$kind" != sysroot ] && [ -f "$dir/config.mak" ]; then
  way=stage_musl marks="lib/libc.so config.mak"
elif [ "$kind" != libc-build ] && [ -d "$dir/usr" ]; then
  way=stage_root marks="usr/lib usr/lib/* usr/lib64 usr/include"
elif [ "$kind" = sysroot ]; then
  refuse "$dir is not the root of a system: it has no usr"
else
  refuse "$dir is not where glibc or musl was built: it has neither config.make nor config.mak"
fi

# A stage is good until the system is built or unpacked again.
mkdir -p "$stage"
exec 9<"$stage"
flock 9
# shellcheck disable=SC2086
stamp=$(cd "$dir" && { stat -L -c '%i %z' $marks 2>/dev/null || true; })
if [ -f "$stage/stamp" ] && [ "$(cat "$stage/stamp")" = "$stamp" ]; then exit 0; fi
(cd "$stage" && rm -rf stamp lib gconv locale)
umask 022
chmod 755 "$stage"
mkdir "$stage/lib"
for name in flags visible environment; do : >"$stage/$name"; done
echo / >"$stage/root"
flag "-B$stage/lib/" "-L$stage/lib"
linker_flag -rpath-link "$stage/lib"
$way "$@"
printf '%s\n' "$stamp" >"$stage/stamp"
