"""A state folder driven through the command line, and records to feed it."""

import itertools

import orjson

from scripts import synthetic

BATTERY, PUMP, IMAGE = "H01M10/05", "F04D29/12", "G06T7/11"


def patent(patent_id, symbol=BATTERY, **more):
    return {"id": patent_id, "abstract": synthetic.TOPICS[symbol], **more}


def label(patent_id, *symbols, scheme="cpc", **more):
    return {"id": patent_id, "labels": {scheme: list(symbols)}, **more}


def split(records):
    """Return labelled records as a list of patents and a list of labels."""
    patents = [{key: value for key, value in each.items() if key != "labels"} for each in records]
    return patents, [{"id": each["id"], "labels": each["labels"]} for each in records]


class Office:
    _numbers = itertools.count()

    def __init__(self, cli, folder, *settings):
        self._cli = cli
        self._folder = folder
        self.state = folder / f"state-{next(self._numbers)}"
        self.settings = [f"--set={each}" for each in settings]

    def __call__(self, *arguments, status=0):
        return self._cli(*arguments, "--state", self.state, status=status)

    def file(self, records):
        return synthetic.write(self._folder / f"input-{next(self._numbers)}.jsonl", records)

    def take(self, records, *options, status=0):
        """Replay records into the state, and return their predictions."""
        out = self._folder / "predictions.jsonl"
        arguments = self.file(records), "--predictions", out, *self.settings, *options
        self("replay", *arguments, status=status)
        return [orjson.loads(line) for line in out.read_bytes().splitlines()]

    def ranking(self, record, task="cpc"):
        answer = self("classify", self.file([record])).json["tasks"][task]
        return [each["label"] for each in answer["ranking"]]

    @property
    def status(self):
        return self("status", "--json").json

    @property
    def digest(self):
        return self.status["model_digest"]

    def measures(self, task="cpc", learner="ensemble", window="all"):
        return self.status["measures"][task][learner][window]

    def holds(self, text):
        files = (path for path in self.state.rglob("*") if path.is_file())
        return any(text.encode() in path.read_bytes() for path in files)
