"""What a desk can decide. The page, the command and Python all edit through here."""

import getpass
import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

from infodemic.detect import bundle
from infodemic.errors import InputError, listing
from infodemic.records.fact_checks import FactCheck
from infodemic.records.hints import Stance
from infodemic.records.judgements import Answer, Judgement, Status, Verdict
from infodemic.store.decisions import Decisions
from infodemic.store.posts import PostStore
from infodemic.store.run_folder import open_run, unless_running, writing_outputs
from infodemic.swapping import WORK, replace_outputs
from infodemic.text.cleaning import whole_characters
from infodemic.text.links import WEB_ADDRESS
from infodemic.text.repeats import post_key
from infodemic.workflows.publishing import write_views
from infodemic.workflows.scoring import PathLike

_VERDICT_WORDS: dict[str, Verdict] = {
    **dict.fromkeys(("misinformation", "false", "fake", "debunked", "misleading"), "misinformation"),
    **dict.fromkeys(("reliable", "fine", "true", "real", "confirmed"), "reliable"),
    **dict.fromkeys(("unsure", "unproven", "unclear"), "unsure"),
}
_MOST_CHARACTERS = 5000
"""In a wording or a note. It keeps a pasted document out of every page and file."""

Texts = str | Iterable[str]


class Edit(NamedTuple):
    step: str
    """Its name in the log, for `undo`."""
    claim: int | None = None
    """The claim that it changed or made."""


class _Post(NamedTuple):
    key: str
    text: str
    id: str
    claim: int
    stance: Stance | None


class Editor:
    """Each edit is one step in a log, under `author`, and holds in every later run.

    Posts are named by their texts, and what is decided of one holds for its copies. An edit may be given the name of
    its `step`, and is then stored once however often it is sent. Without `refresh`, the caller refreshes the outputs.
    """

    def __init__(self, folder: PathLike, author: str | None = None, refresh: bool = True) -> None:
        self.path, self._author, self._refreshes = Path(folder).expanduser(), author, refresh
        self._store = open_run(self.path)

    @property
    def author(self) -> str:
        return self._author or getpass.getuser()

    def label(self, posts: Texts, verdict: str, *, claim: int | None = None, step: str | None = None) -> Edit:
        """With `claim`, the posts were judged together as its posts. Such labels teach, and never measure."""
        answer = Answer(_verdict(verdict), "")
        return self._answer(posts, replace(answer, kind="claim", origin=str(claim)) if claim else answer, step)

    def settle(self, posts: Texts, verdict: str, *, step: str | None = None) -> Edit:
        """Label posts, and set aside every earlier label on them."""
        return self._answer(posts, Answer(_verdict(verdict), "", kind="settled"), step)

    def set(
        self,
        claim: int,
        *,
        text: str | None = None,
        verdict: str | None = None,
        status: str | None = None,
        owner: str | None = None,
        note: str | None = None,
        step: str | None = None,
    ) -> Edit:
        """Set any of these on a claim. An empty string clears one."""
        given: dict[Any, str | None] = {
            "text": text,
            "verdict": verdict and _verdict(verdict),
            "status": status and _one_of(status, get_args(Status), "--status"),
            "owner": owner,
            "note": note,
        }
        (number,) = self._claims(claim)
        judgements = [Judgement(kind, number, _typed(said, kind)) for kind, said in given.items() if said is not None]
        if not judgements:
            raise InputError("Expected something to set: --text, --verdict, --status, --owner or --note.")
        return self._judge(number, judgements, step)

    def merge(self, into: int, *others: int, step: str | None = None) -> Edit:
        """Make one claim of several. It keeps the first number, and the others lead to it."""
        if done := self._done(step):
            return done
        first, *rest = self._claims(into, *others)
        with self._reading() as (_, decisions):
            verdicts = {decisions.of(number).get("verdict") for number in (first, *rest)}
        if verdicts >= {"misinformation", "reliable"}:
            raise InputError("These claims have opposite verdicts, and one must fit all of a claim's posts. Clear one.")
        if not rest:
            raise InputError(f"Expected two or more claims to merge, but found only claim {first}.")
        return self._judge(first, [Judgement("merge", number, str(first)) for number in rest], step)

    def move(self, posts: Texts, claim: int | None, stance: Stance = "repeats", *, step: str | None = None) -> Edit:
        """Put posts in a claim with this stance, or with None take them out of theirs."""
        (number,) = [0] if claim is None else self._claims(claim)
        side: Any = _one_of(stance, get_args(Stance), "--stance")
        return self._judge(number, _moves([post._replace(stance=side) for post in self._posts(posts)], number), step)

    def split(self, claim: int, posts: Texts, *, step: str | None = None) -> Edit:
        """Make a new claim of some of a claim's posts. They keep their stances, and it starts with no verdict."""
        if done := self._done(step):
            return done
        (number,), chosen = self._claims(claim), self._posts(posts)
        if strangers := [post.text for post in chosen if post.claim != number]:
            raise InputError(f"Expected posts of claim {number}, but {listing(strangers, 3)} is not in it.")
        new = self._new_claim(min(chosen, key=lambda post: post.stance != "repeats").text, number)
        return self._judge(new, [Judgement("new", new, str(number)), *_moves(chosen, new)], step)

    def watch(self, text: str, posts: Texts = (), *, step: str | None = None) -> Edit:
        """Make a claim from a sentence, with any posts that repeat it. Each run from now on looks for more."""
        if done := self._done(step):
            return done
        if not (sentence := _typed(text, "text")):
            raise InputError("Expected a sentence that states the claim, but it is empty.")
        given = [posts] if isinstance(posts, str) else list(posts)
        chosen = [post._replace(stance="repeats") for post in self._posts(given)] if given else []
        new = self._new_claim("", None)
        return self._judge(new, [Judgement("new", new), Judgement("text", new, sentence), *_moves(chosen, new)], step)

    def fact_check(self, claim: int, check: FactCheck | None, *, step: str | None = None) -> Edit:
        """Accept or attach a fact-check, or with None reject the one that the claim has."""
        if done := self._done(step):
            return done
        (number,) = self._claims(claim)
        if check is not None:
            _one_of(check.verdict, ("debunked", "confirmed", "neither"), "A fact-check's verdict")
            if check.url and not WEB_ADDRESS.fullmatch(check.url):
                raise InputError(f"Expected a fact-check's http or https address, but found {listing([check.url])}.")
            fields = {name: _typed(value, name) for name, value in asdict(check).items()}
            return self._judge(number, [Judgement("fact_check", number, json.dumps(fields))], step)
        with self._reading() as (store, decisions):
            present, _ = decisions.fact_check(number, store.claims(), store.fact_checks_by_key())
        if present is None:
            raise InputError(f"Claim {number} has no fact-check to reject.")
        return self._judge(number, [Judgement("rejection", number, present.claim)], step)

    def undo(self, step: str | Edit | None = None) -> Edit:
        """Take back a step: by default the last edit to a claim that still stands."""
        labels, name = self._store.labels, step.step if isinstance(step, Edit) else step
        standing = {one.batch: one.claim or None for one in labels.judgements() if not one.undone}
        name = next(reversed(standing), None) if name is None else name
        if name is None or not (
            name in standing or any(one.batch == name and not one.undone for one in labels.history())
        ):
            raise InputError("There is nothing to undo." if name is None else f"No step that stands is named {name!r}.")
        labels.undo(name, self.author)
        return self._edited(name, standing.get(name))

    def texts_of(self, ids: Iterable[str], claim: int | None = None) -> list[str]:
        """Return the text of the post with each id, looking only in `claim` if one is given. Any other value stays."""
        texts: list[str] = []
        with self._reading() as (store, decisions):
            for post_id in ids:
                rows = store.select("SELECT key, claim, stance, text FROM posts WHERE post_id = ?", post_id)
                found = {
                    row[0]: row[3]
                    for row in rows
                    if not claim or decisions.placed(*row[:3])[0] == decisions.claim(claim)
                }
                if len(found) > 1:
                    raise InputError(
                        f"The id {post_id!r} belongs to {len(found)} different posts. Give the post's text."
                    )
                texts += found.values() or [post_id]
        return texts

    def refresh(self) -> bool:
        """Write the claims, the accounts and the report again, with no fit. Return False if a run holds the folder."""
        with writing_outputs(self.path), unless_running(self.path) as is_free, self._store.snapshot() as snapshot:
            if is_free:
                manifest = bundle.unchecked_manifest(bundle.locate(self.path))
                with tempfile.TemporaryDirectory(dir=self.path / WORK, prefix="staged-") as staged:
                    write_views(snapshot, snapshot.register(snapshot.queue), manifest, Path(staged))
                    replace_outputs(self.path, Path(staged))
        return is_free

    @contextmanager
    def _reading(self, writing: bool = False) -> Iterator[tuple[PostStore, Decisions]]:
        with self._store.posts(writing) as store:
            yield store, Decisions(self._store.labels.judgements(), store.joined_claims())

    def _answer(self, posts: Texts, answer: Answer, step: str | None) -> Edit:
        with self._store.snapshot() as snapshot:
            answer = replace(answer, target=snapshot.target.pool, reviewer=self.author)
            chosen = self._posts(posts, also=snapshot.tally.verdicts)
        return self._edited(self._store.labels.add([replace(answer, post_id=p.id, text=p.text) for p in chosen], step))

    def _judge(self, claim: int, judgements: list[Judgement], step: str | None) -> Edit:
        signed = [replace(one, author=self.author) for one in judgements]
        return self._edited(self._store.labels.add(signed, step), claim or None)

    def _edited(self, step: str, claim: int | None = None) -> Edit:
        if self._refreshes:
            self.refresh()
        return Edit(step, claim)

    def _done(self, step: str | None) -> Edit | None:
        """These edits would fail or make a second claim, if they were checked again after they had been made."""
        first = next((one for one in self._store.labels.judgements() if one.batch == step), None) if step else None
        return Edit(first.batch, int(first.value) if first.kind == "merge" else first.claim) if first else None

    def _claims(self, *numbers: int) -> list[int]:
        """Return the different claims that these numbers lead to."""
        with self._reading() as (store, decisions):
            known = {number for (number,) in store.select("SELECT id FROM claims") if decisions.claim(number)}
        if unknown := [number for number in numbers if number not in known]:
            raise InputError(f"There is no claim {unknown[0]!r}. `infodemic claims DIR` lists them.")
        return list(dict.fromkeys(decisions.claim(int(number)) for number in numbers))

    def _new_claim(self, wording: str, beside: int | None) -> int:
        """Until a run has looked for its posts, its `last_run` is 0."""
        with self._reading(writing=True) as (store, decisions):
            number = decisions.first_free_number(store.claims())
            store.select(
                "INSERT INTO claims (id, wording, first_run, last_run, story) "
                "SELECT ?, ?, max(id), 0, (SELECT story FROM claims WHERE id = ?) FROM runs",
                *(number, wording, beside),
            )
        return number

    def _posts(self, posts: Texts, also: Iterable[str] = ()) -> list[_Post]:
        """Return each different post. It must be in the workspace, or `also` must have its key."""
        texts = {post_key(text): text for text in ([posts] if isinstance(posts, str) else posts)}
        query = (
            "SELECT ifnull(post_id, ''), claim, stance FROM posts WHERE key = ? ORDER BY text != ?, run DESC LIMIT 1"
        )
        with self._reading() as (store, decisions):
            found = {
                key: store.select(query, key, text) or [("", 0, None)] * (key in also) for key, text in texts.items()
            }
        if (unknown := [texts[key] for key, rows in found.items() if not rows]) or not texts:
            raise InputError(
                f"Expected the texts of posts in the workspace, but found {listing(unknown, 3) or 'none'}."
            )
        return [
            _Post(key, texts[key], post_id, *decisions.placed(key, *place))
            for key, [(post_id, *place)] in found.items()
        ]


def _moves(posts: list[_Post], claim: int) -> list[Judgement]:
    moves = [Judgement("move", claim, str(post.claim), post.key) for post in posts]
    return moves + [Judgement("stance", claim, post.stance or "repeats", post.key) for post in posts if claim]


def _verdict(word: str) -> Verdict:
    return _VERDICT_WORDS[_one_of(word, _VERDICT_WORDS, "--verdict")]


def _one_of(word: str, words: Iterable[str], option: str) -> str:
    if (plain := str(word).strip().casefold()) not in words:
        raise InputError(f"{option} is one of {listing(words, 20)}, but it is {word!r}.")
    return plain


def _typed(value: str, name: str) -> str:
    if not isinstance(value, str) or len(value) > _MOST_CHARACTERS:
        raise InputError(f"Expected the {name} to be text of at most {_MOST_CHARACTERS:,} characters.")
    return whole_characters(value).strip()
