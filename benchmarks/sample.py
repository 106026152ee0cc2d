"""Write the NCI molecules that RDKit ships as gSpan text with numbers for labels."""

import sys
from pathlib import Path

from rdkit import Chem, RDConfig

_BOND_NUMBERS = {"SINGLE": 0, "DOUBLE": 1, "TRIPLE": 2, "AROMATIC": 3}


def main() -> None:
    rows = Path(RDConfig.RDDataDir, "NCI", "first_5K.smi").read_text().splitlines()
    molecules = filter(None, (Chem.MolFromSmiles(row.split()[0]) for row in rows))
    lines = []
    for number, molecule in enumerate(molecules):
        lines.append(f"t # {number}")
        lines += (f"v {atom.GetIdx()} {atom.GetAtomicNum()}" for atom in molecule.GetAtoms())
        for bond in molecule.GetBonds():
            label = _BOND_NUMBERS.get(bond.GetBondType().name, 4)
            lines.append(f"e {bond.GetBeginAtomIdx()} {bond.GetEndAtomIdx()} {label}")
    Path(sys.argv[1]).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
