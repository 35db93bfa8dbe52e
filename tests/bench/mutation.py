"""The share of generated interface faults that a run catches as a defect of the faulty function, and the
share of those that its reduced plan catches.

    scripts/bench mutation [GLOB,...] [OPTION OF `robust run`...]
"""

import argparse
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import _mutants
import _reduction
import _runs


class Trial:
    """One choice of cases, and the defects that they show without any mutant."""

    def __init__(self, results, options, globs):
        self.results, self.options = results, options
        _runs.run(results, *options, only=globs)
        self.clean = _runs.report(results)
        self.known = {finding["id"]: finding["cases"] for finding in self.clean["findings"] if finding["defect"]}

    def mutate(self, library, mutant, names, announce=False):
        fault, output = mutant
        setting = f"MUTATION={fault}{output}{int(announce)}"
        _runs.run(self.results, *self.options, "--preload", library, "--env", setting, only=names)

    def catches(self, library, mutant, names):
        """The functions with a new defect, and those with more failing cases in one that they already have."""
        if not names:
            return set(), set()
        self.mutate(library, mutant, names)
        defects = [finding for finding in _runs.report(self.results)["findings"] if finding["defect"]]
        new = {finding["target"] for finding in defects if finding["id"] not in self.known}
        grown = {finding["target"] for finding in defects if finding["cases"] > self.known.get(finding["id"], 0)}
        return new, grown - new

    def changes(self, library, mutant, names):
        """For each function, what was expected of the calls that the mutant changes."""
        changed = {name: set() for name in names}
        if names:
            self.mutate(library, mutant, names, announce=True)
            for target, _, expected, _, outcome in _runs.cases(self.results):
                if outcome in ("SIGILL", "SIGTRAP"):
                    changed[target].add(expected)
        return changed


@dataclass(order=True)
class Survivor:
    name: str
    fault: str
    only_undefined: bool
    spreads: bool  # It adds failing cases to a real defect.


def print_score(caught, survivors, inert, functions):
    for header in sorted(set(caught) | set(survivors)):
        total = caught[header] + len(survivors[header])
        print(f"{header:18} {caught[header]:4} of {total:4}  {caught[header] / total:6.1%}")
        for survivor in sorted(survivors[header]):
            remark = " (in undefined calls alone)" * survivor.only_undefined + " (spreads a real defect)" * survivor.spreads
            print(f"    {survivor.name}: {survivor.fault}{remark}")
    missed = [survivor.only_undefined for listed in survivors.values() for survivor in listed]
    killed, total = caught.total(), caught.total() + len(missed)
    print(f"mutation score: {killed} of {total}, {killed / total:.2%}, in {functions} functions")
    spreading = sum(survivor.spreads for listed in survivors.values() for survivor in listed)
    print(f"{spreading} survivors add failing cases to a real defect, which only --fail-on new would notice")
    print(f"{sum(missed)} survivors change undefined calls alone; of the other mutants it is {killed / (total - sum(missed)):.1%}")
    print(f"{inert} more mutants change no call and are left out")


def without_planning(arguments):
    """The options that may stand beside --plan."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for option in ("--strength", "--random", "--for"):
        parser.add_argument(option)
    parser.add_argument("--no-derived", action="store_true")
    return parser.parse_known_args(arguments)[1]


def main():
    arguments = sys.argv[1:]
    globs = arguments.pop(0).split(",") if arguments and not arguments[0].startswith("-") else []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        whole = Trial(folder / "results", ["--timeout", "300ms", *arguments], globs)
        order = _reduction.Order(whole.results, folder / "plan.toml")
        reduced = Trial(folder / "reduced", ["--timeout", "300ms", "--plan", order.path, *without_planning(arguments)], globs)
        order.time_replay(folder / "timed", without_planning(arguments), globs)
        header_of = {target["name"]: target["header"] for target in whole.clean["targets"] if target["cases"] > 0}
        headers = set(header_of.values())
        functions = _mutants.prototypes(folder, headers, header_of)
        library = _mutants.build(folder, headers, functions)

        passes = defaultdict(set)
        for function in functions.values():
            for mutant in function.mutants():
                passes[mutant].add(function.name)
        caught, survivors, inert = Counter(), defaultdict(list), 0
        changes = defaultdict(dict)  # Two faults that change the same calls share what is known of them.
        for mutant, names in sorted(passes.items()):
            changed = changes[_mutants.trigger(mutant)]
            live = {name for name in names if changed.get(name) != set()}
            # The plan's cases are among the whole run's, so that need try only what the plan misses.
            new, _ = reduced.catches(library, mutant, live)
            order.record(reduced.results, new)
            further, larger = whole.catches(library, mutant, live - new)
            caught.update(header_of[name] for name in new | further)
            rest = names - new - further
            changed.update(whole.changes(library, mutant, rest - changed.keys()))
            inert += sum(not changed[name] for name in rest)
            for name in filter(changed.get, rest):
                survivor = Survivor(name, _mutants.describe(mutant), changed[name] == {"undefined"}, name in larger)
                survivors[header_of[name]].append(survivor)
    print_score(caught, survivors, inert, len(functions))
    order.print(whole.clean, reduced.clean, caught.total())


main()
