"""The wall-clock time of every subcommand and format, on a small input, a usual one and one ten times that.

scripts/bench breadth [--results FULL_RUN] [PATTERN...] times the commands that match a pattern, or all. The last
columns say how much faster than its input the time grows, and the peak memory with the largest input. CPU time would
not do, as wait4 counts only some of what runs in a sandbox.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from functools import cached_property
from pathlib import Path

import _runs


def robust(*words):
    return subprocess.check_output([_runs.ROBUST, *map(str, words)], text=True, stderr=subprocess.DEVNULL)


def formats_of(subcommand):
    return re.search(r"--format (\S+)", robust(subcommand, "--help"))[1].split("|")


class Inputs:
    """Each is made when a command first names it. `scale` is 0, 1 or 10."""

    def __init__(self, folder, scale, full_run):
        self.folder, self.scale, self.full_run = folder / str(scale), scale, full_run
        self.folder.mkdir()
        self.out = self.folder / "out"

    def size(self, small, usual):
        return usual * self.scale or small

    def file(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    @cached_property
    def results(self):
        """Of 2 functions, of the whole of POSIX, and of ten copies of that."""
        path = self.folder / "results"
        if self.scale == 0:
            _runs.run(path, only=["strlen", "fdopendir"])
            return path
        if not self.full_run.exists():
            _runs.run(self.full_run)
        if self.scale == 1:
            return self.full_run
        build = Path(_runs.ROBUST).parent
        subprocess.run(["cmake", "--build", build, "--target", "bench_tenfold"], check=True, stdout=subprocess.DEVNULL)
        subprocess.run([build / "tests/bench_tenfold", self.full_run, path], check=True)
        return path

    @cached_property
    def finding(self):
        return re.search(r"^accept (\w+)", self.accepted.read_text(), re.M)[1]

    @cached_property
    def accepted(self):
        return self.file("accepted", robust("report", self.results, "--format", "accepted"))

    @cached_property
    def header(self):
        """Of a library of 2, 100 or 1,000 functions, each of which trusts its pointer."""
        heads = [f"int count_{n}(const char* text, int step)" for n in range(self.size(2, 100))]
        source = self.file("sample.c", "".join(head + " { return *text + step; }\n" for head in heads))
        _runs.compile_c(source, self.folder / "libsample.so", "-shared", "-fPIC", "-O0")
        return self.file("sample.h", "".join(head + ";\n" for head in heads))

    @cached_property
    def library(self):
        return self.header.parent / "libsample.so"

    @cached_property
    def suite(self):
        robust("import", self.header, "--lib", self.library, "-o", self.folder / "sample.toml")
        return self.folder / "sample.toml"

    @cached_property
    def library_results(self):
        robust("run", self.suite, "-o", self.folder / "sample.db")
        return self.folder / "sample.db"

    @cached_property
    def model(self):
        """3, 10 or 100 parameters of four values."""
        lines = [f"p{n} = [1, 2, 3, 4]\n" for n in range(self.size(3, 10))]
        return self.file("model.toml", "[parameters]\n" + "".join(lines) + "[constraints]\napart = 'p0 != p1'\n")

    @cached_property
    def files(self):
        """A folder of 1, 10 or 100 files."""
        (self.folder / "files").mkdir()
        for n in range(self.size(1, 10)):
            self.file(f"files/{n}", "line\n" * 1000)
        return self.folder / "files"

    @cached_property
    def runs(self):
        return self.size(10, 2000)

    @cached_property
    def calls(self):
        return self.size(10, 200_000)

    @cached_property
    def length(self):
        return self.size(100, 10_000_000)


def commands():
    """A word in braces is one of the Inputs."""
    yield from (f"report {{results}} --format {name}" for name in formats_of("report"))
    yield from (f"compare {{results}} {{results}} --format {name}" for name in formats_of("compare"))
    yield from (f"plan {{model}} --format {name}" for name in formats_of("plan"))
    yield from ["report {results} --cases",
                "report {results} --baseline {results} --fail-on new",
                "report {results} --baseline {accepted} --fail-on new",
                "show {results} {finding}",
                "repro {results} {finding} -o {out}",
                "merge {results} -o {out}",
                "reduce {results}",
                "import {header} --lib {library} -o {out}.toml",
                "list {suite}",
                "list {suite} --clauses --results {library_results}",
                "run {suite} -o {out}",
                "harden {library_results} -o {out}.so",
                "observe {suite} -o {out}.so",
                "fuzz --runs {runs} -o {out} -- wc",
                "fuzz posix --only strlen --runs {calls} -o {out}",
                "inject --dir {files} -o {out} -- grep -rc line .",
                "stream {length}",
                "list", "list posix", "doctor", "manual", "completion bash", "completion zsh"]


def cost(command, inputs):
    """The least seconds of up to three runs, and the peak megabytes of its largest process."""
    words = [re.sub(r"{(\w+)}", lambda name: str(getattr(inputs, name[1])), word) for word in command.split()]
    costs = []
    # The first time that a command runs, it may fill the cache.
    while len(costs) < 3 and (sum(seconds for seconds, _ in costs) < 1 or (inputs.scale == 0 and len(costs) == 1)):
        subprocess.run(["rm", "-rf", *inputs.folder.glob("out*")], check=True)
        costs.append(_runs.timed(_runs.ROBUST, *words))
    return min(costs)


def main(folder):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=folder / "full")
    parser.add_argument("patterns", nargs="*", default=[""])
    given = parser.parse_args()
    sizes = [Inputs(folder, scale, given.results) for scale in (0, 1, 10)]
    print(f"{'':<54}{'small':>8}{'usual':>8}{'tenfold':>9}{'excess':>8}{'MB':>6}")
    for command in (each for each in commands() if any(re.search(pattern, each) for pattern in given.patterns)):
        costs = [cost(command, inputs) for inputs in (sizes if "{" in command else sizes[:1])]
        line = f"{re.sub('[{}]', '', command):<54}" + "".join(f"{seconds:8.2f}" for seconds, _ in costs)
        if costs[1:]:
            line += f"{costs[2][0] / costs[1][0] / 10:8.1f}x{costs[2][1]:6.0f}"
        print(line, flush=True)
    timed = {command.split()[0] for command in commands()}
    forgotten = set(re.findall(r"^  (\w+)", robust("--help").partition("Subcommands:")[2], re.M)) - timed
    return f"not timed: {', '.join(sorted(forgotten))}" if forgotten else 0


with tempfile.TemporaryDirectory() as scratch:
    sys.exit(main(Path(scratch)))
