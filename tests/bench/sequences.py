"""What the built-in machines and properties find, and their time with one job.

    scripts/bench sequences [ROOT...]

It tries this machine's C library, musl, and that of each root. docs/systems.md says how to get one.
"""

import sys
import tempfile
from pathlib import Path

import _runs

SYSTEMS = [[], ["--cc", "musl-gcc"], *(["--sysroot", root] for root in sys.argv[1:])]


def measure(results, glob, options):
    """The report, its defects, and the time of a second run, which finds the runner compiled."""
    for _ in range(2):
        seconds, _ = _runs.run(results, "--jobs", "1", *options, only=[glob])
    report = _runs.report(results)
    return report, [finding for finding in report["findings"] if finding["defect"]], seconds


def print_machines(results):
    print("| library | sequences | that fail | findings | defects, as the summary groups them | time |")
    for options in SYSTEMS:
        report, defects, seconds = measure(results, "machine.*", options)
        cases, causes = report["totals"]["cases"], {finding["cause"] or finding["id"] for finding in defects}
        print(f"| {report['system']['libc']} | {cases:,} | {cases - report['totals']['pass']:,} | {len(defects)} |"
              f" {len(causes)} | {seconds:.1f} s |", flush=True)


def print_properties(results):
    for options in SYSTEMS:
        report, defects, seconds = measure(results, "property.*", options)
        tried = sum(target["cases"] > 0 for target in report["targets"])
        broken = sorted({finding["target"].removeprefix("property.") for finding in defects})
        print(f"\n{report['system']['libc']}: {tried} properties, {report['totals']['cases']:,} cases, {seconds:.1f} s;"
              " these have defects:", *broken, sep="\n    ", flush=True)


with tempfile.TemporaryDirectory() as scratch:
    print_machines(Path(scratch, "results"))
    print_properties(Path(scratch, "results"))
