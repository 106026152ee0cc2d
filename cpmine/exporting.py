"""Writing a query's model for other solvers, with a map from its variables to names."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cpmine.backends.gates import in_dimacs
from cpmine.errors import CpmineError, Place, QueryError, unknown
from cpmine.options import Options
from cpmine.preparation import plan_in_full
from cpmine.query.model import Best, Extremal, Query
from cpmine.results.files import OutputFile
lazy from cpmine.backends.cpsat.dimacs import Circuit
lazy from cpmine.backends.cpsat.formulation import Formulation
lazy from cpmine.languages.sets.space import SetSpace

MAP_VERSION = 1
_FORMATS = {".cnf": "dimacs", ".pb": "cpsat", ".pbtxt": "cpsat"}


@dataclass(frozen=True)
class Exported:
    path: Path
    map_path: Path
    left_out: tuple[str, ...]
    """The constraints and steps of `keep` that the model does not hold in full."""

    def __str__(self) -> str:
        lines = [f"Written to {self.path}, with the names of its variables in {self.map_path}."]
        if self.left_out:
            listed = ", ".join(f"`{each}`" for each in self.left_out)
            lines.append(f"The model may have more solutions than the query: it lacks {listed}.")
        return "\n".join(lines)


def export_model(query: Query, data: Any, path: Path) -> Exported:
    if (suffix := path.suffix.lower()) not in _FORMATS:
        raise CpmineError(unknown("model extension", suffix, _FORMATS), Place(str(path)))
    if query.language.member_set is None:
        cause = f"`find: {query.language.name}` has no model, since only the native search runs it."
        raise QueryError(cause)
    if query.settings.per_time:
        raise QueryError("each snapshot has its own model. Choose one with `where` in `data`.")
    map_path, is_dimacs = path.with_name(f"{path.name}.json"), _FORMATS[suffix] == "dimacs"
    with OutputFile(path, query.files()) as output, OutputFile(map_path, query.files()) as names:
        plan = plan_in_full(query, data, Options())
        formulation = Formulation(plan, with_ranking=not is_dimacs)
        step, objective = plan.ranking and plan.ranking.step, formulation.objective
        described = None
        if is_dimacs:
            _write_dimacs(formulation.model, output)
        else:
            if objective is not None and isinstance(step, Best):
                factor, sign = (
                    formulation.model.set_objective(objective, formulation.model.cp),
                    -1 if step.lowest else 1,
                )
                described = {
                    "measure": step.by.text,
                    "factor": str(sign * factor),
                    "offset": str(sign * objective.constant),
                }
            _write_proto(formulation.model, output, as_text=suffix == ".pbtxt")
        compared = [each.name for each in query.keep if isinstance(each, Extremal)]
        left_out = (
            *(clause.text for clause in formulation.left_out),
            *([] if formulation.holds_extremal else compared[:1]),
            *(each.text for each in plan.afterwards if not (each is step and described)),
        )
        number: Callable[[int], int] = in_dimacs if is_dimacs else int
        space = plan.space
        assert isinstance(space, SetSpace)
        texts = space.domains[query.language.member_set or ""].table["name"].texts()
        variables = [
            {"variable": number(variable), "set": space.part_of(row) or name, "name": texts[row]}
            for name, side in formulation.choices.sides.items()
            for row, variable in side.items()
        ]
        contents = {"version": MAP_VERSION, "format": _FORMATS[suffix], "objective": described}
        whole = {**contents, "left_out": left_out, "variables": variables}
        names.stream.write(json.dumps(whole, ensure_ascii=False, indent=1).encode() + b"\n")
    return Exported(path, map_path, left_out)


def _write_proto(model: Any, output: OutputFile, as_text: bool) -> None:
    # OR-Tools writes only to a path, and takes the form from its ending.
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "model.txt" if as_text else "model.pb")
        if not model.cp.export_to_file(str(draft)):
            raise CpmineError("OR-Tools could not write the model.", Place(str(draft)))
        output.stream.write(draft.read_bytes())


def _write_dimacs(model: Any, output: OutputFile) -> None:
    circuit = Circuit(model)
    output.stream.write(f"p cnf {circuit.variables} {len(circuit.clauses)}\n".encode())
    lines = (" ".join(map(str, [*clause, 0])) + "\n" for clause in circuit.clauses)
    output.stream.writelines(line.encode() for line in lines)
