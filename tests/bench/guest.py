"""Checks that a guest's panic, and its silence, are pinned on the right case, and that reproducers work there.

    scripts/bench guest KERNEL [OPTION...]

It needs QEMU. The options go to `robust run`: --cc and --sysroot, for another architecture.
"""

import sys
import tempfile
from pathlib import Path

import _runs

FATAL = ["fragile", "first=three second=two", "succeed", "catastrophic", "machine down"]


def check(name, results, options, failures):
    seconds, _ = _runs.timed(_runs.ROBUST, "run", _runs.HERE / "panic.toml", "-o", results, "--overwrite", *options)
    rows = list(_runs.cases(results))
    failed = [row for row in rows if row[3] != "pass"]
    if len(rows) != 17 or failed != failures:
        sys.exit(f"{name}: {len(rows)} cases, and these did not pass: {failed}")
    print(f"{name}: {len(rows) - len(failed)} cases pass, {len(failed)} catastrophic, in {seconds:.0f} s", flush=True)


def check_reproducer(results, finding, folder):
    if (status := _runs.reproduce(results, finding, folder)) != 1:
        sys.exit(f"the reproducer of {finding['target']} exits {status}")


def check_examples(folder, guest):
    """A shrunk value, which no plan has, a form and a sequence."""
    suite, results = _runs.HERE / "examples.toml", folder / "examples"
    _runs.timed(_runs.ROBUST, "run", suite, "-o", results, "--no-derived", "--random", "8", *guest)
    defects = [finding for finding in _runs.report(results)["findings"] if finding["defect"]]
    if len(defects) != 2:
        sys.exit(f"{len(defects)} defects in {suite.name}")
    for finding in defects:
        check_reproducer(results, finding, folder / finding["id"])


def main(folder, kernel, more):
    results, guest = folder / "results", ["--kernel", kernel, "--jobs", "1", *more]
    check("without the marker", results, guest, [])
    check("a panic", results, [*guest, "--kernel-args", "robust.test_panic"], [FATAL])
    check_reproducer(results, _runs.report(results)["findings"][0], folder / "repro")
    if "Kernel panic" not in (folder / "repro/console.txt").read_text():
        sys.exit("the reproducer lacks the console's text")
    check_examples(folder, guest)
    # With panic=0 the kernel stays where it is, and QEMU keeps running.
    check("silence", results, [*guest, "--kernel-args", "robust.test_panic panic=0"], [FATAL])


if len(sys.argv) < 2:
    print("skipped: it needs a kernel's image")
else:
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1], sys.argv[2:])
