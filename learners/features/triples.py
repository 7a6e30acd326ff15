"""Dependency triples, `[head,relation,dependent]` on lemmas, as in the LCS experiments."""

from collections.abc import Iterable, Iterator
from typing import Any

_RELATIONS = {
    "nsubj": "SUBJ",
    "dobj": "OBJ",
    "nsubjpass": "OBJ",
    "amod": "ATTR",
    "compound": "ATTR",
    "nmod": "ATTR",
    "acomp": "PRED",
    "attr": "PRED",
    "advmod": "MOD",
}
_CONTENT = {"NOUN", "PROPN", "VERB", "ADJ", "ADV"}


def triples(tokens: Iterable[Any]) -> Iterator[str]:
    """Read triples off spaCy tokens, folding in prepositions and turning passives active."""
    for token in tokens:
        if token.pos_ not in _CONTENT:
            continue
        # Each member of a list plays the role of the first.
        role = token
        while role.dep_ == "conj":
            role = role.head
        head = role.head
        if role.dep_ in _RELATIONS:
            yield _triple(head, _RELATIONS[role.dep_], token)
        elif role.dep_ == "pobj":
            relation = "SUBJ" if head.dep_ == "agent" else f"PREP{head.lower_}"
            yield _triple(head.head, relation, token)
        elif role.dep_ == "acl" and token.tag_ in ("VBN", "VBG"):
            yield _triple(token, "OBJ" if token.tag_ == "VBN" else "SUBJ", head)


def _triple(head: Any, relation: str, dependent: Any) -> str:
    return f"[{head.lemma_.lower()},{relation},{dependent.lemma_.lower()}]"
