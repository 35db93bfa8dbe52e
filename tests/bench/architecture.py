"""Runs a sample of the functions in a guest of another architecture, and names the defects that only it has.

    scripts/bench architecture PROCESSOR ROOT [KERNEL]

docs/systems.md says how to get the root, which holds the kernel too, and the guest's init.
"""

import sys
import tempfile
from pathlib import Path

import _runs

ONE_IN = 12


def main(folder, processor, root, kernel=None):
    here, there = folder / "here", folder / "there"
    _runs.run(here, "--strength", "1")
    names = [target["name"] for target in _runs.functions(_runs.report(here))][::ONE_IN]
    kernel = kernel or max(Path(root).glob("boot/vmlinuz-*"))
    seconds, _ = _runs.run(there, "--strength", "1", "--cc", f"{processor}-linux-gnu-gcc", "--sysroot", root,
                           "--kernel", kernel, only=names)
    report = _runs.report(there)
    print(f"{report['system']['libc']}, Linux {report['system']['kernel']}: {report['totals']['cases']:,} cases"
          f" of {len(_runs.functions(report))} functions in {seconds:.0f} s")
    passed = {(target, case) for target, case, _, graded, _ in _runs.cases(here) if graded == "pass"}
    broken = [row for row in _runs.cases(there) if row[2] != "undefined" and row[3] in _runs.CLASSES and tuple(row[:2]) in passed]
    print(f"defined cases that pass here and fail there: {len(broken)}")
    for row in broken:
        print(" ", *row)


if len(sys.argv) < 3:
    print("skipped: it needs another architecture's root")
else:
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
