"""Which share of the uses in real programs is proven to work."""

import csv
from pathlib import Path
from typing import NamedTuple

TABLES = Path(__file__).absolute().with_name("tables")


class Share(NamedTuple):
    """Rows of a table, weighted by the programs that use them. `missing` maps what is lacking to its weight."""

    working: int
    total: int
    rows: int
    missing: dict[str, int]

    @property
    def fraction(self):
        return self.working / self.total

    def __str__(self):
        rows = f"{self.rows - len(self.missing)} of {self.rows} rows"
        head = f"{self.fraction:.2%}: {self.working} of {self.total} uses, {rows}"
        return "\n".join([head, *(f"  {weight:4} {name}" for name, weight in self.missing.items())])


def share(table, family, proven):
    """Counts the rows of `family` in `table` ("usage" or "methods") that work with every one of their keywords.

    `proven` holds (dotted name, kind of use, keyword or None), as `cases.reading.uses` gives them. A member's name
    starts with its receiver, as in ("model.fit", "call", "epochs").
    """
    with (TABLES / f"{table}.tsv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["family"] == family]
    missing = {}
    for row in rows:
        name = f"{row['receiver']}.{row['name']}" if "receiver" in row else row["name"]
        use = row.get("use", "get")
        if (name, use, None) not in proven:
            missing[name if use == "get" else f"{name} ({use})"] = int(row["programs"])
        elif keywords := [x for x in row["keywords"].split(",") if x and (name, "call", x) not in proven]:
            missing[f"{name}({', '.join(f'{x}=' for x in keywords)})"] = int(row["programs"])
    total = sum(int(row["programs"]) for row in rows)
    return Share(total - sum(missing.values()), total, len(rows), missing)
