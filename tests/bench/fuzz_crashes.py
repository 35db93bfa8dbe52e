"""Distinct crashes in equal time, beside `afl-fuzz -n`: scripts/bench fuzz_crashes [SECONDS]

The two run side by side on each program, so other load on the machine falls on both. The inputs that afl-fuzz
saves are grouped by replaying them with `robust fuzz --runs 0`.
"""

import concurrent.futures
import pathlib
import shutil
import sys
import tempfile

import _fuzzers

# Debian's stripped builds, each with one small valid input.
PROGRAMS = [
    (["/usr/lib/plan9/bin/dc"], b"2 3 + p\n"),
    (["/usr/lib/plan9/bin/hoc"], b"x = 2\nx * (3 + 4)\n"),
    (["troff", "@@"], b".ft B\nsome \\fItext\\fP\n.sp 2\n"),
    (["tbl", "@@"], b".TS\nl n.\na\t1\n.TE\n"),
    (["eqn", "@@"], b".EQ\nx sup 2 over y\n.EN\n"),
    (["pic", "@@"], b".PS\nbox \"a\"; arrow; circle rad 1\n.PE\n"),
    (["as"], b"a: .long 4 / 2\nnop\n"),
    (["bc", "-q"], b"x = 2; x * (3 + 4)\n"),
    (["indent", "-st", "@@"], b"int f(int a) { /* b */ return a + 1; }\n"),
    (["cflow", "@@"], b"int f(int a) { /* b */ return g(a); }\n"),
    (["flex", "-t", "@@"], b"%%\n[a-z]+ { return 1; }\n"),
    (["m4", "@@"], b"define(`a', `eval($1 + 1)')a(2)\n"),
]


def crashes_in(report):
    return sum(finding["class"] == "abort" and finding["defect"] for finding in report["findings"])


def measure(folder, command, seconds):
    with concurrent.futures.ThreadPoolExecutor() as pool:
        peer = pool.submit(_fuzzers.afl, folder, command, seconds)
        # A hang is not counted, so none is confirmed at length after the time is up.
        ours = _fuzzers.robust(folder, command, "--seeds", folder / "start/seeds", "--for", f"{seconds}s",
                               "--hang-after", "1s")
        _, saved = peer.result()
    if not saved:
        return crashes_in(ours), 0, 0
    (folder / "saved").mkdir()
    for number, data in enumerate(saved):
        (folder / f"saved/{number}").write_bytes(data)
    theirs = _fuzzers.robust(folder, command, "--seeds", folder / "saved", "--runs", "0", "--hang-after", "1s")
    shutil.rmtree(folder / "saved")
    return crashes_in(ours), crashes_in(theirs), len(saved)


def main():
    seconds = int(sys.argv[1]) if len(sys.argv) > 1 else 60
    _fuzzers.require(*(command[0] for command, _ in PROGRAMS))
    rows = []
    print(f"{'distinct crashes':26}{'robust':>8}{'afl -n':>8}{'(saved)':>9}")
    for command, seed in PROGRAMS:
        with tempfile.TemporaryDirectory() as name:
            _fuzzers.prepare(pathlib.Path(name), [seed])
            rows.append(measure(pathlib.Path(name), command, seconds))
        print(f"{' '.join(command):26}{rows[-1][0]:8}{rows[-1][1]:8}{rows[-1][2]:9}", flush=True)
    ours, theirs, _ = map(sum, zip(*rows))
    print(f"in all {ours} against {theirs}" + (f": {ours / theirs:.1f}x" if theirs else ""))


main()
