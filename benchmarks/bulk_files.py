"""Time and peak memory of `patentd convert` on a bulk file, and on one ten times as large.

Run as `python -m benchmarks.bulk_files [--megabytes N]`. The files are synthetic and temporary.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

GROWTH = 10

_CONVERT = [sys.executable, "-c", "from daemon.cli.main import main; main()", "convert"]
_RANDOM = random.Random(0)
_WORDS = ["".join(_RANDOM.choices("abcdefghilmnoprstu", k=7)) for _ in range(5000)]


class Cost(NamedTuple):
    seconds: float
    peak_mib: float


def _words(count: int) -> str:
    return " ".join(_RANDOM.choices(_WORDS, k=count))


def _description() -> str:
    return f"<description>{''.join(f'<p>{_words(60)}</p>' for _ in range(40))}</description>"


def _uspto(number: int) -> str:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<us-patent-grant><us-bibliographic-data-grant>'
        f"<publication-reference><document-id><doc-number>{number}</doc-number></document-id>"
        f"</publication-reference><invention-title>{_words(8)}</invention-title>"
        f"</us-bibliographic-data-grant>{_description()}</us-patent-grant>\n"
    )


def _epo(number: int) -> str:
    return (
        f'<?xml version="1.0"?>\n<ep-patent-document lang="en" doc-number="{number}" kind="A1">'
        f"<SDOBI/>{_description()}</ep-patent-document>\n"
    )


def _row(number: int) -> str:
    return f"US{number},{_words(120)},H01L27/108;G11C11/40\n"


def _symbol_rows(number: int) -> str:
    text = _words(120)
    return f"US{number},{text},H01L27/108\nUS{number},{text},G11C11/40\n"


def _json_line(number: int) -> str:
    fields = {"id": f"US{number}", "abstract": _words(120), "labels": {"cpc": ["H01L27/108"]}}
    return json.dumps(fields) + "\n"


class Kind(NamedTuple):
    name: str
    patent: Callable[[int], str]
    header: str = ""
    zipped: bool = False


KINDS = (
    Kind("USPTO weekly XML", _uspto),
    Kind("USPTO weekly XML, zipped", _uspto, zipped=True),
    Kind("EPO XML", _epo),
    Kind("CSV", _row, "id,abstract,cpc\n"),
    Kind("CSV, one symbol per row", _symbol_rows, "id,abstract,cpc\n"),
    Kind("JSON Lines", _json_line),
)


def _write(kind: Kind, size: int, folder: Path) -> tuple[Path, int]:
    """Return a file of at least `size` bytes before packing, and its count of patents."""
    path, patents = folder / "bulk", 0
    with path.open("w", encoding="utf-8") as file:
        file.write(kind.header)
        while size > 0:
            size -= file.write(kind.patent(1_000_000 + patents))
            patents += 1
    if not kind.zipped:
        return path, patents
    with zipfile.ZipFile(folder / "bulk.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        packed.write(path, "bulk.xml")
    return folder / "bulk.zip", patents


def _measure(kind: Kind, size: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        path, patents = _write(kind, size, Path(folder))
        with subprocess.Popen([*_CONVERT, path], stdout=subprocess.PIPE) as process:
            records = sum(1 for _ in process.stdout or ())
            _, status, usage = os.wait4(process.pid, 0)
    if status or records != patents:
        raise SystemExit(f"{kind.name}: convert gave {records} of {patents} patents")
    # CPU time, since other work on the machine stretches the clock. Linux counts memory in KiB.
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=20, help="the size of the smaller file")
    megabytes = parser.parse_args().megabytes
    sizes = f"{megabytes} MB → {GROWTH * megabytes} MB"
    print(f"| {sizes} | CPU seconds after start-up | ratio | peak MiB | ratio |")
    print("|---|---|---|---|---|")
    for kind in KINDS:
        start_up = min(_measure(kind, 1).seconds for _ in range(3))
        small, large = (_measure(kind, factor * megabytes * 10**6) for factor in (1, GROWTH))
        short, long = small.seconds - start_up, large.seconds - start_up
        print(
            f"| {kind.name} | {short:.1f} → {long:.1f} | {long / short:.1f} "
            f"| {small.peak_mib:.0f} → {large.peak_mib:.0f} "
            f"| {large.peak_mib / small.peak_mib:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
