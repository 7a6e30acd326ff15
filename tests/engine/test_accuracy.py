"""Accuracy on an invented corpus that is hard enough to show a loss, and needs no outside data."""

import random

DEEP = "tasks.cpc.level=subgroup", "tasks.cpc.hierarchical=true"


def invented(count):
    """Each place in the tree has words of its own, and symbols follow the law of Zipf."""
    chance = random.Random(5)

    def words(many):
        return ["".join(chance.choices("bcdfgklmnprtvz", k=7)) + "o" for _ in range(many)]

    common, topics = words(3000), {}
    for subclass in (f"{section}0{n}B" for section in "ABCFGH" for n in range(1, 5)):
        top = words(60)
        for group in range(1, 5):
            middle = words(25)
            for subgroup in range(2, 14, 2):
                topics[f"{subclass}{group}/{subgroup:02}"] = top, middle, words(10)
    symbols = chance.sample(sorted(topics), len(topics))
    weights = [1 / (rank + 20) for rank in range(len(symbols))]
    for number in range(count):
        own = [*dict.fromkeys(chance.choices(symbols, weights, k=chance.choice((1, 1, 2))))]
        text = [common[int(3000 * chance.random() ** 3)] for _ in range(25)]
        for symbol in own:
            text += [word for each in topics[symbol] for word in chance.choices(each, k=2)]
        text += [chance.choice(chance.choice(topics[chance.choice(symbols)])) for _ in range(14)]
        chance.shuffle(text)
        yield {"id": f"P{number}", "lang": "en", "abstract": " ".join(text), "labels": {"cpc": own}}


def test_a_flat_task_is_accurate(office):
    office.take(invented(4000), "--label-delay", 100)
    assert office.measures(window="recent")["map"] > 0.91


def test_a_hierarchical_task_is_accurate_at_every_level(new_office):
    office = new_office(*DEEP)
    office.take(invented(4000), "--label-delay", 100)
    found = {name: each["recent"]["map"] for name, each in office.status["levels"]["cpc"].items()}
    floors = {"subclass": 0.91, "group": 0.89, "subgroup": 0.76}
    assert {level: found[level] for level in floors if found[level] <= floors[level]} == {}
