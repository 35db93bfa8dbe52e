"""Aims `robust inject` at `robust` itself: `own_faults [--faults LIST] [--sample N] [GLOB...]`, with globs of
the names below.

Each subcommand that only reads and writes files gets every `io` and `memory` fault. It exits 1 if there is a
defect, or if an output could not be compared. Where it runs the compiler, only its own calls get them: GCC and
ld crash at some.
"""

import argparse
import fnmatch
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from _runs import HERE, ROBUST, compile_c, report

BUILD = Path(ROBUST).resolve().parent
COMPILING = {"harden", "observe"}
FORMATS = {"text": "txt", "html": "html", "json": "json", "csv": "csv", "junit": "xml", "tap": "tap"}


def robust(folder, *words):
    subprocess.run([ROBUST, *words], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def prepare(folder):
    """Fills the folder, and returns the commands by name."""
    plan = ["run", "posix", "--only", "strlen,dup,abs", "--jobs", "1"]
    robust(folder, *plan, "-o", "all.db")
    for index in 1, 2:
        robust(folder, *plan, "--shard", f"{index}/2", "-o", f"shard{index}.db")
    faulty = compile_c(HERE.parent / "harness/dup_wrong_error.c", folder.parent / "faulty.so", "-shared", "-fPIC")
    robust(folder, *plan, "--preload", faulty, "-o", "faulty.db")
    finding = next(each["id"] for each in report(folder / "faulty.db")["findings"] if each["defect"])
    shutil.copy(HERE.parent / "harness/ledger.h", folder)
    compile_c(HERE.parent / "harness/ledger.c", folder / "libledger.so", "-shared", "-fPIC")
    robust(folder, "import", "ledger.h", "--lib", "./libledger.so", "-o", "edited.toml")
    edited = folder / "edited.toml"
    edited.write_text(edited.read_text().replace("skip = []", 'skip = ["ledger_total"]'))
    (folder / "model.toml").write_text('[parameters]\nsystem = ["linux", "bsd"]\nbits = ["32", "64"]\nlink = ["static", "shared"]\n')
    (folder / "old.html").write_text("an earlier report")

    commands = {}
    for form, ending in FORMATS.items():
        commands[f"report {form}"] = ["report", "faulty.db", "--format", form]
        commands[f"report {form} -o"] = ["report", "faulty.db", "-o", f"out.{ending}"]
    return commands | {
        "report cases": ["report", "faulty.db", "--cases"],
        "report over": ["report", "faulty.db", "-o", "old.html"],
        "report baseline": ["report", "faulty.db", "--baseline", "all.db", "--format", "junit"],
        "merge": ["merge", "shard1.db", "shard2.db", "-o", "merged.db"],
        "merge over": ["merge", "shard1.db", "shard2.db", "-o", "all.db", "--overwrite"],
        "compare": ["compare", "all.db", "faulty.db"],
        "compare html -o": ["compare", "all.db", "faulty.db", "-o", "out.html"],
        "reduce": ["reduce", "all.db", "faulty.db", "-o", "reduced.plan"],
        "plan": ["plan", "model.toml", "--effort", "0"],
        "import": ["import", "ledger.h", "--lib", "./libledger.so", "-o", "new.toml"],
        "import again": ["import", "ledger.h", "--lib", "./libledger.so", "-o", "edited.toml"],
        "harden": ["harden", "all.db", "--keep-going", "-o", "hard.so"],
        "observe": ["observe", "posix", "--only", "dup", "-o", "seen.so"],
        "show": ["show", "faulty.db", finding],
        "repro": ["repro", "faulty.db", finding, "-o", "repro"],
    }


def sweep(folder, words, options):
    own = ["--process", "robust"] if words[0] in COMPILING else []
    results = folder.parent / "sweep.db"
    subprocess.run([ROBUST, "inject", "--faults", options.faults, "--sample", options.sample, *own,
                    "--read", BUILD / "data", "--read", BUILD / "robust-import",
                    "-o", results, "--overwrite", "--", ROBUST, *words],
                   cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return report(results)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--faults", default="io,memory")
    parser.add_argument("--sample", default="8")
    parser.add_argument("globs", nargs="*", default=["*"])
    options = parser.parse_args()
    problems = 0
    with tempfile.TemporaryDirectory() as root:
        folder = Path(root) / "folder"
        folder.mkdir()
        print(f"{'command':20}{'faults':>8}{'not run':>9}{'defects':>9}")
        for name, words in prepare(folder).items():
            if not any(fnmatch.fnmatch(name, glob) for glob in options.globs):
                continue
            found = sweep(folder, words, options)
            defects = [each for each in found["findings"] if each["defect"]]
            print(f"{name:20}{found['totals']['cases']:8}{found['totals']['not_run']:9}{len(defects):9}", flush=True)
            for each in defects:
                print(f"    {each['class']} when {each['when']}: {each['detail']} ({each.get('site')})")
            unstable = [note for note in found["notes"] if note["title"] == "Unstable"]
            for note in unstable:
                print("   ", note["text"])
            problems += len(defects) + len(unstable)
    sys.exit(problems > 0)


main()
