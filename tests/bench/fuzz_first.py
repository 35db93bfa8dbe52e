"""Time to the first defect, from no seeds, in five programs that have one: scripts/bench fuzz_first [OPTION...]"""

import pathlib
import sys
import tempfile

import _fuzzers

CRASH = r"SIG[A-Z]+ in "
PROGRAMS = [
    (["troff", "@@"], CRASH),
    (["dash", "@@"], CRASH),
    (["as"], CRASH),
    (["/usr/lib/plan9/bin/dc"], CRASH),
    (["cflow", "@@"], "loop in "),
]

for command, sign in PROGRAMS:
    with tempfile.TemporaryDirectory() as folder:
        seconds, said = _fuzzers.first_finding(pathlib.Path(folder), sign, "--for", "2m", *sys.argv[1:], "--", *command)
        print(f"{seconds:5.1f} s  {said}", flush=True)
