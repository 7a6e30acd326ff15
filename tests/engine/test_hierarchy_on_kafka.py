from scripts.harness import Daemon
from scripts.synthetic import corpus
from tests.office import BATTERY, label, patent
from tests.schemes.samples import CPC_TITLES


def test_paths_and_units_outlive_a_kill(office, topics, tmp_path):
    (tmp_path / "titles.txt").write_text(CPC_TITLES)
    (tmp_path / "units.csv").write_text("H01M,Batteries\n")
    settings = (
        *("tasks.cpc.level=subgroup", "tasks.cpc.hierarchical=true", "snapshots.every_events=150"),
        *(f"tasks.cpc.units={tmp_path}/units.csv", f"schemes.cpc.files={tmp_path}/titles.txt"),
    )
    command = "run", "--state", office.state, *topics.settings, *(f"--set={s}" for s in settings)
    topics.send("patents", [*corpus(200), patent("before")])
    with Daemon(*command) as daemon:
        daemon.wait_for(patents=201, labels=200)
        daemon.process.kill()
    topics.send("patents", [patent("after")])
    with Daemon(*command) as daemon:
        found = {each["id"]: each["tasks"]["cpc"] for each in topics.read("predictions", 202)}
        topics.send("labels", [label("after", BATTERY)])
        daemon.wait_for(labels=201)
        assert daemon.metric("patentd_level_cases", level="group", window="all") == 201
        assert daemon.stop() == 0
    for answer in (found["before"], found["after"]):
        assert [step["label"] for step in answer["path"]] == ["H01M", "H01M10", BATTERY]
        assert answer["path"][0]["title"] == "BATTERIES"
        assert answer["unit"]["name"] == "Batteries"
    office("verify")
