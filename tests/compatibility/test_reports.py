"""`report` and `export` read what f171019 wrote, and leave it in its format."""

from tests.compatibility.test_format_1 import both, format_of, old  # noqa: F401


@both
def test_reports_cover_every_case_and_patent(old):  # noqa: F811
    status = old.expected["status"]
    rows = old("report", "--by=month", "--all", "--json").json
    for task, learners in status["measures"].items():
        cases = sum(row["cases"] for row in rows if row["task"] == task)
        assert cases == learners["ensemble"]["all"]["cases"]
    exported = {row["id"]: row for row in old("export").lines}
    assert len(exported) == status["patents"]
    first = exported["P70"]["tasks"] | exported["P70"].get("published", {})
    assert first == old.expected["record"]["suggested"][0]["tasks"]
    assert format_of(old) == 1
