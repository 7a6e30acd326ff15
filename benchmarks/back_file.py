"""MAP against the size of the back-file.

A hierarchical task loads the patents just before the corpus's last 2,000, and classifies those.
"""

import tempfile
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks import common
from benchmarks.common import HELD_OUT, LEVELS, records, run_module
from daemon.cli.terminal import print_table, say
from scripts.synthetic import write

_HALVINGS = 5
_NAMES = "subclass", "main group", "subgroup"


def _plot(maps: dict[int, dict[str, dict[str, float]]], path: Path) -> None:
    figure = Figure(figsize=(9, 3), layout="constrained")
    for axes, level, name in zip(figure.subplots(1, len(LEVELS)), LEVELS, _NAMES, strict=True):
        for sample in maps[max(maps)]:
            axes.plot([*maps], [own[sample][level] for own in maps.values()], "o-", label=sample)
        axes.set(title=name, xscale="log", xlabel="patents loaded, thousands")
        axes.set_xticks([*maps], [f"{size / 1000:.0f}" for size in maps])
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("MAP")
    figure.axes[0].legend()
    figure.savefig(path, dpi=110, metadata={"Software": None})


def main() -> None:
    parser = common.corpus_argument(__doc__)
    parser.add_argument("--titles", type=Path, help="A file of the CPC.")
    parser.add_argument("--unrelated", type=Path, help="Other patents, whose IPC is the truth.")
    parser.add_argument("--plot", type=Path, help="The PNG file to draw.")
    given = parser.parse_args()
    patents, maps = [*records(common.corpus_of(given))], {}
    samples = {"the next patents": (patents[-HELD_OUT:], "cpc")}
    if given.unrelated:
        others = [*records(given.unrelated)]
        samples["unrelated patents"] = others[:: max(len(others) // HELD_OUT, 1)], "ipc"
    for size in ((len(patents) - HELD_OUT) >> times for times in range(_HALVINGS, -1, -1)):
        with tempfile.TemporaryDirectory() as folder:
            file = write(Path(folder, "back-file.jsonl"), patents[:-HELD_OUT][-size:])
            state, task = Path(folder, "state"), common.hierarchical(titles=given.titles)
            run_module("daemon", "load", file, "--state", state, *task)
            maps[size] = {
                name: common.maps_by_level(common.classified(state, sample), sample, scheme)
                for name, (sample, scheme) in samples.items()
            }
        say(f"{size:,}: {maps[size]}")
    for name in samples:
        print_table([name, *_NAMES], ([n, *map(own[name].get, LEVELS)] for n, own in maps.items()))
    if given.plot:
        _plot(maps, given.plot)


if __name__ == "__main__":
    main()
