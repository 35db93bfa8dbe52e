"""Runs `robust fuzz` and `afl-fuzz -n` on one command, from the same seeds, each on one job."""

import io
import math
import pathlib
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import time

import _runs

ROOT = pathlib.Path(__file__).resolve().parents[2]
ROBUST = _runs.ROBUST

# What `robust` gives a program, and what keeps afl-fuzz from asking about the machine.
ENVIRONMENT = {
    "PATH": "/usr/bin:/bin", "HOME": "/work", "LANG": "C.UTF-8", "TERM": "xterm", "AFL_NO_UI": "1",
    "AFL_SKIP_CPUFREQ": "1", "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1", "AFL_SKIP_BIN_CHECK": "1",
    "AFL_NO_AFFINITY": "1",
}


def prepare(folder, seeds):
    """Writes the seeds, and builds the program that confines afl-fuzz."""
    (folder / "start/seeds").mkdir(parents=True)
    for number, seed in enumerate(seeds):
        (folder / f"start/seeds/{number}").write_bytes(seed)
    sources = [ROOT / "tests/bench/confined.c", ROOT / "injectors/c/confinement.c"]
    subprocess.run(["cc", "-D_GNU_SOURCE", f"-I{ROOT}", "-o", folder / "confined", *sources], check=True)


def clang(name="clang"):
    """The newest one."""
    found = filter(None, (shutil.which(name + end) for end in [*(f"-{number}" for number in range(40, 11, -1)), ""]))
    return next(found, None) or sys.exit(f"{name} is not installed")


def require(*programs):
    for program in ("afl-fuzz", *programs):
        shutil.which(program) or sys.exit(f"{program} is not installed")


def afl(folder, command, seconds):
    """Returns the runs per second and the inputs that crashed."""
    script = 'afl-fuzz -n -m 1024 -i seeds -o /dev/shm/out -V "$0" -- "$@" >&2; tar -c -C /dev/shm/out .'
    start = time.monotonic()
    ended = subprocess.run(
        [folder / "confined", folder / "start", "sh", "-c", script, str(seconds), shutil.which(command[0]), *command[1:]],
        env=ENVIRONMENT, capture_output=True, check=False)
    if ended.returncode != 0 or time.monotonic() - start < seconds:
        sys.exit(f"afl-fuzz failed on {command[0]}: {ended.stderr.decode(errors='replace')[-600:]}")
    with tarfile.open(fileobj=io.BytesIO(ended.stdout)) as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}
    plot = next(text for name, text in files.items() if name.endswith("plot_data")).decode().splitlines()
    last = dict(zip(re.split(r",\s*", plot[0].lstrip("# ")), re.split(r",\s*", plot[-1])))
    crashes = [data for name, data in files.items() if "/crashes/id" in name]
    return int(last["total_execs"]) / int(last["relative_time"]), crashes


def robust(folder, command, *options):
    """Returns the report."""
    results = folder / "results.db"
    subprocess.run([ROBUST, "fuzz", "--jobs", "1", "-o", results, "--overwrite", *options, "--", *command],
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return _runs.report(results)


def search_cell(report, column):
    """A number from the table that sums up the search."""
    note = next(note for note in report["notes"] if note["title"].startswith("Search"))
    return float(note["rows"][0][note["columns"].index(column)].replace(",", ""))


def first_finding(folder, sign, *words):
    """Returns the seconds until `robust fuzz` says something that matches the sign, and what it said."""
    start = time.monotonic()
    with subprocess.Popen([ROBUST, "fuzz", "-o", folder / "results.db", "--overwrite", *words], cwd=folder,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace") as fuzzer:
        said = next((line for line in fuzzer.stderr if re.search(sign, line)), None)
        seconds = time.monotonic() - start
        fuzzer.send_signal(signal.SIGINT)
        fuzzer.stderr.read()
    return (seconds, said.removeprefix("robust: ").strip()) if said else (math.inf, "nothing")
