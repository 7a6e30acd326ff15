"""Classification schemes: spelling, levels, tree, titles and revisions."""

from daemon.schemes.official import OFFICIAL
from daemon.schemes.own import NONE_OF_THESE, OwnScheme
from daemon.schemes.scheme import Scheme
from daemon.schemes.spelling import SymbolError

__all__ = ["NONE_OF_THESE", "OFFICIAL", "OwnScheme", "Scheme", "SymbolError"]
