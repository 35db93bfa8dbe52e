"""`inject [speed] [scaling] [services] [flips]`: the speed of `robust inject`, and the outcomes of its built-in
scenarios and of bit flips.

The speed is measured beside a shell loop over `strace -e inject` on the same faults, on one core.
The time of `robust` is that of the whole command: sandbox, fault-free runs, repeats, stacks and results.
The loops are given the list of faults. The full one does what `robust` does for each: it copies the folder,
runs the command there, and compares stdout and the files. The bare one restores only the files that the
command changes, and judges nothing.
"""

import csv
import io
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from _runs import ROBUST, report

ROUNDS = 7
SCRIPT = """with open("in") as source, open("out", "w") as copy:
    for line in source:
        copy.write(line.upper())
"""
SQL = "create table t(line); insert into t values (readfile('in')); select length(line) from t;"

# Each command, and what puts its folder back.
COMMANDS = {
    "sort": (["sort", "in"], ":"),
    "gzip": (["gzip", "in"], "rm -f in.gz; cp ../in ."),
    "sed": (["sed", "-i", "s/a/b/", "in"], "cp ../in ."),
    "sqlite3": (["sqlite3", "db", SQL], "rm -f db db-journal"),
    "python3": (["/usr/bin/python3", "copy_upper.py"], ":"),
}


def prepare(root, size):
    numbers = random.Random(1)
    text = "".join(f"{numbers.getrandbits(64):016x} line {n:07}\n" for n in range(size // 30))
    folder = root / "folder"
    subprocess.run(["rm", "-rf", folder], check=True)
    folder.mkdir()
    for place in root, folder:
        (place / "in").write_text(text)
    (folder / "copy_upper.py").write_text(SCRIPT)
    return folder


def seconds(command, folder, check=True):
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=check, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def sweep(command, folder):
    results = folder.parent / "results.db"
    took = seconds([ROBUST, "inject", "--jobs", "1", "-o", results, "--overwrite", "--", *command], folder)
    table = subprocess.check_output([ROBUST, "report", results, "--format", "csv", "--cases"], text=True)
    return took, [row["case"] for row in csv.DictReader(io.StringIO(table))]


def strace_line(case, command, folder):
    fields = dict(field.split("=") for field in case.replace("<new ", "<new").split())
    path = {"<stdout>": "../stdout"}.get(fields["path"], fields["path"])
    # strace can neither name a file before it exists nor write a part.
    only = [] if path.startswith("<") else ["-P", path, "-P", os.path.normpath(folder / path)]
    error = "ENOSPC" if fields["fault"] == "short" else fields["fault"]
    when = fields["occurrence"] + ("+" if error == "ENOSPC" else "")
    words = ["strace", "-f", "--seccomp-bpf", "-o", "/dev/null", *only, "-e", f"trace={fields['call']}",
             "-e", f"inject={fields['call']}:error={error}:when={when}", *command]
    return shlex.join(words) + " >../stdout"


def loop_seconds(root, lines):
    (root / "loop.sh").write_text("\n".join(lines) + "\n")
    return seconds(["env", "-i", "PATH=/usr/bin:/bin", "sh", root / "loop.sh"], root / "folder", check=False)


def one_round(root, size, command, restore):
    folder = prepare(root, size)
    ours, cases = sweep(command, folder)
    copy = "cd ..; rm -rf copy; cp -a folder copy; cd copy"
    compare = "cmp -s ../stdout ../stdout.good; diff -rq . ../good"
    reference = f"{copy}; {shlex.join(command)} >../stdout.good; rm -rf ../good; cp -a . ../good"
    lines = [f"{copy}; {strace_line(case, command, root / 'copy')}; {compare}" for case in cases]
    full = loop_seconds(root, [reference, *lines])
    bare = loop_seconds(root, [f"{restore}; {strace_line(case, command, folder)}" for case in cases])
    return len(cases), ours, full, bare


def against_strace(root, size):
    print(f"\nRuns a second with {size:,} bytes of input")
    print(f"{'':10}{'faults':>8}{'robust':>8}{'full loop':>11}{'ratio':>7}{'bare loop':>11}{'ratio':>7}")
    ratios = []
    for name, (command, restore) in COMMANDS.items():
        # The three take turns, so that a change in the machine's load hits them alike.
        rounds = [one_round(root, size, command, restore) for _ in range(ROUNDS)]
        runs, ours, full, bare = (statistics.median_low(column) for column in zip(*rounds))
        ratios.append((full / ours, bare / ours))
        print(f"{name:10}{runs:8}{runs / ours:8.0f}{runs / full:11.0f}{full / ours:6.1f}x"
              f"{runs / bare:11.0f}{bare / ours:6.1f}x")
    full, bare = (statistics.geometric_mean(column) for column in zip(*ratios))
    print(f"{'geometric mean':37}{full:6.1f}x{bare:17.1f}x")


def scaling(root, size):
    print(f"\nSeconds and faults for {size:,} bytes of input, and for ten times that")
    for name, (command, _) in COMMANDS.items():
        folders = (prepare(root, size * scale) for scale in (1, 10))
        (small, few), (large, many) = (sorted(sweep(command, folder) for _ in range(3))[1] for folder in folders)
        print(f"{name:10}{small:8.2f}{len(few):5}{large:8.2f}{len(many):5}{large / small:7.1f}x")


def outcomes(title, folder, *words):
    results = folder.parent / "results.db"
    seconds([ROBUST, "inject", "-o", results, "--overwrite", *words], folder)
    found = report(results)
    table = next(note for note in found["notes"] if note["title"] == "Outcomes")
    print(f"\n{title}")
    for row in table["columns"], *table["rows"]:
        print(f"{row[0]:12}{row[1]:>5}", *(f"{cell:>{max(len(column), 12) + 1}}" for cell, column in zip(row[2:], table["columns"][2:])))
    for finding in found["findings"]:
        if finding["defect"]:
            print(f"defect: {finding['class']} when {finding['when']}", flush=True)


def services(folder):
    outcomes("Redis", folder, "--scenario", "redis")
    # Installing Debian's package starts a web server, so no script does that.
    if shutil.which("/usr/sbin/nginx") and shutil.which("curl"):
        outcomes("nginx", folder, "--scenario", "nginx")
    else:
        print("\nnginx is left out: install it and curl")


def main():
    parts = sys.argv[1:] or ["speed", "scaling", "services", "flips"]
    # In memory, as the copies of `robust` are: on a disk, the loops would mostly wait for fsync.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        root = Path(name)
        if "services" in parts:
            services(prepare(root, 0))
        if "flips" in parts:
            outcomes("Bit flips in gzip, with 20,000 bytes of input", prepare(root, 20_000),
                     "--flips", "registers,memory,disk", "--runs", "200", "--", "gzip", "in")
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        if "speed" in parts:
            for size in 20_000, 200_000:
                against_strace(root, size)
        if "scaling" in parts:
            scaling(root, 200_000)


main()
