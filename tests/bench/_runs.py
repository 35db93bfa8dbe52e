"""Starts `robust run`, and reads what it found."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROBUST = os.environ["ROBUST"]
HERE = Path(__file__).resolve().parent
CLASSES = ["catastrophic", "restart", "abort", "silent", "hindering"]


def timed(*command):
    """Seconds of wall-clock time, and the peak resident megabytes of the command's own process."""
    start = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    complaint = process.stderr.read().decode(errors="replace")
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[1]} failed: {complaint}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def run(results, *options, only=()):
    names = ["--only", ",".join(sorted(only))] if only else []
    return timed(ROBUST, "run", "posix", "-o", results, "--overwrite", *names, *options)


def report(results):
    return json.loads(subprocess.check_output([ROBUST, "report", results, "--format", "json"]))


def functions(report):
    """The functions that were tested, without the properties and machines, whose names hold a dot."""
    return [target for target in report["targets"] if target["cases"] > 0 and "." not in target["name"]]


def cases(results):
    """Yields target, case, expected, class and outcome. None of the first four holds a comma."""
    command = [ROBUST, "report", results, "--format", "csv", "--cases"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as listing:
        next(listing.stdout)
        for line in listing.stdout:
            yield line.rstrip("\r\n").split(",", 4)


def reproduce(results, finding, folder):
    """Writes the finding's reproducer there, and returns its exit status."""
    subprocess.run([ROBUST, "repro", results, finding["id"], "-o", folder], check=True, capture_output=True)
    return subprocess.run([folder / "run.sh"], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True).returncode


def compile_c(source, output, *flags):
    subprocess.run(["gcc", "-D_GNU_SOURCE", "-O2", "-o", output, source, *flags], check=True)
    return output
