"""Hardens POSIX, zlib and expat. Counts the Aborts that are left, and times real programs under the wrappers.

Arguments name the parts to run: aborts, programs, libraries. With --keep DIR, the results and wrappers go there, and
those that are there already are used again.
"""

import argparse
import collections
import hashlib
import itertools
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from _libraries import LIBRARIES
from _runs import HERE, ROBUST, cases, timed

WORK = HERE / "harden"
PROGRAMS = {
    "sort": ["sort", "-k2", "lines.txt"],
    "grep": ["grep", "-n", "-i", "-E", "a[b-m]+e", *["lines.txt"] * 5],
    "gzip": ["gzip", "-n", "-c", "-3", "lines.txt"],
    "sqlite3": ["sqlite3", "-batch", ":memory:", f".read {WORK / 'queries.sql'}"],
    "git": ["git", "-C", "history", "log", "-p", "--stat"],
    "python3": ["python3", WORK / "text.py", "lines.txt"],
}
LIBRARY_USERS = {
    "zlib": {"git": PROGRAMS["git"], "python3": ["python3", WORK / "formats.py", "zlib", "lines.txt"]},
    "expat": {"xmlwf": ["xmlwf", "-m", "-d", "parsed", "lines.xml"], "python3": ["python3", WORK / "formats.py", "xml", "lines.xml"]},
}
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}


def made(output, *arguments):
    if not Path(output).exists():
        timed(ROBUST, *arguments, "-o", output)
    return Path(output).resolve()


def results(name, *options, ending=""):
    suite = made(f"{name}.toml", "import", *LIBRARIES[name]) if name in LIBRARIES else name
    # zlib's crc32_combine_op loops for ever in hundreds of cases.
    limit = ["--timeout", "100ms"] if name in LIBRARIES else []
    return made(f"{name}{ending}.db", "run", suite, *limit, *options)


def wrapper(name, keep_going):
    return made(f"{name}{'-going' if keep_going else ''}.so", "harden", results(name), *["--keep-going"] * keep_going)


def by_target(path):
    for target, rows in itertools.groupby(cases(path), lambda row: row[0]):
        yield target, {row[1]: row[2:] for row in rows}


def compare(name, *options, ending=""):
    """Aborts without the wrapper, those with it by target, the defined cases that passed, and those that changed."""
    bare = results(name, *options, ending=ending)
    hardened = results(name, *options, "--preload", wrapper(name, True), ending=f"{ending}-hard")
    before, left, passed, changed = 0, collections.Counter(), 0, {}
    for (target, was), (_, now) in zip(by_target(bare), by_target(hardened), strict=True):
        before += sum(row[1] == "abort" for row in was.values())
        left[target] = sum(row[1] == "abort" for row in now.values())
        for case, row in was.items():
            if row[0] != "undefined" and row[1] == "pass" and case in now:
                passed += 1
                if now[case] != row:
                    changed[target, case] = f"{row[2]}, then {now[case][2]}"
    return before, left, passed, changed


def count_aborts(name):
    before, left, passed, changed = compare(name)
    after = left.total()
    print(f"{name}: {before:,} Aborts, and {after:,} with --keep-going: {before / max(after, 1):.1f}x fewer")
    print("  most are left in", ", ".join(f"{target} ({count:,})" for target, count in left.most_common(6)))
    print(f"  of {passed:,} defined cases that passed, {len(changed)} changed")
    if not changed:
        return True
    # A few outcomes depend on timing, with or without a wrapper.
    again = compare(name, "--only", ",".join({target for target, _ in changed}), ending="-again")[3]
    for case, change in itertools.islice(changed.items(), 20):
        print(f"    {' '.join(case)}: {change}; {'again' if case in again else 'not'} in a second pair of runs")
    return not changed.keys() & again.keys()


def write_inputs():
    if Path("history").exists():
        return
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyzé", k=chance.randint(2, 10))) for _ in range(20000)]
    lines = [" ".join(chance.choices(words, k=chance.randint(3, 9))) + "\n" for _ in range(300000)]
    Path("lines.txt").write_text("".join(lines), "utf-8")
    items = "".join(f'<line n="{i}">{line}</line>' for i, line in enumerate(lines[:100000]))
    Path("lines.xml").write_text(f"<lines>{items}</lines>", "utf-8")
    Path("parsed").mkdir()
    files = [lines[i * 400 : (i + 1) * 400] for i in range(40)]
    stream = b""
    for commit in range(1200):
        number = chance.randrange(len(files))
        for _ in range(10):
            files[number][chance.randrange(400)] = chance.choice(lines)
        content = "".join(files[number]).encode()
        stream += b"commit refs/heads/main\ncommitter A <a@example.org> %d +0000\ndata 1\nc\n" % (10**9 + commit)
        stream += b"M 644 inline file%d\ndata %d\n%s\n" % (number, len(content), content)
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", "history"], check=True, env=ENVIRONMENT)
    subprocess.run(["git", "-C", "history", "fast-import", "--quiet"], input=stream, check=True, env=ENVIRONMENT)


def execute(command, preload, **settings):
    """Seconds, and a digest of all that it wrote."""
    environment = {**ENVIRONMENT, **settings, **({"LD_PRELOAD": str(preload)} if preload else {})}
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        subprocess.run(command, stdout=output, stderr=output, env=environment, check=True)
        seconds = time.perf_counter() - start
        output.seek(0)
        digest = hashlib.sha256(output.read())
    for file in Path("parsed").iterdir():
        digest.update(file.read_bytes())
        file.unlink()
    return seconds, digest.digest()


def checked_calls(command, preload, bare_output):
    """How many calls were checked, and whether none was refused and the output is as without the wrapper."""
    log = Path("counts.log").resolve()
    log.unlink(missing_ok=True)
    _, output = execute(command, preload, ROBUST_HARDEN="count", ROBUST_HARDEN_LOG=str(log))
    counts = re.findall(r"in all: (\d+) checked, (\d+) refused", log.read_text())
    checked, refused = (sum(int(count[i]) for count in counts) for i in (0, 1))
    return checked, checked > 0 and refused == 0 and output == bare_output


def time_programs(rounds):
    wrappers = {"default": wrapper("posix", False), "--keep-going": wrapper("posix", True)}
    slowdowns = {mode: [] for mode in wrappers}
    all_same = True
    for name, command in PROGRAMS.items():
        preloads = [None, *wrappers.values()]
        times = {preload: [] for preload in preloads}
        outputs = {}
        for turn in range(rounds):
            for preload in preloads[turn % 3 :] + preloads[: turn % 3]:
                seconds, outputs[preload] = execute(command, preload)
                times[preload].append(seconds)
        line = f"{name:8} {min(times[None]):5.2f} s"
        for mode, preload in wrappers.items():
            checked, same = checked_calls(command, preload, outputs[None])
            all_same &= same
            slowdowns[mode].append(min(times[preload]) / min(times[None]) - 1)
            line += f"  {mode}: {slowdowns[mode][-1]:+6.1%}, {checked:>10,} checks, {'same output' if same else 'DIFFERS'}"
        print(line)
    for mode, shares in slowdowns.items():
        print(f"{mode}: slower by {statistics.median(shares):.1%} at the median, and {max(shares):.1%} at worst")
    return all_same


def check_library(name):
    all_same = count_aborts(name)
    for user, command in LIBRARY_USERS[name].items():
        _, bare_output = execute(command, None)
        for keep_going in False, True:
            checked, same = checked_calls(command, wrapper(name, keep_going), bare_output)
            all_same &= same
            print(f"  {user}{' --keep-going' * keep_going}: {checked:,} checks, {'same output' if same else 'DIFFERS'}")
    return all_same


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["aborts", "programs", "libraries"])
    parser.add_argument("--keep", metavar="DIR")
    parser.add_argument("--rounds", type=int, default=7, help="of each program, of which the fastest counts")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.makedirs(given.keep or folder, exist_ok=True)
        os.chdir(given.keep or folder)
        write_inputs()
        sound = [count_aborts("posix")] if "aborts" in given.parts else []
        sound += [time_programs(given.rounds)] if "programs" in given.parts else []
        sound += [check_library(name) for name in LIBRARY_USERS if "libraries" in given.parts]
    sys.exit(0 if all(sound) else "a wrapper changed what it must not")


main()
