"""The model-written texts, and the pairs of a post and a claim that are drawn from them."""

import csv
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from infodemic.claims.stance_cues import Cues
from infodemic.claims.stance_models import ASKS, COMMENTS, DISPUTES, REPEATS
from infodemic.detect.methods.fast.examples import TEXTS

_FOLDER = Path(__file__).parent
_MARKS = {"+": REPEATS, "-": DISPUTES, "?": ASKS, "~": COMMENTS}
_SIDES = (REPEATS, DISPUTES)
NO_KIND = -100
"""PyTorch's label for a row that a loss leaves out."""
_ASIDES = {"question": ASKS, "opinion": COMMENTS}
_OPENING_WORDS = 9
"""Of a piece of news, which stand for its claim. It teaches that the rest may deny something else."""
_ONE_HELD_OUT_IN = 6
_QUOTES_OF_A_REMARK, _WEIGHT_OF_AN_OPPOSITE, _FRAMES_OF_A_DENIAL = 8, 4, 12
"""So that the linear model learns plain denials in each language, though they are few."""
_HEADLINE = re.compile(r"[A-Z][\w ,'$-]{30,90}(?<! url)")
_AUXILIARY = re.compile(r"\b(is|are|was|were|has|have) (?!not?\b|never\b)")

# Shares of the pairs, all set by eye.
_OPPOSITE_CLAIM = 0.2
_POST_AS_CLAIM = 0.3
"""Without hints, a claim is worded by one of its posts, and now and then by a debunk."""
_REMARK, _FRAME, _NEGATED, _FRAMED_OPPOSITE = 0.15, 0.17, 0.08, 0.08
_SECOND_POST = 0.15
_ALTERED_IN_EVENTS = 0.4
"""Their own posts already quote and frame their claims."""
_LOWER_CASE = 0.15
_OTHER_CLAIM, _OTHER_EVENT = 0.45, 0.12
_LEAST_TELLING_WORDS = 6
"""A shorter post seldom says by itself which claim it is on."""
_EXAMPLES_IN_EPOCH = {REPEATS: 0.2, DISPUTES: 0.5, ASKS: 0.2, COMMENTS: 0.12}
"""Of the built-in score's examples, which are long and mostly repeat their story."""


class Pair(NamedTuple):
    post: str
    claim: str
    kind: int
    claim_denies: bool
    is_on_claim: bool | None = None
    """Whether the post takes up this very claim, where that is known."""

    @property
    def lone_kind(self) -> int:
        """The post's kind toward the matter itself: one that repeats "it is a hoax" disputes it."""
        return _turned(self.kind, self.claim_denies)


@dataclass
class Topic:
    name: str
    language: str
    is_negative: bool = False
    """Its claim is itself a denial."""
    is_example: bool = False
    claims: list[str] = field(default_factory=list)
    opposites: list[str] = field(default_factory=list)
    posts: list[tuple[str, int]] = field(default_factory=list)

    @property
    def event(self) -> str:
        return self.name.partition(".")[0]

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(self.event.encode()) % _ONE_HELD_OUT_IN == 0

    def of_kind(self, kind: int) -> list[str]:
        return [post for post, own in self.posts if own == kind]


def read_topics() -> list[Topic]:
    return [topic for path in sorted(_FOLDER.glob("texts/*.txt")) for topic in _parse(path)] + _example_stories()


def linear_examples(topics: list[Topic], epochs: int, random: Random) -> list[tuple[str, str, int]]:
    """Texts, each with a claim or "", and its lone kind. Posts on a negative claim are too subtle, and are left out."""
    positive = [replace(topic, opposites=[]) for topic in topics if not topic.is_negative]
    pairs = plain_pairs(positive) + [pair for _ in range(epochs) for pair in varied_pairs(positive, random)]
    examples = list({pair.post: (pair.post, pair.claim, pair.lone_kind) for pair in pairs}.values())
    for topic in topics:
        asserts, denies = (_turned(kind, topic.is_negative) for kind in (REPEATS, DISPUTES))
        examples += [(text, other, asserts) for text in topic.claims for other in (text, *topic.opposites)]
        examples += [(text, text, denies) for text in topic.opposites]
        examples += [(text, topic.claims[0], denies) for text in topic.opposites] * _WEIGHT_OF_AN_OPPOSITE
        examples += _double_denials(topic, random) + _motives(topic) * _WEIGHT_OF_AN_OPPOSITE
    for language, remarks in _by_language("remarks.txt").items():
        if own := [topic for topic in positive if topic.language == language]:
            for remark, kind in remarks:
                examples.append((remark, "", kind))
                for topic in random.choices(own, k=_QUOTES_OF_A_REMARK):
                    examples.append((f"{remark} {random.choice(topic.of_kind(REPEATS))}", topic.claims[0], kind))
    return examples


def _double_denials(topic: Topic, random: Random) -> list[tuple[str, str, int]]:
    """Only those that the cues see, since a sum over words cannot tell that two denials cancel."""
    frames = [frame for frame, kind in _by_language("frames.txt").get(topic.language, ()) if kind == DISPUTES]
    denials = topic.claims if topic.is_negative else topic.opposites
    if topic.is_example or not (frames and denials):
        return []
    denial = random.choice(denials)
    texts = dict.fromkeys(_framed(frame, denial) for frame in random.choices(frames, k=_FRAMES_OF_A_DENIAL))
    return [(text, denial, REPEATS) for text in texts if Cues(text).denies_twice]


def _motives(topic: Topic) -> list[tuple[str, str, int]]:
    """The posts that tell what their claim says that a hoax was for."""
    pairs = ((post, claim, kind) for claim in topic.claims for post, kind in topic.posts if topic.is_negative)
    return [
        (post, claim, _turned(kind, True)) for post, claim, kind in pairs if Cues(post).tells_motive_of(Cues(claim))
    ]


def plain_pairs(topics: list[Topic]) -> list[Pair]:
    pairs = (Pair(post, topic.claims[0], kind, topic.is_negative) for topic in topics for post, kind in topic.posts)
    return [pair for pair in pairs if pair.post != pair.claim]


def varied_pairs(topics: list[Topic], random: Random) -> list[Pair]:
    """One epoch. A post meets its claim in another wording or turned round, and some posts are altered."""
    pairs = []
    for topic in topics:
        for post, kind in topic.posts:
            if not topic.is_example or random.random() < _EXAMPLES_IN_EPOCH[kind]:
                own = _against_a_claim(*_run_on(post, kind, topic, random), topic, random)
                is_known = len(post.split()) >= _LEAST_TELLING_WORDS and (kind in _SIDES or topic.name != topic.event)
                pairs.append(own._replace(is_on_claim=kind != COMMENTS) if is_known else own)
                if topic.name == topic.event or random.random() < _ALTERED_IN_EVENTS:
                    pairs += [_against_a_claim(*one, topic, random) for one in _altered(topic, random)]
    return pairs


def mismatched_pairs(topics: list[Topic], random: Random) -> list[Pair]:
    """One epoch of posts beside a claim that they do not take up: mostly another on the same event."""
    topics, events = [topic for topic in topics if topic.name != topic.event], defaultdict(list)
    for topic in topics:
        events[topic.event].append(topic)
    pairs = []
    for topic in topics:
        siblings = [other for other in events[topic.event] if other is not topic]
        strangers = [other for other in topics if other.language == topic.language and other.event != topic.event]
        for post, _ in topic.posts:
            for others, share in ((siblings, _OTHER_CLAIM), (strangers, _OTHER_EVENT)):
                if others and random.random() < share:
                    pair = _against_a_claim(post, COMMENTS, random.choice(others), random)
                    pairs.append(pair._replace(is_on_claim=False, kind=NO_KIND))
    return pairs


def _run_on(post: str, kind: int, topic: Topic, random: Random) -> tuple[str, int]:
    if kind in _SIDES and not topic.is_example and random.random() < _SECOND_POST:
        post = " ".join(dict.fromkeys([post, random.choice(topic.of_kind(kind))]))
    return post, kind


def _altered(topic: Topic, random: Random) -> Iterator[tuple[str, int]]:
    """The same words on either side, so that a post's style cannot tell its stance. Else all news seems to repeat."""
    remarks, frames = (_by_language(name).get(topic.language) for name in ("remarks.txt", "frames.txt"))
    claim = random.choice(topic.claims).rstrip(".")
    if remarks and not topic.is_negative and random.random() < _REMARK:
        (remark, kind), quoted = random.choice(remarks), random.choice(topic.of_kind(REPEATS))
        forms = [f"{remark} RT : {quoted}", f'"{quoted}" {remark}', f"{remark} {quoted}", f"{quoted} {remark}", remark]
        yield random.choice(forms), kind
    if frames and random.random() < _FRAME:
        frame, kind = random.choice(frames)
        headlines = [post for post in topic.of_kind(REPEATS) if _HEADLINE.fullmatch(post) and not topic.is_negative]
        yield _framed(frame, random.choice([claim, *headlines[:2]])), kind
    if frames and topic.opposites and random.random() < _FRAMED_OPPOSITE:
        frame, kind = random.choice(frames)
        yield _framed(frame, random.choice(topic.opposites)), _turned(kind, True)
    if not topic.is_negative and random.random() < _NEGATED and _AUXILIARY.search(claim):
        yield _AUXILIARY.sub(random.choice([r"\1 not ", r"\1 NOT ", r"\1n't "]), claim, count=1), DISPUTES


def _framed(frame: str, text: str) -> str:
    return frame.format(text if frame.startswith("{") else text[0].lower() + text[1:])


@cache
def _by_language(name: str) -> dict[str, list[tuple[str, int]]]:
    """What may be said of any claim."""
    return {topic.language: topic.posts for topic in _parse(_FOLDER / name)}


def _against_a_claim(post: str, kind: int, topic: Topic, random: Random) -> Pair:
    is_opposite = bool(topic.opposites) and random.random() < _OPPOSITE_CLAIM
    claims = topic.opposites if is_opposite else topic.claims
    if random.random() < _POST_AS_CLAIM:
        worded = [text for text in topic.of_kind(DISPUTES if is_opposite else REPEATS) if text != post]
        claims = sorted(worded, key=len)[len(worded) // 2 :] or claims  # the short ones do not state it
    post = post.lower() if random.random() < _LOWER_CASE else post
    return Pair(post, random.choice(claims), _turned(kind, is_opposite), topic.is_negative != is_opposite)


def _turned(kind: int, turn: bool) -> int:
    return {REPEATS: DISPUTES, DISPUTES: REPEATS}.get(kind, kind) if turn else kind


def _parse(path: Path) -> list[Topic]:
    topics = []
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        heading, *lines = block.splitlines()
        _, name, language, *flags = heading.split()
        topics.append(topic := Topic(name, language, "negative" in flags))
        for mark, text in (line.split(" ", 1) for line in lines):
            if mark in _MARKS:
                topic.posts.append((text, _MARKS[mark]))
            else:
                {"=": topic.claims, "!": topic.opposites}[mark].append(text)
    return topics


def _example_stories() -> list[Topic]:
    """A topic for each false story, with its topic's questions and opinions, and one for each piece of plain news."""
    stories, asides, topics = defaultdict(list), defaultdict(list), []
    with TEXTS.open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream):
            if row["story"]:
                stories[row["topic"], row["language"], row["story"]].append(row)
            elif row["kind"] in _ASIDES:
                asides[row["topic"]].append((row["text"], _ASIDES[row["kind"]]))
            elif row["kind"] in ("news", "official"):
                opening = " ".join(row["text"].split()[:_OPENING_WORDS])
                topics.append(
                    Topic(row["topic"], row["language"], False, True, [opening], [], [(row["text"], REPEATS)])
                )
    for (name, language, _), rows in stories.items():
        spreading = [row for row in rows if row["label"] == "misinformation"]
        stated = [row for row in spreading if row["genre"] in ("claim", "headline")] or spreading
        posts = [(row["text"], REPEATS if row in spreading else DISPUTES) for row in rows]
        posts += [asides[name].pop() for _ in range(min(2, len(asides[name])))]
        is_negative = any(row["kind"] == "denial" for row in stated)
        topics.append(Topic(name, language, is_negative, True, [row["text"] for row in stated], [], posts))
    return [topic for topic in topics if topic.claims]
