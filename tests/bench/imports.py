"""Imports libraries from their headers, runs each suite unedited, and says how far its calls get.

A function is testable if some defined call of it was made, and succeeds if one of those returned without an error.
Name libraries as arguments to measure only those.
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from _libraries import LIBRARIES
from _runs import ROBUST, cases, report, timed

COLUMNS = ["library", "exported", "declared", "testable", "succeed", "import s", "cases", "run s", "defects", "suspected"]


def exported(name):
    path = subprocess.check_output(["cc", f"-print-file-name=lib{name}.so"], text=True).strip()
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", path], text=True)
    return {line.split()[2].split("@")[0] for line in symbols.splitlines() if line.split()[1] in "TWi"}


def measure(name, arguments, folder):
    suite, results = folder / f"{name}.toml", folder / f"{name}.db"
    start = time.perf_counter()
    summary = subprocess.check_output([ROBUST, "import", *arguments, "-o", suite], text=True)
    import_seconds = time.perf_counter() - start
    declared = int(re.match(r"\d+ of the (\d+)", summary)[1])
    run_seconds, _ = timed(ROBUST, "run", suite, "-o", results)
    testable, succeeding = set(), set()
    for target, _, expected, graded, outcome in cases(results):
        is_function = "." not in target  # Machines and properties are targets too.
        if is_function and expected != "undefined" and graded not in ("not_run", "setup_failed"):
            testable.add(target)
            if outcome == "ok":
                succeeding.add(target)
    found = report(results)
    for finding in found["findings"]:
        if finding["defect"]:
            print(f"{name}: {finding['target']}: {finding['class']} when {finding['when']}", file=sys.stderr)
    return [
        name,
        len(exported(arguments[2])),
        declared,
        f"{len(testable)} ({len(testable) / declared:.0%})",
        f"{len(succeeding)} ({len(succeeding) / len(testable):.0%})",
        f"{import_seconds:.2f}",
        found["totals"]["cases"],
        f"{run_seconds:.1f}",
        sum(finding["defect"] for finding in found["findings"]),
        sum(finding["suspected"] for finding in found["findings"]),
    ]


def main():
    print("".join(f"{column:>12}" for column in COLUMNS))
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or LIBRARIES:
            print("".join(f"{cell:>12}" for cell in measure(name, LIBRARIES[name], Path(folder))), flush=True)


main()
