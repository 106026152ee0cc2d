"""Subgraphs of molecules as SMARTS and as RDKit molecules. Labels are read back into features."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from cpmine.data.molecules import Chem
from cpmine.languages.subgraph.notation import Sketch

_ATOM_LABEL = re.compile(r"([A-Za-z*]*?)(_?aromatic)?([-+]\d*)?(_?ring)?")
_BOND_SMARTS = {"single": "-", "double": "=", "triple": "#", "quadruple": "$", "aromatic": ":"}


class _Atom(NamedTuple):
    number: int
    is_aromatic: bool
    charge: int
    in_ring: bool


@cache
def _read_atom(label: str) -> _Atom:
    parts = _ATOM_LABEL.fullmatch(label)
    assert parts is not None
    element, aromatic, charge, ring = parts.groups("")
    number = (
        Chem.GetPeriodicTable().GetAtomicNumber(element.capitalize()) if element.isalpha() else 0
    )
    charge += "1" * (len(charge) == 1)
    return _Atom(number, bool(aromatic) or element.islower(), int(charge or 0), bool(ring))


def _order_of(label: str) -> str:
    return label.removesuffix("ring").rstrip("_")


def _atom_smarts(label: str, features: Sequence[str]) -> str:
    atom = _read_atom(label)
    tests = {
        "element": f"#{atom.number}",
        "charge": f"{atom.charge:+d}",
        "aromatic": "a" if atom.is_aromatic else "A",
        "ring": "R" if atom.in_ring else "!R",
    }
    heavy = ["!#1"] * ("element" not in features)
    return f"[{';'.join([*heavy, *map(tests.__getitem__, features)])}]"


def _bond_smarts(label: str, features: Sequence[str]) -> str:
    # A dative bond has no sign that holds both ways, so it is whatever the others are not.
    other = "&".join(f"!{sign}" for sign in _BOND_SMARTS.values())
    tests = {
        "order": _BOND_SMARTS.get(_order_of(label), other),
        "ring": "@" if label.endswith("ring") else "!@",
    }
    return ";".join(map(tests.__getitem__, features)) or "~"


def smarts_of(sketch: Sketch, labelling: Mapping[str, Sequence[str]]) -> str:
    skeleton = Chem.RWMol()
    for _ in sketch.labels:
        skeleton.AddAtom(Chem.Atom(0))
    for tail, head, _ in sketch.edges:
        skeleton.AddBond(tail, head, Chem.BondType.SINGLE)
    return str(
        Chem.MolFragmentToSmiles(
            skeleton,
            list(range(len(sketch.labels))),
            atomSymbols=[_atom_smarts(label, labelling["atoms"]) for label in sketch.labels],
            bondSymbols=[_bond_smarts(label, labelling["bonds"]) for *_, label in sketch.edges],
            canonical=False,
        )
    )


def molecule_of(sketch: Sketch) -> Any:
    """For drawing. It has no hydrogens, since a pattern says nothing of them."""
    molecule = Chem.RWMol()
    for features in map(_read_atom, sketch.labels):
        atom = Chem.Atom(features.number)
        atom.SetFormalCharge(features.charge)
        atom.SetNoImplicit(True)
        molecule.AddAtom(atom)
    for tail, head, label in sketch.edges:
        order = Chem.BondType.names.get(_order_of(label).upper(), Chem.BondType.SINGLE)
        molecule.AddBond(tail, head, order)
    molecule.UpdatePropertyCache(strict=False)
    return molecule
