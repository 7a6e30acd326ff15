import gzip
import io
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from daemon.formats import limits, streams
from daemon.readers import ReadOptions, read, total_bytes
from daemon.runtime.errors import SettingsError
from tests.readers.documents import uspto


def line(id):
    return f'{{"id": "{id}", "title": "Pot"}}\n'.encode()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def test_folders_and_archives_are_read_in_the_order_of_names(tmp_path, read_path):
    inner = zipped({"p.xml": uspto(), "p.TIF": b"II*\0", "s.xml": "<ST26SequenceListing/>"})
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    (tmp_path / "b" / "week.zip").write_bytes(zipped({"2.zip": inner, "1.csv": "id,cpc\nb,A47J"}))
    (tmp_path / "c.gz").write_bytes(gzip.compress(line("c")))
    (tmp_path / "a.txt").write_bytes(line("a"))
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    found = read_path(tmp_path)
    assert (found.ids, found.problems) == (["a", "b", "US7654321", "c"], [])
    steps = []
    list(read([tmp_path], advance=steps.append))
    assert sum(steps) == total_bytes([tmp_path])


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"%PDF-1.7\n", "PDF"),
        (b"PATN\nWKU  012345678\n", "Green Book"),
        (b'<!DOCTYPE PATDOC PUBLIC "x">\n<PATDOC><SDOBI>', "SGML"),
        (b"<patent-application-publication/>", "XML 1.x"),
        (b"\xd0\xcf\x11\xe0", ".xls"),
        (b"<!DOCTYPE html><html>", "HTML"),
        (b"<catalogue/>", "<catalogue>"),
    ],
)
def test_an_unsupported_format_is_refused_by_name_and_the_rest_is_read(data, name, read_data):
    found = read_data(zipped({"1": data, "2": line("a")}), "all.zip")
    assert (found.ids, found.reasons) == (["a"], ["unsupported_format"])
    assert name in found.problems[0].detail
    assert found.problems[0].where.split("all.zip")[1] in ("/1", "/1:1")


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a": data})])
def test_archives_are_bounded_and_checked(pack, read_data, monkeypatch):
    assert read_data(pack(line("a"))[:-10]).reasons == ["damaged_file"]
    assert read_data(pack(pack(pack(pack(pack(line("a"))))))).reasons == ["expansion_limit"]
    monkeypatch.setattr(limits, "BYTES", limits.BYTES._replace(free=1000))
    assert read_data(pack(line("a") + b" " * 2**21)).reasons == ["expansion_limit"]


def test_an_empty_folder_is_reported(tmp_path, read_path):
    assert read_path(tmp_path).reasons == ["no_files"]


def test_bad_arguments_are_refused_before_anything_is_read(tmp_path):
    with pytest.raises(SettingsError, match="absent"):
        read([tmp_path, tmp_path / "absent"])
    with pytest.raises(SettingsError, match="--encoding"):
        read([tmp_path], ReadOptions(encoding="klingon"))
    with pytest.raises(SettingsError, match="titel"):
        read([tmp_path], ReadOptions(columns={"titel": "Name"}))


def test_a_record_on_standard_input_does_not_wait_for_the_next(monkeypatch):
    lines = [line("b"), line("a")]
    pipe = streams.stream_of(lambda _: lines.pop())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(pipe))
    assert next(read([Path("-")])).fields["id"] == "a"
    assert lines == [line("b")]


def test_importing_the_readers_loads_no_format_library():
    heavy = "{'lxml', 'pyarrow', 'openpyxl', 'numpy'}"
    program = f"import sys, daemon.readers; sys.exit(bool({heavy} & sys.modules.keys()))"
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], check=True)
