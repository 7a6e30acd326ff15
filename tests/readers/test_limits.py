"""Small files that would unpack to far more memory or work than any real one."""

import gzip
import io
import subprocess
import sys
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from daemon.formats import limits
from tests.readers.documents import uspto
from tests.readers.test_files import line, zipped
from tests.readers.workbooks import workbook

MEMORY_CAP_MB = 600
CPU_CAP_SECONDS = 60
# VmHWM starts afresh in a new program; ru_maxrss would inherit the test runner's.
CAPPED = f"""
import atexit, resource, sys
from pathlib import Path
from daemon.cli.main import main
resource.setrlimit(resource.RLIMIT_CPU, ({CPU_CAP_SECONDS}, {CPU_CAP_SECONDS}))
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
status = Path("/proc/self/status")
atexit.register(lambda: print(status.read_text().partition("VmHWM:")[2].split()[0]))
main()
"""
HEADER = "<row><c t='str'><v>id</v></c><c t='str'><v>title</v></c></row>"
SHARED_ROW = "<row><c><v>1</v></c><c t='s'><v>0</v></c></row>"


def packed(text):
    return gzip.compress(text.encode(), 6)


def attributes(count):
    return "".join(f' a{n}=""' for n in range(count))


def parquet(columns, **options):
    file = io.BytesIO()
    table = pyarrow.table(columns)
    pyarrow.parquet.write_table(table, file, compression="zstd", store_schema=False, **options)
    return file.getvalue()


def repeated(text, times):
    return pyarrow.DictionaryArray.from_arrays(pyarrow.repeat(0, times), [text])


def one_list(values):
    return pyarrow.ListArray.from_arrays([0, len(values)], values)


HUGE = {
    "elements.xml.gz": lambda: packed(uspto(title="<p/>" * 15_000_000)),
    "attributes.xml.gz": lambda: packed(uspto(title=f"<p{attributes(50)}/>" * 100_000)),
    "entities.xml.gz": lambda: packed(uspto(title="&a;" * 10_000_000)),
    "ampersands.xml.gz": lambda: packed(uspto(title="&" * 30_000_000)),
    "defined-elements.xml.gz": lambda: packed(
        uspto(
            title=("&e;" + " " * 1000) * 20_000,
            doctype=f'[<!ENTITY e "{"&#60;p/>" * 500}">]',
        )
    ),
    "text.xml.gz": lambda: packed(uspto(title=("<b>𠮷" + "ab\t" * 1_000_000 + "</b>") * 20)),
    "values.jsonl.gz": lambda: packed('{"id": "a", "x": [' + "{}," * 5_000_000 + "1]}\n"),
    "braces.json.gz": lambda: packed("[" + "{" * 50_000_000),
    "cells.csv.gz": lambda: packed("id,title\na," + "ab," * 5_000_000 + "\n"),
    "citations.csv.gz": lambda: packed("id,title,citations\na,Pot," + "US1;" * 4_000_000),
    "blank-lines.csv.gz": lambda: packed("id,title\n" + "\n" * 50_000_000),
    "members.zip.gz": lambda: gzip.compress(b"PK\3\4" + b"PK\1\2".ljust(46, b"\0") * 1_000_000),
    "cells.xlsx": lambda: workbook(HEADER + "<row>" + "<c/>" * 15_000_000 + "</row>"),
    "rows.xlsx": lambda: workbook(HEADER + "<row/>" * 10_000_000),
    "attributes.xlsx": lambda: workbook(f"<row{attributes(500_000)}/>"),
    "depth.xlsx": lambda: workbook("<a>" * 15_000_000),
    "strings.xlsx": lambda: workbook(HEADER, strings="<si/>" * 12_000_000),
    "runs.xlsx": lambda: workbook(HEADER, strings="<si>" + "<r/>" * 15_000_000 + "</si>"),
    "styles.xlsx": lambda: workbook(HEADER, styles=f"<cellXfs>{'<xf/>' * 12_000_000}</cellXfs>"),
    "one-string.xlsx": lambda: workbook(
        HEADER + "<row>" + "<c t='s'><v>0</v></c>" * 1000 + "</row>",
        strings=f"<si><t>{'a' * 5_000_000}</t></si>",
    ),
    "one-string.parquet": lambda: parquet(
        {"id": repeated("a", 1000), "title": repeated("a" * 15_000_000, 1000)}
    ),
    "one-list.parquet": lambda: parquet({"id": ["a"], "cpc": one_list(repeated("A", 20_000_000))}),
    "long-items.parquet": lambda: parquet(
        {"id": ["a"], "claims": one_list(repeated("a" * 1_000_000, 5000))}
    ),
}


@pytest.mark.parametrize("name", HUGE)
def test_a_huge_input_is_refused_under_a_cap_and_the_next_is_read(name, tmp_path):
    (tmp_path / name).write_bytes(HUGE[name]())
    (tmp_path / "z.jsonl").write_bytes(line("next"))
    command = [sys.executable, "-c", CAPPED, "convert", tmp_path]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 1
    assert ": too_large: " in result.stderr or ": expansion_limit: " in result.stderr
    record, peak_kb = result.stdout.splitlines()
    assert '"next"' in record
    assert int(peak_kb) < MEMORY_CAP_MB * 1000


MANY = {
    "documents": lambda: packed('<?xml version="1.0"?>' * 20_000),
    "tags": lambda: packed(uspto(title="<p/>" * 100_000) * 10),
    "lines": lambda: packed(line("a").decode() + "\n" * 20_000),
    "values": lambda: packed(
        ('{"id": "a", "title": "Pot", "x": [' + "0," * 10_000 + "0]}\n") * 100
    ),
    "rows": lambda: packed("id,cpc\n" + "a,A47J\n" * 20_000),
    "cells": lambda: packed("id,cpc\n" + ("," * 10_000 + "\n") * 100),
    "symbols": lambda: packed("id,cpc\n" + ("a," + "A;" * 10_000 + "\n") * 100),
    "zipped rows": lambda: zipped({"a.csv": "id,cpc\n" + "a,A47J\n" * 20_000}),
    "sheet rows": lambda: workbook(HEADER + SHARED_ROW * 20_000, strings="<si><t>Pot</t></si>"),
    "Parquet rows": lambda: parquet({"id": ["a"] * 20_000, "title": ["Pot"] * 20_000}),
}


@pytest.mark.parametrize("name", MANY)
def test_many_small_things_count_against_the_size_of_the_file(name, read_data, monkeypatch):
    monkeypatch.setattr(limits, "RECORDS", limits.RECORDS._replace(free=100))
    monkeypatch.setattr(limits, "PARTS", limits.PARTS._replace(free=1000))
    assert read_data(MANY[name]()).reasons[-1] == "expansion_limit"


def test_a_document_with_a_long_table_is_read(read_data):
    table = "".join(f"<row><entry>{n}</entry><entry>mg</entry></row>" for n in range(100_000))
    (record,) = read_data(packed(uspto(title=table))).clean
    assert record["title"].endswith("99999 mg")
