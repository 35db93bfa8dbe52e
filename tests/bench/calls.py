"""The speed of `robust run` beside the fork floor, in wall-clock time for the whole command.

    scripts/bench calls [full] [reach] [groups] [jobs] [start] [scale] [isolation]
"""

import os
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import _runs

CORES = len(os.sched_getaffinity(0))
GROUPS = [["unistd.h", "fcntl.h", "sys/stat.h", "sys/socket.h", "stdio.h"], ["string.h", "wchar.h", "math.h"]]


def print_reach(results):
    report = _runs.report(results)
    totals, tested = report["totals"], _runs.functions(report)
    print(f"{len(tested):,} functions tested, {len(report['missing'])} missing;"
          f" {sum(target['not_run'] for target in tested)} of their cases not run, {totals['setup_failed']} not set up")
    for parts in (tested, report["headers"]):
        largest = max(parts, key=lambda part: part["cases"])
        print(f"largest share of the cases: {largest['name']}, {largest['cases'] / totals['cases']:.1%}")
    with_parameters, succeeding = set(), set()
    for target, case, expected, graded, _ in _runs.cases(results):
        if case:
            with_parameters.add(target)
            if expected == "succeed" and graded == "pass":
                succeeding.add(target)
    print(f"{len(succeeding) / len(with_parameters):.1%} of the functions with parameters have a case that shall succeed and does")
    print(*subprocess.check_output([_runs.ROBUST, "list", "--results", results], text=True).splitlines()[-2:], sep="\n")


def main(folder, parts):
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    floor_program = _runs.compile_c(_runs.HERE / "fork_floor.c", folder / "floor")
    full, other = folder / "full", folder / "other"

    def measure(name, results, *options, only=(), cores=CORES):
        floor = cores * statistics.median(float(subprocess.check_output([floor_program])) for _ in range(3))
        seconds, memory = _runs.run(results, *options, only=only)
        count = _runs.report(results)["totals"]["cases"]
        print(f"{name}: {count:,} cases in {seconds:.1f} s, {count / seconds:,.0f} a second, {count / seconds / floor:.1f}x the fork floor of {floor:,.0f}/s;"
              f" {memory:.0f} MB of memory, {results.stat().st_size / 1e6:.1f} MB of results", flush=True)
        return seconds

    # With one case for each value, the second run is the first without its compiling.
    cold = _runs.run(full, "--strength", "1")[0] - _runs.run(full, "--strength", "1")[0]
    print(f"a cold cache adds {cold:.1f} s")
    if parts & {"full", "reach", "jobs", "isolation"}:
        seconds = measure("posix", full)
        print(f"report: {_runs.timed(_runs.ROBUST, 'report', full)[0]:.2f} s")
    if "reach" in parts:
        print_reach(full)
    members = [[target["name"] for target in _runs.report(full)["targets"] if target["header"] in headers] for headers in GROUPS]
    for headers, names in zip(GROUPS, members) if "groups" in parts else ():
        measure(" ".join(headers), other, only=names)
    if "jobs" in parts:
        two = seconds if CORES == 2 else measure("two jobs", other, "--jobs", "2", cores=2)
        print(f"two jobs are {measure('one job', other, '--jobs', '1', cores=1) / two:.2f}x as fast as one")
    if "start" in parts:
        print(f"--only strlen: {statistics.median(_runs.run(other, only=['strlen'])[0] for _ in range(9)):.2f} s")
    if "scale" in parts:
        measure(f"{' '.join(GROUPS[1])} with --random 300", other, "--random", "300", only=members[1])
    if "isolation" in parts:
        measure("--isolation fork", other, "--isolation", "fork")
        compared = Counter((ours[2] == "undefined", ours[:4] != theirs[:4])
                           for ours, theirs in zip(_runs.cases(full), _runs.cases(other), strict=True))
        for undefined, name in enumerate(["defined", "undefined"]):
            print(f"{name} cases that differ: {compared[undefined, True]:,} of {compared[undefined, True] + compared[undefined, False]:,}")


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch), set(sys.argv[1:]) or {"full", "reach", "groups", "jobs", "start", "scale", "isolation"})
