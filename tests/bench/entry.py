"""Entry points beside bare libFuzzer, on one core: scripts/bench entry [SECONDS]

First the calls a second, then the time from starting `robust fuzz` to a reported crash behind each magic prefix.
"""

import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import time

import _fuzzers

SOURCES = _fuzzers.ROOT / "tests/harness/entry"
CLANG = _fuzzers.clang()
BUILDS = {"stripped": ["cc", "-O2", "-s"], "instrumented": [CLANG, "-O2", "-fsanitize=fuzzer-no-link"],
          "with ASan": [CLANG, "-O2", "-fsanitize=fuzzer-no-link,address"]}
PREFIXES = ["by_bytes", "by_loop", "by_word", "by_long_word", "by_memcmp", "by_inline_memcmp", "by_strncmp", "by_all"]


def build(folder, compiler):
    for name in ("magic.h", "magic.toml"):
        shutil.copy(SOURCES / name, folder)
    subprocess.run([*compiler, "-shared", "-fPIC", SOURCES / "magic.c", "-o", folder / "libmagic.so"], check=True)


def bare(folder, compiler, seconds):
    """Builds the target that a person would write, and gives its runs a second."""
    sanitizers = "fuzzer,address" if "address" in compiler[-1] else "fuzzer"
    shutil.copy(folder / "libmagic.so", folder / "start")
    subprocess.run([CLANG, "-O2", f"-fsanitize={sanitizers}", _fuzzers.ROOT / "tests/bench/bare_target.c",
                    f"-L{folder}", "-lmagic", "-Wl,-rpath,$ORIGIN", "-o", folder / "start/bare"], check=True)
    start = time.monotonic()
    said = subprocess.run([folder / "confined", folder / "start", "./bare", f"-max_total_time={seconds - 1}",
                           "-print_final_stats=1", "-detect_leaks=0"], env={"ASAN_OPTIONS": "detect_leaks=0"},
                          capture_output=True, text=True, check=True).stderr
    return int(re.search(r"number_of_executed_units: (\d+)", said)[1]) / (time.monotonic() - start)


def time_to_crash(folder, function):
    words = ["magic.toml", "--only", function, "--jobs", "1", "--for", "60s"]
    return _fuzzers.first_finding(folder, "died of SIGSEGV", *words)[0]


def main():
    seconds = int(sys.argv[1]) if len(sys.argv) > 1 else 3
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    cracks = {}
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        folder.chmod(0o755)
        _fuzzers.prepare(folder, [])
        print(f"{'calls/s':14}{'bare':>10}{'entry point':>13}{'ratio':>7}{'its target':>12}{'ratio':>7}")
        for kind, compiler in BUILDS.items():
            build(folder, compiler)
            theirs = bare(folder, compiler, seconds)
            time_option = ("--for", f"{seconds}s")
            report = _fuzzers.robust(folder, [folder / "magic.toml"], "--only", "sum_of", *time_option)
            ours = _fuzzers.search_cell(report, "calls/s")
            same = _fuzzers.search_cell(_fuzzers.robust(folder, [folder / "start/bare"], *time_option), "runs/s")
            print(f"{kind:14}{theirs:10.0f}{ours:13.0f}{ours / theirs:7.2f}{same:12.0f}{same / theirs:7.2f}", flush=True)
            cracks[kind] = [time_to_crash(folder, function) for function in PREFIXES]
    print(f"\n{'seconds':18}" + "".join(f"{kind:>14}" for kind in cracks))
    for function, *times in [*zip(PREFIXES, *cracks.values()), ("longest", *map(max, cracks.values()))]:
        print(f"{function:18}" + "".join(f"{each:14.1f}" for each in times))


main()
