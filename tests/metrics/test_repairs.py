from contextlib import closing

from daemon.engine.engine import Engine
from daemon.metrics.exporter import Exporter
from daemon.service.vitals import Vitals
from daemon.store.folder import Store
from tests.metrics.reading import Scrape
from tests.office import BATTERY, PUMP, label, patent
from tests.service.test_handover import arrivals


def test_a_corrected_label_is_owed_until_its_repair(office):
    office.take([patent("a"), label("a", PUMP)])
    with Store(office.state, writable=True) as store, closing(Engine(store)) as engine:
        engine.recover()
        engine.ingest(arrivals([label("a", BATTERY)]))
        exporter = Exporter(Vitals(engine))
        owing = Scrape(exporter.text().decode())
        engine.finish_repair()
        repaired = Scrape(exporter.text().decode())
    assert (owing.value("repairs_owed"), repaired.value("repairs_owed")) == (1, 0)
    assert owing.value("repair_oldest_age_seconds") > 0
    assert repaired.value("repair_oldest_age_seconds") == 0
