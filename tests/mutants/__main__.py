"""Break each rule of rules.txt in turn, and say whether the tests notice.

One copy of the package has all the faults, each behind a test of a number that kernels read as
they run. So it compiles once. Arguments keep only the rules whose file or text has one of them.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import groupby
from pathlib import Path

from tests.helpers import ROOT
from tests.mutants.rules import read_rules

PATIENCE_SECONDS = 240
TEST_FILES = ("pruning", "random_queries", "planning", "large_shapes", "one_graph", "relations")
SWITCH = """
import ctypes, os
from llvmlite import binding
_MUTANT = ctypes.c_int64(int(os.environ["CPMINE_MUTANT"]))
binding.add_symbol("cpmine_mutant", ctypes.addressof(_MUTANT))
def is_mutant(number):
    return _MUTANT.value == number
"""
LOWERING = """
def _is_mutant(context, builder, signature, arguments):
    known = builder.module.globals.get("cpmine_mutant")
    variable = known or ir.GlobalVariable(builder.module, ir.IntType(64), "cpmine_mutant")
    return builder.icmp_signed("==", builder.load(variable), arguments[0])
_define(intrinsics.is_mutant, _is_mutant, types.boolean, types.Integer)
"""


def copy_with_faults(folder, rules):
    for name in ("cpmine", "tests", "specs"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copytree(ROOT / "models", folder / "cpmine" / "models")
    for name, addition in (("intrinsics", SWITCH), ("lowering", LOWERING)):
        with (folder / "cpmine" / "jit" / f"{name}.py").open("a") as file:
            file.write(addition)
    for name, own in groupby(enumerate(rules, 1), lambda pair: pair[1].file):
        text = source = (path := folder / "cpmine" / name).read_text()
        located = sorted(((rule.span_in(source), n, rule) for n, rule in own), reverse=True)
        for (start, end), alike in groupby(located, lambda each: each[0]):
            faults = "".join(f"({rule.fault}) if is_mutant({n}) else " for _, n, rule in alike)
            text = f"{text[:start]}({faults}({text[start:end]})){text[end:]}"
        path.write_text(f"from cpmine.jit.intrinsics import is_mutant\n{text}")


def failing_test(folder, number, tests):
    """The name of the first that fails, if one does."""
    files = [f"tests/test_{name}.py" for name in TEST_FILES]
    chosen = tests if "every_back_end" in tests else f"({tests}) and not (back_end or saved)"
    command = [sys.executable, "-m", "pytest", "-qx", "--tb=no", *files, "-k", chosen]
    settings = os.environ | {"CPMINE_MUTANT": str(number), "CPMINE_CACHE": str(folder / "cache")}
    try:
        run = subprocess.run(
            command, cwd=folder, env=settings, capture_output=True, text=True,
            timeout=PATIENCE_SECONDS if number else None,
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        return "a hang"
    if run.returncode > 1:
        raise SystemExit(run.stdout + run.stderr)
    return run.returncode and (re.match(r"\S*", run.stdout.partition("::")[2])[0] or "a crash")


def main():
    rules, wanted = read_rules(), sys.argv[1:] or [""]
    chosen = {
        n: r for n, r in enumerate(rules, 1) if any(w in f"{r.file} {r.text}" for w in wanted)
    }
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(os.cpu_count()) as pool:
        copy_with_faults(folder := Path(name), rules)
        # This also fills the cache.
        groups = dict.fromkeys(rule.tests for rule in chosen.values())
        if failures := list(filter(None, pool.map(partial(failing_test, folder, 0), groups))):
            raise SystemExit(f"With no fault, these fail: {failures}")
        catchers = pool.map(lambda n: failing_test(folder, n, chosen[n].tests), chosen)
        missed = 0
        for rule, catcher in zip(chosen.values(), catchers, strict=True):
            missed += not catcher
            print(f"{catcher or 'MISSED'}: {rule.file}: {rule.text}", flush=True)
    print(f"{len(chosen) - missed} of {len(chosen)} faults were caught.")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
