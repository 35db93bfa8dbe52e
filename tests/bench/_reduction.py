"""What a reduced plan keeps of a run, and how early in it the mutants show."""

import tomllib

import _runs


def failing_cases(results):
    """The defined cases that fail, with their functions and classes. They are named as in a plan."""
    for target, case, expected, graded, _ in _runs.cases(results):
        if expected != "undefined" and graded not in ("pass", "not_run", "setup_failed"):
            yield target, (f"{target}/{case[5:]}" if case.startswith("form=") else f"{target} {case}").strip(), graded


class Order:
    """A plan that is made from the results of the unmutated run alone."""

    def __init__(self, results, path):
        self.reducing, _ = _runs.timed(_runs.ROBUST, "reduce", results, "-o", path)
        self.path = path
        self.places = {case: place for place, case in enumerate(tomllib.loads(path.read_text())["cases"], 1)}
        self.failing_anyway = set(failing_cases(results))
        self.catches = []  # For each mutant, the places of the cases that show it.

    def time_replay(self, results, options, globs):
        self.replaying, _ = _runs.run(results, "--plan", self.path, *options, only=globs)

    def record(self, results, caught):
        places = {name: [] for name in caught}
        for target, case, _ in set(failing_cases(results)) - self.failing_anyway:
            if target in caught:
                places[target].append(self.places[case])
        # A defect can also take a new id in cases that failed before. The last case stands for those.
        self.catches += [found or [len(self.places)] for found in places.values()]

    def apfd(self, first_place):
        cases = len(self.places)
        return 1 - sum(map(first_place, self.catches)) / (cases * len(self.catches)) + 1 / (2 * cases)

    def print(self, whole, reduced, caught_by_whole):
        ids = [{finding["id"] for finding in report["findings"]} for report in (whole, reduced)]
        cases, caught = len(self.places), len(self.catches)
        print(f"reduced plan: {cases} of {whole['totals']['cases']} cases, {cases / whole['totals']['cases']:.2%}")
        print(f"reduce takes {self.reducing:.1f} s, and run --plan {self.replaying:.1f} s")
        print(f"it keeps {len(ids[0] & ids[1])} of {len(ids[0])} findings, and has {len(ids[1] - ids[0])} others")
        print(f"it catches {caught} of the {caught_by_whole} mutants that the whole run does, {caught / caught_by_whole:.1%}")
        # In a random order of n cases, the first of k is at (n + 1) / (k + 1) on average.
        print(f"APFD: {self.apfd(min):.1%}; in random order {self.apfd(lambda places: (cases + 1) / (len(places) + 1)):.1%}")
