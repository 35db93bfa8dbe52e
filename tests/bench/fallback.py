"""What `robust run` loses where namespaces are refused and Landlock is held to ABI 4.

scripts/bench fallback [NAMESPACES_RESULTS [LANDLOCK_RESULTS]] takes full runs in place of making them.
It exits 1 if the Landlock sandbox shows a defect that the other does not.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import _runs


def run_locked_down(folder):
    sources = _runs.HERE.parent / "sandbox"
    refuse = _runs.compile_c(sources / "without_namespaces.c", folder / "refuse", "-lseccomp")
    older = _runs.compile_c(sources / "older_landlock.c", folder / "older.so", "-shared", "-fPIC", "-DABI=4")
    _runs.timed(refuse, "env", f"LD_PRELOAD={older}", _runs.ROBUST, "run", "posix", "-o", folder / "landlock")
    return folder / "landlock"


def defined_cases(results):
    """For each function, the cases that ran and whose outcome its contract defines."""
    return Counter(target for target, _, expected, graded, _ in _runs.cases(results)
                   if expected != "undefined" and graded not in ("not_run", "setup_failed"))


def main(folder, given):
    if not given:
        _runs.run(folder / "namespaces")
    results = [given[0] if given else folder / "namespaces", given[1] if given[1:] else run_locked_down(folder)]
    full, fenced = reports = [_runs.report(each) for each in results]
    if [report["system"]["sandbox"] for report in reports] != ["namespaces", "landlock"]:
        sys.exit("one run must have had namespaces, and the other Landlock")

    everything, left = map(defined_cases, results)
    for name, share in ("some", 1e-9), ("at least half", 0.5), ("all", 1):
        count = sum(left[target] >= share * cases for target, cases in everything.items())
        print(f"functions that run {name} of their defined cases: {count:,} of {len(everything):,}, {count / len(everything):.1%}")
    print(f"cases run: {fenced['totals']['cases'] / full['totals']['cases']:.1%}")
    print("not run at all:", ", ".join(sorted(everything.keys() - left.keys())))

    true, seen = ({each["id"]: each for each in report["findings"] if each["defect"]} for report in reports)
    print(f"defects found: {len(true.keys() & seen.keys())} of {len(true)}; false ones: {len(seen.keys() - true.keys())}")
    for each in (seen[name] for name in sorted(seen.keys() - true.keys())):
        print(f"  {each['id'][:10]} {each['target']}: {each['class']} when {each['when']}: {each['detail']}")
    return 1 if seen.keys() - true.keys() else 0


with tempfile.TemporaryDirectory() as scratch:
    sys.exit(main(Path(scratch), sys.argv[1:]))
