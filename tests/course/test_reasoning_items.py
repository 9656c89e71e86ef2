"""Each item is solved again from its wording alone."""

import calendar
import re
from collections import Counter
from itertools import permutations, product
from random import Random

from toolkit.course.reasoning_items import reasoning_items


def race(text, options):
    pairs = [
        (a.lower(), b) if word == "before" else (b, a.lower())
        for a, word, b in re.findall(r"(\w+) finished (before|after) (\w+)", text)
    ]
    place = ["first", "second", "third", "fourth", "last"].index(re.search(r"finished (\w+)\?", text)[1])
    return [order[place] for order in permutations(options) if all(order.index(a) < order.index(b) for a, b in pairs)]


def weekday(text, _):
    back, day, ahead = re.match(r"(\d+) days ago it was (\w+)\D+(\d+)", text).groups()
    names = list(calendar.day_name)
    return [names[(names.index(day) + int(back) + int(ahead)) % 7]]


def overlap(text, _):
    everyone, sing, dance, neither = map(int, re.findall(r"\d+", text))
    both = sing + dance + neither - everyone
    return [str(sing - both if "do not dance" in text else both)]


def swaps(text, _):
    cups = dict(enumerate(re.search(r"5: ([^.]+)\.", text)[1].split(", "), 1))
    for one, other in re.findall(r"(\d) and (\d)", text):
        cups[int(one)], cups[int(other)] = cups[int(other)], cups[int(one)]
    return [cups[int(text[-2])]]


def signs(text, _):
    def holds(claim, truth):
        words = claim.split()
        if words[0].isdigit():
            return (int(words[0]) % 2 == 0) == (words[2] == "even")
        return (
            truth[words[0]] == (words[2] == "true")
            if words[1] == "is"
            else (truth[words[0]] == truth[words[2]]) == ("both" in claim)
        )

    claims = dict(re.findall(r"Sign (\w) says: (.+)\.", text))
    worlds = [dict(zip("ABCD", values, strict=True)) for values in product((False, True), repeat=4)]
    return [
        str(sum(truth.values()))
        for truth in worlds
        if all(truth[sign] == holds(claim, truth) for sign, claim in claims.items())
    ]


def test_every_item_has_exactly_one_answer_and_no_position_gives_it_away():
    positions, questions = Counter(), set()
    for seed in range(200):
        items = reasoning_items(Random(seed))
        assert len(items) == 20
        for item in items:
            assert globals()[item.rule](item.question, item.options) == [item.answer]
            assert len(set(item.options)) == 5
            positions[item.options.index(item.answer)] += 1
            questions.add(item.question)
    assert all(0.17 < count / 4_000 < 0.23 for count in positions.values())
    assert len(questions) > 3_500
