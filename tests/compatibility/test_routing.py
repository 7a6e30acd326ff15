"""A state that f171019 wrote has no routers, and gets them from its stored rankings."""

from scripts.synthetic import corpus
from tests.compatibility.test_format_1 import both, old  # noqa: F401

LOW_TARGET = "--set=tasks.cpc.selection.target_precision=0.6"


@both
def test_its_old_labels_are_evidence_for_auto_with_no_rebuild(old):  # noqa: F811
    routing = old.status["tasks"]["cpc"]["routing"]
    assert routing["suspended"] is None
    answers = old("classify", old.file(corpus(10, 7, "N")), LOW_TARGET).lines
    assert "auto" in [each["tasks"]["cpc"]["route"] for each in answers]
    old.take([], LOW_TARGET)
    assert old.status["tasks"]["cpc"]["routing"]["thresholds"]["en"]["first"]["precision"] > 0.6
