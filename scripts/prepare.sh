# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, and builds what is out of date.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Installs the Debian packages of the named lists in scripts/packages/. A line "a | b" takes either.
install_packages() {
  local list line name names missing=() wanted=() as_root=() installed
  for list in "$@"; do
    mapfile -t -O "${#wanted[@]}" wanted < <(grep -v '^\(#\|$\)' "$root/scripts/packages/$list")
  done
  if ! command -v apt-get >/dev/null; then
    [ -e "$root/build/build.ninja" ] ||
      echo "robust: this system has no apt. Install its equivalents of: ${wanted[*]}" >&2
    return
  fi
  read -r -a names <<<"${wanted[*]//|/}"
  # shellcheck disable=SC2016
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "${names[@]}" 2>/dev/null || true)
  for line in "${wanted[@]}"; do
    for name in ${line//|/}; do
      [[ $'\n'$installed$'\n' != *$'\n'"installed $name"$'\n'* ]] || continue 2
    done
    missing+=("$line")
  done
  [ "${#missing[@]}" -gt 0 ] || return 0
  echo "robust: installing with apt-get: ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get satisfy -y -qq --no-install-recommends "${missing[@]}"; } >&2 </dev/null ||
    { echo "robust: could not install: ${missing[*]}" >&2; exit 2; }
}

# unpack_package PACKAGE FILE: unless FILE is installed, puts the package's files under build/unpacked. That
# is for a server, which installing would start.
unpack_package() {
  local folder=$root/build/unpacked
  if [ -e "$2" ] || [ -e "$folder$2" ] || ! command -v apt-get >/dev/null; then return; fi
  mkdir -p "$folder"
  (cd "$folder" && apt-get download -qq "$1" && dpkg-deb --extract "$1"_*.deb . && rm "$1"_*.deb) >&2 ||
    { echo "robust: could not fetch $1 (try apt-get update)" >&2; exit 2; }
}

# build TARGET [CMAKE OPTION...]: silent when there is nothing to do.
build() {
  local target=$1
  shift
  mkdir -p "$root/build"
  (
    flock 9
    if [ ! -e "$root/build/build.ninja" ] || [ $# -gt 0 ]; then
      cmake -S "$root" -B "$root/build" -G Ninja --log-level=WARNING "$@" >&2 || exit
    fi
    cmake --build "$root/build" --target "$target" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" |
      { grep --line-buffered -v 'no work to do\|Re-checking globbed' >&2 || true; }
  ) 9>"$root/build/lock" </dev/null || { echo "robust: the build failed" >&2; exit 2; }
}
