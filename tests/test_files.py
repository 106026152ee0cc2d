"""Tables as people save them."""

import csv
import gzip
import io
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

import cpmine
from cpmine import text_files
from tests.helpers import TWO_GRAPHS, itemsets, subgraphs, write

BASKETS = [("1", "tea, green", 1.5), ("1", "jam", 2.25), ("2", "tea, green", 0.5), ("2", "bun", 3)]
TABLES = {
    "long": (
        ("id", "item", "price"),
        BASKETS,
        {"format": "long"},
        "itemset",
        "sum(x.price for x in entries)",
    ),
    "wide": (
        ("id", "kind", "price"),
        [(n, *row[1:]) for n, row in enumerate(BASKETS)],
        {"bins": 2},
        "itemset",
        "cover",
    ),
    "smiles": (
        ("id", "smiles", "dose"),
        [("a", "CCO", 1.5), ("b", "CO", 2)],
        {},
        "subgraph",
        "sum(g.dose for g in cover)",
    ),
    "edges": (
        ("source", "target", "weight"),
        [("a", "b c", 0.5), ("a", "d", 2)],
        {},
        "vertex_set",
        "sum(e.weight for e in edges)",
    ),
    "sequences": (("id", "item", "time"), BASKETS, {}, "sequence", "cover"),
    "relation": (("shop", "good"), [row[:2] for row in BASKETS], {}, "nset", "holes"),
    "attributes": (
        ("id", "x", "y"),
        [("a", 1.5, 2), ("b", 10.25, 3), ("c", 2, 1)],
        {},
        "covariation",
        "support",
    ),
}


def as_csv(rows, **form):
    csv.writer(text := io.StringIO(), **{"lineterminator": "\n"} | form).writerows(rows)
    return text.getvalue()


def as_workbook(*sheets):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{number}")
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def with_commas(rows):
    return [[str(c).replace(".", ",") if isinstance(c, float) else c for c in row] for row in rows]


FORMS = {
    "semicolons.csv": lambda rows: as_csv(rows, delimiter=";"),
    "tabs.csv": lambda rows: as_csv(rows, delimiter="\t"),
    "decimal commas.csv": lambda rows: as_csv(with_commas(rows), delimiter=";"),
    "quoted commas.csv": lambda rows: as_csv(with_commas(rows)),
    "windows.CSV": lambda rows: (
        "\ufeff" + as_csv(rows, lineterminator="\r\n", quoting=csv.QUOTE_ALL)
    ),
    "spaces.csv": lambda rows: as_csv([[f" {cell} " for cell in row] for row in rows]),
    "blank rows.csv": lambda rows: as_csv([[], rows[0], [""] * len(rows[0]), *rows[1:], []]),
    "capitals.csv": lambda rows: as_csv([[name.upper() for name in rows[0]], *rows[1:]]),
    "packed.csv.gz": lambda rows: gzip.compress(as_csv(rows).encode()),
    "book.xlsx": as_workbook,
    "indented.xlsx": lambda rows: as_workbook([[], *([None, *row] for row in rows)]),
    "table.parquet": lambda rows: pd.DataFrame(rows[1:], columns=rows[0]).to_parquet(),
}


def mined(table, path, **more):
    _, _, keys, language, shown = TABLES[table]
    result = cpmine.mine({"data": {"path": path, **keys, **more}, "find": language, "show": shown})
    return {each.text: each.values for each in result}


@pytest.mark.parametrize("table", TABLES)
def test_every_form_gives_the_result_of_the_clean_file(table, tmp_path):
    rows = [TABLES[table][0], *TABLES[table][1]]
    expected = mined(table, write(tmp_path, "clean.csv", as_csv(rows)))
    assert expected
    for name, save in FORMS.items():
        found = mined(table, write(tmp_path, name, save(rows)))
        if name == "capitals.csv":
            assert len(found) == len(expected)
        else:
            assert found == expected, name


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("form", ["semicolons.csv", "quoted commas.csv", "book.xlsx"])
def test_a_title_or_a_total_is_named_and_can_be_skipped(table, form, tmp_path):
    rows = [TABLES[table][0], *TABLES[table][1]]
    expected = mined(table, write(tmp_path, "clean.csv", as_csv(rows)))
    total = ["Total", *[""] * (len(rows[0]) - 2), 9]
    path = write(
        tmp_path, form, FORMS[form]([["Export of May"], [], *rows, total, ["Printed in June"]])
    )
    with pytest.raises(cpmine.DataError, match=r":1: .*title.*`header_row: 3`"):
        mined(table, path)
    with pytest.raises(cpmine.DataError, match=f":{len(rows) + 3}: .*`totals: skip`"):
        mined(table, path, header_row=3)
    assert mined(table, path, header_row=3, totals="skip") == expected


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        (
            "a.csv",
            'id,item,price\n1,a,"1,200"\n',
            r'a.csv:2: .*"1,200" is not a number \(see `decimal`\)',
        ),
        (
            "a.csv",
            "id;item;price\n1;a;7\n2;a;1.200\n",
            'a.csv:3: "1.200" may be a decimal or thousands',
        ),
        ("a.csv", "id;item;price\n1;a;1,5\n2;a;2.5\n", '"1,5" is not a number'),
        ("a.csv", "id;item;price, net\n1;a;1,5\n", "Say which with `delimiter`"),
        ("a.csv", "id,item\n1,a\nid,item\n2,a\n", "a.csv:3: this row repeats the header"),
        ("a.csv", "sep=;\nid;item;price\n1;a;1\n", "header_row: 2"),
        ("a.csv.gz", gzip.compress(b"id,item\n1,a\n")[:-6], "not a whole gzip file"),
        ("a.xlsx", "id,item\n", "not a workbook"),
        (
            "a.xlsx",
            as_workbook([["id"]], [["item"]]),
            'several sheets: "S0", "S1". Choose one with `sheet`',
        ),
        (
            "a.xlsx",
            as_workbook([["id", "item", "price"], [1, "a", "#DIV/0!"]]),
            r'a.xlsx:2: .*"#DIV/0!"',
        ),
        ("a.parquet", "id,item\n", "not valid Parquet"),
        ("a.parquet", pd.DataFrame({"id": [1], "item": [["a"]]}).to_parquet(), "holds collections"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_what_is_ambiguous_or_broken_names_its_cause(name, content, words, tmp_path):
    with pytest.raises(cpmine.DataError, match=words):
        mined("long", write(tmp_path, name, content))


def test_cells_of_a_workbook_are_what_it_shows(tmp_path):
    rows = [["id", "item", "price", "day"], [7, "007", 0.1 + 0.2, datetime(2024, 3, 1)]]
    data = {
        "path": write(tmp_path, "a.xlsx", as_workbook([["notes"]], rows)),
        "sheet": "S1",
        "format": "long",
    }
    (found,) = itemsets(data, 'all(x.price == 0.3 and x.day == "2024-03-01" for x in entries)')
    assert (found.text, found.cover) == ("{007}", ["7"])


def test_any_text_may_be_packed_up_to_a_limit(tmp_path, monkeypatch):
    path = write(tmp_path, "graphs.gspan.gz", gzip.compress(TWO_GRAPHS.encode()))
    assert len(subgraphs(path, "support >= 2")) == 1
    monkeypatch.setattr(text_files, "MOST_UNPACKED_BYTES", 10)
    with pytest.raises(cpmine.DataError, match="unpacks to over"):
        subgraphs(path)


@pytest.mark.parametrize("text", ["Milch 1,5%;Brot\nBrot\nEi;Brot\n", "salt; coarse\nmilk,bread\n"])
def test_baskets_with_two_marks_need_a_delimiter(text, tmp_path):
    with pytest.raises(cpmine.DataError, match="Say which with `delimiter`"):
        itemsets({"path": write(tmp_path, "a.csv", text), "format": "baskets"})


def test_numbers_that_are_names_stay_whole(tmp_path):
    frame = pd.DataFrame({"id": [1, 1], "item": [4006381333931, None]})
    data = {"path": write(tmp_path, "a.parquet", frame.to_parquet()), "format": "long"}
    assert [each.text for each in itemsets(data)] == ["{4006381333931}"]
    data = {"path": write(tmp_path, "a.csv", 'q,r\n"1,1",\n"1,10",\n'), "format": "wide"}
    assert len(itemsets(data)) == 2


def test_rows_that_are_invalid_or_untested(tmp_path, caplog):
    path = write(tmp_path, "a.csv", "smiles,dose\nCO,1\nC(,2\nCO,\n")
    (found,) = subgraphs({"path": path, "where": "is_valid"}, show="negatives(dose > 0)")
    assert found.cover == ["1", "3"]
    assert "dose is missing in 1 record" in caplog.text


def texts_from(folder, text, find="itemset", where="support >= 1", **keys):
    data = {"path": write(folder, "data.csv", text), **keys}
    result = cpmine.mine({"data": data, "find": find, "where": where})
    return sorted(each.text for each in result)


@pytest.mark.parametrize(
    ("cells", "items"),
    [
        ("01234 1234 02134", "01234 02134 1234"),
        ("3.1 3.10 4", "3.1 3.10 4"),
        ("1E2 10E1", "10E1 1E2"),
        ("2 2.0 2.50", "2.5 2"),
    ],
)
def test_codes_in_a_wide_table_stay_as_they_are_written(cells, items, tmp_path):
    found = texts_from(tmp_path, "\n".join(["c", *cells.split()]), format="wide")
    assert found == sorted(f"{{c={each}}}" for each in items.split())


def test_distinct_tells_a_code_from_a_number(tmp_path):
    text = "id,item,zip\n1,a,01234\n2,a,1234\n3,b,1234\n4,b,1234.0\n"
    for backend in ("native", "cpsat"):
        data = {"path": write(tmp_path, "z.csv", text), "format": "long"}
        query = {"data": data, "find": "itemset", "where": "distinct(t.zip for t in cover) == 2"}
        assert [each.text for each in cpmine.mine(query, backend=backend)] == ["{a}"]


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("Cola 0,5l;Ei\nMilch 1,5%\nTee 0,5l;Ei", {"format": "baskets"}, "`delimiter`"),
        ("\ufeffid,item\n1,a\n\ufeffid,item\n2,a", {"format": "long"}, ":3: this row repeats"),
        ("id,item\n1,a\nID,Item\n2,a", {"format": "long"}, ":3: this row repeats"),
        ("id,a\nx,1\ny,1\nTotal count,2", {"format": "wide"}, ":4: this row looks like a total"),
        ("source,target,kind\na,b,likes", {"find": "subgraph", "where": "mni >= 1"}, "edge_label"),
    ],
)
def test_what_would_be_misread_is_refused(text, keys, message, tmp_path):
    with pytest.raises(cpmine.DataError, match=message):
        texts_from(tmp_path, text, **keys)


@pytest.mark.parametrize("test", ["t.q == 1200", "t.q != 1200", "t.q in [1200]"])
def test_an_ambiguous_comma_is_refused_in_a_test_of_equality(test, tmp_path):
    text = 'id,item,q\n1,a,"1,200"\n2,b,1200'
    with pytest.raises(cpmine.DataError, match=r":2: .*`decimal`"):
        texts_from(tmp_path, text, where=[f"all({test} for t in cover)"], format="long")


def test_baskets_end_above_a_total_if_asked(tmp_path):
    assert texts_from(tmp_path, "a\nb\nTotal,2", format="baskets", totals="skip") == ["{a}", "{b}"]
