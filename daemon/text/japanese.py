"""Build the MeCab tagger, with the noun phrases of the label definitions as a user dictionary."""

import csv
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import fugashi
import unidic_lite

from daemon.runtime.errors import PatentdError
from learners.features.japanese import TAGGER_OPTIONS, noun_runs

_COMMON_NOUN_CONTEXT = 5139
# Low enough for a phrase to beat the sum of its parts.
_PHRASE_COST = 1000
_NOUN_FEATURES = ("名詞", "普通名詞", "一般", *["*"] * 23)
_LONGEST_PHRASE = 40


def build_tagger(definitions: Sequence[str] = ()) -> Any:
    system = Path(unidic_lite.DICDIR)
    options = f"-r {shlex.quote(str(system / 'mecabrc'))} -d {shlex.quote(str(system))}"
    tagger = fugashi.GenericTagger(f"{options} {TAGGER_OPTIONS}")
    runs = (run for text in definitions for run in noun_runs(tagger, text) if len(run) > 1)
    phrases = sorted({phrase for phrase in map("".join, runs) if len(phrase) <= _LONGEST_PHRASE})
    if not phrases:
        return tagger
    # MeCab maps the file into memory, so it need not outlive this call.
    with tempfile.TemporaryDirectory(prefix="patentd-") as folder:
        user = _compile(phrases, system, Path(folder))
        return fugashi.GenericTagger(f"{options} -u {shlex.quote(str(user))} {TAGGER_OPTIONS}")


def _compile(phrases: Sequence[str], system: Path, folder: Path) -> Path:
    with (folder / "user.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            (phrase, _COMMON_NOUN_CONTEXT, _COMMON_NOUN_CONTEXT, _PHRASE_COST, *_NOUN_FEATURES)
            for phrase in phrases
        )
    (folder / "system").symlink_to(system)
    # The compiler prints to stdout and exits on errors, so it gets a process of its own.
    program = "from fugashi.cli import build_dict; build_dict()"
    command = [sys.executable, "-c", program, "-d", "system", "-u", "user.dic", "user.csv"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode:
        raise PatentdError(f"MeCab could not compile the user dictionary: {result.stderr.strip()}")
    return folder / "user.dic"
