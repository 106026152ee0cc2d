"""Large inputs with text for names, as users have them. Each is seeded."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

_START = np.datetime64("2024-01-01T00:00:00")


def _names(prefix: str, numbers: Any) -> Any:
    return np.char.add(prefix, np.asarray(numbers).astype(str))


def _zipf(rng: np.random.Generator, kinds: int, count: int) -> Any:
    weights = 1 / np.arange(3, kinds + 3)
    return rng.choice(kinds, count, p=weights / weights.sum())


def _moments(rng: np.random.Generator, days: int, count: int) -> Any:
    return (_START + np.sort(rng.integers(days * 86_400, size=count))).astype(str)


def _write(path: Path, **columns: Any) -> Path:
    path.parent.mkdir(exist_ok=True)
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def invoices(folder: Path, lines: int) -> tuple[Path, Path]:
    """Ten lines to an invoice, and a price list."""
    rng, products = np.random.default_rng(1), 5000
    ids = _names("INV-", np.sort(rng.integers(lines // 10, size=lines)))
    items, quantities = _names("product ", _zipf(rng, products, lines)), rng.integers(1, 9, lines)
    prices = rng.integers(50, 2000, products) / 100
    return (
        _write(folder / "invoices.csv", id=ids, item=items, quantity=quantities),
        _write(folder / "prices.csv", name=_names("product ", range(products)), price=prices),
    )


def clicks(folder: Path, rows: int) -> Path:
    """Twenty to a user, over a month."""
    rng = np.random.default_rng(2)
    users, pages = _names("user", rng.integers(rows // 20, size=rows)), _zipf(rng, 2000, rows)
    return _write(
        folder / "clicks.csv", id=users, item=_names("/page/", pages), time=_moments(rng, 30, rows)
    )


def contacts(folder: Path, rows: int) -> Path:
    """Within teams of ten, over a hundred days."""
    rng = np.random.default_rng(3)
    teams = 10 * rng.integers(rows // 2000, size=rows)
    source, target = (_names("p", teams + rng.integers(10, size=rows)) for _ in range(2))
    return _write(
        folder / "contacts.csv", source=source, target=target, time=_moments(rng, 100, rows)
    )


def snapshots(folder: Path, vertices: int, times: int) -> Path:
    """Groups of ten whose three attributes drift together. Each vertex starts two edges a time."""
    rng, path = np.random.default_rng(4), folder / "snapshots"
    time, vertex = np.divmod(np.arange(vertices * times), vertices)
    drifts = rng.normal(size=(3, times, vertices // 10)).repeat(10, axis=2)
    values = (drifts + rng.normal(size=drifts.shape)).cumsum(axis=1).reshape(3, -1).round(2)
    _write(
        path / "nodes.csv", id=_names("v", vertex), time=time, a=values[0], b=values[1], c=values[2]
    )
    near = np.tile(vertex, 2)
    far = near // 10 * 10 + rng.integers(10, size=len(near))
    _write(
        path / "edges.csv", source=_names("v", near), target=_names("v", far), time=np.tile(time, 2)
    )
    return path


def measurements(folder: Path, rows: int) -> Path:
    """Twelve columns from three factors."""
    rng = np.random.default_rng(5)
    values = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, 12)) + rng.normal(size=(rows, 12))
    columns = {f"sensor_{number}": each.round(3) for number, each in enumerate(values.T)}
    return _write(folder / "measurements.csv", **columns)


def tags(folder: Path, rows: int) -> Path:
    rng = np.random.default_rng(6)
    sizes = {"user": rows // 50, "tag": 300, "page": rows // 50}
    columns = {name: _names(name, rng.integers(size, size=rows)) for name, size in sizes.items()}
    for number, each in enumerate(columns.values()):
        # Blocks of 3 x 3 x 3, among the noise.
        cells = np.arange(rows // 270 * 27)
        each[cells] = each[rows // 2 + cells // 27 * 3 + cells // 3**number % 3]
    return _write(folder / "tags.csv", **columns)


def log(folder: Path, rows: int) -> Path:
    events = _names("event ", _zipf(np.random.default_rng(7), 40, rows))
    return _write(folder / "log.csv", item=events)


def molecules(folder: Path, copies: int) -> Path:
    """The NCI molecules that RDKit ships, several times over, with a random activity."""
    from rdkit import RDConfig

    rows = Path(RDConfig.RDDataDir, "NCI", "first_5K.smi").read_text().splitlines() * copies
    activity = np.random.default_rng(8).normal(5, size=len(rows)).round(2)
    return _write(
        folder / "molecules.csv", smiles=[row.split()[0] for row in rows], activity=activity
    )
