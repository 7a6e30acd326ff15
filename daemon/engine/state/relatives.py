"""The other patents of one invention, and which of them speaks for it."""

from collections.abc import Callable, Sequence

from daemon.engine.state.history import History
from daemon.engine.state.sets import Key


def speaks_for_invention(
    history: History, relatives: Sequence[History], key: Key, reads: Callable[[str], bool]
) -> bool:
    """An invention counts once: by its first member with a set, in a language that is read."""

    def turn(member: History) -> tuple[int, int]:
        return member.given_since.get(key, member.last_seq), member.patents[0].seq

    rivals = (each for each in relatives if key in each.given and reads(each.lang))
    return all(turn(history) < turn(each) for each in rivals)
