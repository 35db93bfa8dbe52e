"""Generates, from the prototypes in the system's headers, a library that wraps functions with faults."""

import re
import subprocess
from dataclasses import dataclass

from _runs import HERE, compile_c

FAULTS = ["error swallowed", "error changed", "result off by one", "output not written", "one byte overrun"]
POINTER_TYPES = {"locale_t", "iconv_t", "nl_catd", "wctrans_t", "__sighandler_t", "sighandler_t"}
OPAQUE = re.compile(r"\b(FILE|__FILE|DIR|__va_list_tag|DBM)\b")
BYTES = re.compile(r"(void|char|unsigned char|wchar_t) \*$")
# These return twice, or are what a wrapper is made of.
UNWRAPPABLE = {"setjmp", "_setjmp", "vfork", "getcontext", "dlsym", "dladdr", "syscall", "getauxval"}


def describe(mutant):
    fault, output = mutant
    return FAULTS[fault] + (f" {output + 1}" if fault >= 3 else "")


def trigger(mutant):
    """The same for mutants that change the same calls: those with an error, a result, or a write to one output."""
    fault, output = mutant
    return ("error", "error", "result", output, output)[fault]


@dataclass
class Prototype:
    name: str
    result: str
    parameters: list
    variadic: bool

    def kind(self):
        if self.result == "void":
            return "NO_RESULT"
        if "*" in self.result or self.result in POINTER_TYPES:
            return "POINTER"
        return "REAL" if re.search("float|double", self.result) else "INTEGER"

    def outputs(self):
        """An initialiser of `struct output` for each pointer through which it could write."""
        found = []
        for i, kind in enumerate(self.parameters):
            is_const = re.fullmatch(r"const [^*]*\*|.*\*const \*", kind)
            if kind != "__SOCKADDR_ARG" and (not kind.endswith("*") or is_const or OPAQUE.search(kind)):
                continue
            is_bytes = kind == "__SOCKADDR_ARG" or BYTES.match(kind)
            sized = is_bytes and kind != "__SOCKADDR_ARG" and self.parameters[i + 1:i + 2] == ["size_t"]
            element = "0" if is_bytes and "wchar_t" not in kind else f"sizeof *a{i}"
            found.append(f"{{*(unsigned char **)&a{i}, {element}, {f'a{i + 1} * sizeof *a{i}' if sized else 0}}}")
        return found

    def mutants(self):
        """The fault and the output of each."""
        simple = [(1, 0), (0, 0)] + ([] if self.result == "void" else [(2, 0)])
        return simple + [(fault, output) for fault in (3, 4) for output in range(len(self.outputs()))]

    def wrapper(self):
        names = [f"a{i}" for i in range(len(self.parameters))]
        kinds = [re.sub(r"__va_list_tag \*", "__gnuc_va_list", kind) for kind in self.parameters]
        declared = [f"__typeof__({kind}) {name}" for kind, name in zip(kinds, names)] + ["..."] * self.variadic
        call = f"real_{self.name}({', '.join(names)})"
        if self.variadic:
            call = f"__builtin_apply((void (*)())real_{self.name}, arguments, 256)"
            call = call if self.result == "void" else f"*({self.result} *){call}"
        outputs = self.outputs()
        # The runner starts its heap, and uses it up, through pointers too, but sets this errno only for a call.
        tested = "is_under_test(__builtin_return_address(0))" + " && errno == ENOTNAM" * (self.name in ("malloc", "free"))
        ending = "if (tested) leave(NO_RESULT, NULL, 0);"
        if self.result != "void":
            call = f"__typeof__({self.result}) result = {call}"
            add = "result += 1" if self.kind() == "REAL" else "(void)0"
            ending = f"if (tested && leave({self.kind()}, &result, sizeof result)) {add};\n  return result;"
        return f"""
static __typeof__({self.name}) *real_{self.name};
{self.result} ({self.name})({', '.join(declared) or 'void'}) {{
  {'void *arguments = __builtin_apply_args();' * self.variadic}
  if (real_{self.name} == NULL) real_{self.name} = real_of({self.name});
  const bool tested = {tested};
  if (tested) enter((struct output[]){{{', '.join(outputs + ['{0}'])}}}, {len(outputs)});
  {call};
  {ending}
}}"""


def split_parameters(text):
    parts, depth = [""], 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        if letter == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += letter
    return [re.sub(r" ?\b(__)?restrict\b", "", part).strip() for part in parts]


def includes(headers):
    return "".join(f"#include <{header}>\n" for header in sorted(headers))


def prototypes(folder, headers, names):
    (folder / "headers.c").write_text(includes(headers))
    subprocess.run(["gcc", "-D_GNU_SOURCE", "-w", "-fsyntax-only", "-aux-info", "declared", "headers.c"], cwd=folder, check=True)
    found = {}
    for result, name, text in re.findall(r"extern (.*?) ?(\w+) \((.*)\);", (folder / "declared").read_text()):
        if name in names and name not in UNWRAPPABLE and "(" not in result:
            parameters = [part.replace("complex ", "_Complex ") for part in split_parameters(text) if part != "void"]
            variadic = parameters[-1:] == ["..."]
            result = result.replace("complex ", "_Complex ").removeprefix("volatile ").removeprefix("const " * ("*" not in result))
            found[name] = Prototype(name, result, parameters[:-1] if variadic else parameters, variadic)
    return found


def build(folder, headers, functions):
    resolved = "".join(f"  real_{name} = real_of({name});\n" for name in functions)
    wrappers = "".join(function.wrapper() for function in functions.values())
    (folder / "mutants.c").write_text(f"""{includes(headers)}#include "mutant.h"
{wrappers}
__attribute__((constructor)) static void start(int count, char **arguments, char **environment) {{
  choose_fault(environment);
{resolved}}}
""")
    flags = ["-O0", "-w", "-shared", "-fPIC", "-fno-builtin", "-Wl,-z,now", f"-I{HERE}", "-Wl,--no-as-needed", "-lm"]
    return compile_c(folder / "mutants.c", folder / "mutants.so", *flags)
