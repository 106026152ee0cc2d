"""Closed itemsets as the textbook reified CP-SAT model: SUPPORT INPUT. It prints their count."""

import sys
import time
from pathlib import Path

from ortools.sat.python import cp_model


class _Counter(cp_model.CpSolverSolutionCallback):  # type: ignore[misc]
    count = 0

    def on_solution_callback(self) -> None:
        self.count += 1


def main() -> None:
    rows = [set(line.split()) for line in Path(sys.argv[2]).read_text().splitlines()]
    started, model = time.perf_counter(), cp_model.CpModel()
    has = {item: model.new_bool_var(item) for item in sorted(set().union(*rows))}
    covers = [model.new_bool_var(f"row {number}") for number in range(len(rows))]

    def just_if_none(literal: cp_model.IntVar, others: list[cp_model.IntVar]) -> None:
        model.add_bool_and([~each for each in others]).only_enforce_if(literal)
        model.add_bool_or([literal, *others])

    for covered, row in zip(covers, rows, strict=True):
        just_if_none(covered, [has[item] for item in has if item not in row])
    for item, chosen in has.items():
        just_if_none(chosen, [c for c, row in zip(covers, rows, strict=True) if item not in row])
    model.add(sum(covers) >= int(sys.argv[1]))
    model.add_bool_or(has.values())
    solver, counter = cp_model.CpSolver(), _Counter()
    solver.parameters.enumerate_all_solutions, solver.parameters.num_workers = True, 1
    solver.solve(model, counter)
    print(f"{counter.count}\n  search: {time.perf_counter() - started}")


if __name__ == "__main__":
    main()
