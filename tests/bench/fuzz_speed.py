"""Runs per second on one core, beside `afl-fuzz -n`: scripts/bench fuzz_speed [SECONDS]"""

import os
import pathlib
import statistics
import sys
import tempfile

import _fuzzers

COMMANDS = [["sort", "@@"], ["sed", "s/a/b/g", "@@"], ["wc", "@@"], ["m4", "@@"], ["jq", ".", "@@"]]
SEEDS = [b'{"a": [1, 2.5, "b"]}\n', b"banana 3\napple 1\ncherry 2\n"]


def rate_of(report):
    """Only the runs that read their input count. The time includes probing, trimming and triage."""
    return _fuzzers.search_cell(report, "read their input") / _fuzzers.search_cell(report, "seconds")


def main():
    seconds = int(sys.argv[1]) if len(sys.argv) > 1 else 6
    _fuzzers.require(*(command[0] for command in COMMANDS))
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    ratios = []
    print(f"{'runs/s':16}{'robust':>8}{'afl -n':>8}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        _fuzzers.prepare(folder, SEEDS)
        for command in COMMANDS:
            ours = rate_of(_fuzzers.robust(folder, command, "--seeds", folder / "start/seeds", "--for", f"{seconds}s"))
            theirs, _ = _fuzzers.afl(folder, command, seconds)
            ratios.append(ours / theirs)
            print(f"{' '.join(command):16}{ours:8.0f}{theirs:8.0f}{ratios[-1]:7.1f}x", flush=True)
    print(f"geometric mean {statistics.geometric_mean(ratios):.1f}x, least {min(ratios):.1f}x")


main()
