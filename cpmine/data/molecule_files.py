"""Molecules from SMILES files, tables with a SMILES column, SDF files and objects in memory."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from cpmine.data.coded import encode
from cpmine.data.columns import Column, object_column
from cpmine.data.graphs import GraphDatabase
from cpmine.data.molecules import Chem, Labelling, is_smiles, parse_smiles, rdBase
from cpmine.data.table import Table, with_ids
from cpmine.data.table_files import TABLE_SUFFIXES, read_table
from cpmine.data.text_columns import text_column
from cpmine.errors import DataError, Place
from cpmine.query.model import FileSpec
from cpmine.text_files import read_text, suffix_of


def read_smiles_table(spec: FileSpec) -> Table:
    assert spec.path is not None
    if spec.delimiter or suffix_of(spec.path) in TABLE_SUFFIXES:
        return read_table(spec)
    source = str(spec.path)
    numbered = enumerate(map(str.strip, read_text(spec.path).split("\n")), 1)
    rows = {number: line for number, line in numbered if line and not line.startswith("#")}
    first = next(iter(rows.values()), "")
    headings = {"smiles", *(name.casefold() for name in spec.columns.get("smiles", ()))}
    if any(first.casefold().startswith(heading) for heading in headings):
        return read_table(spec, "\t" if "\t" in first else " ")
    fields = [[*line.split(None, 1), ""][:2] for line in rows.values()]
    cells = {
        "smiles": [smiles for smiles, _ in fields],
        "name": [re.sub(r"^\|.*?\|\s*", "", rest).partition("\t")[0].strip() for _, rest in fields],
    }
    columns = {
        name: text_column(encode(each), source, list(rows), ".") for name, each in cells.items()
    }
    return Table(source, len(rows), columns).renamed(spec)


def from_smiles_table(
    table: Table,
    labelling: Labelling,
    wanted: Callable[[Table], Iterable[int]],
    row_ids: Sequence[Any] | None = None,
) -> GraphDatabase:
    """Rows that are not `wanted` are not parsed, and become empty graphs."""
    if not table.find("smiles") and table.find("source") and table.find("target"):
        cause = "this is a list of edges. One graph has no `support`, so name a measure for it: "
        raise DataError(
            cause + "mni, mis_vertex, mis_edge or harmful_overlap.", Place(table.source)
        )
    table.require("smiles")
    ids, table = _identified(table, row_ids)
    smiles = table["smiles"]
    validity = Column(lambda: list(map(is_smiles, smiles.texts())), smiles.locate)
    table = table.with_defaults({"is_valid": validity})
    rows = set(wanted(with_ids(table, ids)))
    failures: list[DataError] = []

    def molecules() -> Iterator[Any]:
        for row, text in enumerate(smiles.texts()):
            try:
                yield parse_smiles(text, smiles.locate(row)) if row in rows else Chem.Mol()
            except DataError as failure:
                failures.append(failure)

    database = labelling.database(molecules(), ids, table)
    if failures:
        others = ", ".join(str(each.place) for each in failures[1:11])
        more = f" {len(failures) - 1:,} more rows fail, such as {others}." if others else ""
        hint = " `where: is_valid` in `data` leaves such rows out."
        raise DataError(failures[0].cause + more + hint, failures[0].place)
    return database


def read_sdf(spec: FileSpec, labelling: Labelling) -> GraphDatabase:
    assert spec.path is not None
    source = str(spec.path)
    records = re.split(r"^\$\$\$\$.*\n?", read_text(spec.path), flags=re.MULTILINE)
    lines: list[int] = []
    properties: list[dict[str, str]] = []

    def molecules() -> Iterator[Any]:
        supplier, line = Chem.SDMolSupplier(), 1
        for record in records:
            if record.strip():
                if len(re.findall(r"^M  END", record, re.MULTILINE)) > 1:
                    cause = "two molecules follow here with no `$$$$` line between them."
                    raise DataError(cause, Place(source, line))
                supplier.SetData(record + "\n$$$$\n", sanitize=False, removeHs=False)
                with rdBase.BlockLogs():
                    molecule = next(supplier, None)
                if molecule is None:
                    cause = "the record that starts here is not a valid molfile."
                    raise DataError(cause, Place(source, line))
                fields = {name: molecule.GetProp(name).strip() for name in molecule.GetPropNames()}
                properties.append({"name": molecule.GetProp("_Name").strip(), **fields})
                lines.append(line)
                yield molecule
            line += record.count("\n") + 1

    # The table is known only once every record is read, and molecules are too large to hold.
    database = labelling.database(molecules(), [], Table(source, 0))
    decimal = spec.decimal if spec.is_decimal_stated else ".,"
    columns = {
        name: text_column(encode([row.get(name, "") for row in properties]), source, lines, decimal)
        for name in dict.fromkeys(name for row in properties for name in row)
    }
    ids, table = _identified(Table(source, len(lines), columns).renamed(spec), None)
    return replace(database, graph_ids=ids, graphs=table)


def from_molecules(
    molecules: Sequence[Any], ids: Sequence[Any], spec: FileSpec, labelling: Labelling
) -> GraphDatabase:
    """RDKit molecules, whose properties become attributes, or SMILES strings."""

    def locate(row: int) -> Place:
        return Place(f"data[{ids[row]!r}]")

    properties = []
    for row, molecule in enumerate(molecules):
        if not isinstance(molecule, str | Chem.Mol):
            cause = f"a molecule is needed, not {type(molecule).__name__}."
            raise DataError(cause + " RDKit gives None for what it cannot read.", locate(row))
        properties.append({} if isinstance(molecule, str) else molecule.GetPropsAsDict())
    columns = {
        name: object_column([row.get(name) for row in properties], locate)
        for name in dict.fromkeys(name for row in properties for name in row)
    }
    parsed = (
        parse_smiles(each.strip(), locate(row)) if isinstance(each, str) else each
        for row, each in enumerate(molecules)
    )
    table = Table("data", len(ids), columns).renamed(spec)
    return labelling.database(parsed, *_identified(table, ids))


def _identified(table: Table, given: Sequence[Any] | None) -> tuple[Sequence[Any], Table]:
    """Ids are the `id` column, else those given, else the names, else numbers from 1."""
    key = table.find("id")
    if key is None and given is not None:
        return given, table
    # Programs fill every title of an SDF file with the same word.
    if key is None and table.find("name") and len(set(table["name"].texts())) > (table.length > 1):
        key = "name"
    written = table[key].texts() if key else [""] * table.length
    ids = [text or str(number) for number, text in enumerate(written, 1)]
    return ids, table.with_column("id", ids.copy)
