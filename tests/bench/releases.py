"""Prints the CRASH tallies of releases, this machine and musl, as a Markdown table.

    scripts/bench releases [ROOT...] [--only GLOB,...] [--keep FOLDER]

docs/systems.md says how to get a release's root.
"""

import argparse
import tempfile
from pathlib import Path

import _runs


def name_of(root):
    for place in (root / "usr/lib/os-release", root / "etc/os-release"):
        if place.is_file() and not place.is_symlink():
            fields = dict(line.split("=", 1) for line in place.read_text().splitlines() if "=" in line)
            return " ".join(fields.get(key, "").strip('"').split(" ")[0] for key in ("NAME", "VERSION_ID")).strip()
    return root.name


def row_of(name, report):
    totals, tried = report["totals"], _runs.functions(report)
    rate = sum(1 - target["pass"] / target["cases"] for target in tried) / len(tried)
    counts = [len(tried), totals["cases"], *(totals[each] for each in _runs.CLASSES)]
    defects = sum(finding["defect"] for finding in report["findings"])
    return [name, report["system"]["libc"], *(f"{count:,}" for count in counts), f"{rate:.1%}", f"{defects:,}"]


def main(folder, given):
    systems = [(name_of(root), ["--sysroot", root]) for root in given.roots]
    systems += [(name_of(Path("/")), []), ("musl-gcc", ["--cc", "musl-gcc"])]
    rows = []
    for number, (name, options) in enumerate(systems, 1):
        results = folder / f"{number}-{name.replace(' ', '-')}.db"
        _runs.run(results, *options, only=given.only.split(",") if given.only else ())
        rows.append(row_of(name, _runs.report(results)))
    titles = ["system", "C library", "functions", "cases", *(each.title() for each in _runs.CLASSES), "failure rate", "defects"]
    for row in [titles, ["---"] * 2 + ["---:"] * (len(titles) - 2), *sorted(rows, key=lambda row: row[1])]:
        print(f"| {' | '.join(row)} |")


parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("roots", nargs="*", type=Path, metavar="ROOT")
parser.add_argument("--only", metavar="GLOB,...")
parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the results there, for `robust compare`")
arguments = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    main(arguments.keep or Path(scratch), arguments)
