"""RDKit molecules as graphs of heavy atoms."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import repeat
from typing import Any

import numpy as np

from cpmine.data.coded import Coded, encode
from cpmine.data.graphs import GraphDatabase, assemble
from cpmine.data.table import Table
from cpmine.errors import CpmineError, DataError, Place, QueryError, quoted
from cpmine.query.values import from_python

try:
    from rdkit import Chem, rdBase
except ImportError:
    raise CpmineError("molecules need RDKit. Install it with: pip install rdkit") from None

__all__ = ["Chem", "Labelling", "is_smiles", "parse_smiles", "rdBase"]

_ATOM_GETTERS = {
    "element": Chem.Atom.GetSymbol,
    "charge": Chem.Atom.GetFormalCharge,
    "aromatic": Chem.Atom.GetIsAromatic,
    "ring": Chem.Atom.IsInRing,
}
_BOND_GETTERS = {"order": Chem.Bond.GetBondType, "ring": Chem.Bond.IsInRing}
_STEPS = Chem.SanitizeFlags
# A record with an odd valence fails the usual steps, and is kept as written.
_RINGS_ONLY = _STEPS.SANITIZE_CLEANUP | _STEPS.SANITIZE_SYMMRINGS
_AROMATICITY = _RINGS_ONLY | _STEPS.SANITIZE_KEKULIZE | _STEPS.SANITIZE_SETAROMATICITY
_USUAL = (
    _AROMATICITY
    | _STEPS.SANITIZE_CLEANUP_ORGANOMETALLICS
    | _STEPS.SANITIZE_PROPERTIES
    | _STEPS.SANITIZE_FINDRADICALS
)
_HYDROGEN = Chem.MolFromSmarts("[#1]")


def parse_smiles(text: str, place: Place, error: type[CpmineError] = DataError) -> Any:
    # RDKit would take what follows a space as a name, and stop at a letter that is not ASCII.
    valid = text.isascii() and len(text.partition(" |")[0].split()) == 1
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(text, sanitize=False) if valid else None
    if molecule is None:
        cause = f"{quoted(text[:100])} is not valid SMILES." if text else "the SMILES is missing."
        raise error(cause, place)
    return molecule


def is_smiles(text: str) -> bool:
    with suppress(DataError):
        return parse_smiles(text, Place(text)) is not None
    return False


def _perceive(molecule: Any) -> Any:
    """A copy with rings and aromaticity found. If it cannot be kekulised, bonds stay as written."""
    for steps in (_USUAL, _AROMATICITY, _RINGS_ONLY):
        copy = Chem.Mol(molecule, quickCopy=True)
        if not Chem.SanitizeMol(copy, steps, catchErrors=True):
            break
    return copy


@dataclass(frozen=True)
class Labelling:
    """What goes into the label of an atom and of a bond."""

    atoms: tuple[str, ...] = ("element",)
    bonds: tuple[str, ...] = ("order",)

    def describe_smiles(
        self, text: str, place: Place
    ) -> tuple[list[str], list[tuple[int, int, str]]]:
        """The vertex labels and the labelled edges of one fragment."""
        graph = self.database([parse_smiles(text, place, QueryError)], [0], Table(text, 1))
        labels = [graph.edge_names[code] for code in graph.edge_labels]
        edges = zip(graph.sources.tolist(), graph.targets.tolist(), labels, strict=True)
        return [graph.vertex_names[code] for code in graph.vertex_labels], list(edges)

    def database(
        self, molecules: Iterable[Any], ids: Sequence[Any], graphs: Table
    ) -> GraphDatabase:
        atom_features: list[tuple[Any, ...]] = []
        bond_features: list[tuple[Any, ...]] = []
        begins: list[int] = []
        ends: list[int] = []
        hydrogens: list[int] = []
        atom_counts, bond_counts = [], []
        with rdBase.BlockLogs():
            for molecule in map(_perceive, molecules):
                # Mapping RDKit's own functions is several times faster than its iterators.
                atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))
                bonds = list(map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())))
                for (index,) in molecule.GetSubstructMatches(_HYDROGEN, maxMatches=len(atoms)):
                    hydrogens.append(len(atom_features) + index)
                atom_features += _features(atoms, [_ATOM_GETTERS[name] for name in self.atoms])
                bond_features += _features(bonds, [_BOND_GETTERS[name] for name in self.bonds])
                begins += map(Chem.Bond.GetBeginAtomIdx, bonds)
                ends += map(Chem.Bond.GetEndAtomIdx, bonds)
                atom_counts.append(len(atoms))
                bond_counts.append(len(bonds))
        starts = np.cumsum([0, *atom_counts])[:-1]
        molecule_of = np.repeat(np.arange(len(starts)), atom_counts)
        heavy = np.ones(len(atom_features), bool)
        heavy[hydrogens] = False
        sources, targets = (
            np.array(e, int) + np.repeat(starts, bond_counts) for e in (begins, ends)
        )
        kept, new_number = heavy[sources] & heavy[targets], np.cumsum(heavy) - 1
        atom_labels, atom_rows = _name_features(encode(atom_features), self.atoms)
        bond_labels, bond_rows = _name_features(encode(bond_features), self.bonds)
        indices = np.arange(len(heavy)) - starts[molecule_of]
        database = assemble(
            False,
            ids,
            graphs,
            np.bincount(molecule_of[heavy], minlength=len(starts)),
            Coded(indices[heavy], range(max(atom_counts, default=0))),
            atom_labels.take(heavy),
            (new_number[sources[kept]], new_number[targets[kept]]),
            bond_labels.take(kept),
        )
        return replace(
            database,
            labelling=asdict(self),
            vertex_table=_with_features(database.vertex_table, self.atoms, atom_rows),
            edge_table=_with_features(database.edge_table, self.bonds, bond_rows),
        )


def _features(items: list[Any], getters: list[Any]) -> Iterable[tuple[Any, ...]]:
    if not getters:
        return repeat((), len(items))
    return zip(*(map(getter, items) for getter in getters), strict=True)


def _name_features(
    coded: Coded, features: tuple[str, ...]
) -> tuple[Coded, dict[str, dict[str, Any]]]:
    """Labels such as `n+` and `single_ring`, and the features that each stands for."""
    rows = [dict(zip(features, values, strict=True)) for values in coded.names]
    names = []
    for row in rows:
        if "order" in row:
            row["order"] = row["order"].name.lower()
        name = row.get("element") or row.get("order", "")
        if row.get("aromatic"):
            name = name.lower() if name.isalpha() else f"{name}_aromatic"
        if charge := row.get("charge"):
            name += f"{charge:+d}".removesuffix("1") if abs(charge) == 1 else f"{charge:+d}"
        names.append((f"{name}_ring" if row.get("ring") else name).lstrip("_"))
    return Coded(coded.codes, names), dict(zip(names, rows, strict=True))


def _with_features(
    table: Table, features: tuple[str, ...], rows: dict[str, dict[str, Any]]
) -> Table:
    for feature in features:
        values = [from_python(rows[label][feature]) for label in table["label"].texts()]
        table = table.with_column(feature, values.copy)
    return table
