"""The words with which a text denies something, in the languages that desks most often meet."""

import re
from dataclasses import dataclass

from infodemic.text.words import stem, telling_words

_NEGATIONS = r"""
    no not never none nobody nothing neither nor cannot \w+n't
    (?:do|does|did|is|are|was|were|has|have|ca|wo|ai)nt não nao nunca nenhum\w* ninguém jamais nem nada nadie
    ning[uú]n\w* jamás ne n(?=') aucun\w* nicht kein\w* nie niemand nichts non nessun\w* niet geen tidak bukan
    değil\w* yok не нет никто لا لم لن ليس ليست नहीं"""
_CORRECTIONS = r"""
    debunk\w* fact.?check\w* myths? untrue false(?:ly|hoods?)? baseless unfounded bogus misleading
    [md]isinformation misinfo den(?:y|ies|ied|ial|ying) refut\w+ disput(?:es|ed) dismiss(?:es|ed) rejects?
    disprov\w+ retract\w* doubts rumou?rs? conspirac\w+ doctored photoshop\w* satir\w+ parody prank\w* nonsense
    rubbish bullshit bollocks (?:in|casts?|experts?).doubt s[ck]eptic\w* rules?.out ruled.out
    (?:shoots?|shot).down.(?:talk|reports?|claims?) rebut\w* quash\w* discredit\w* dup(?:ed|es) fooled stunt
    spoof too.good.to.be.true urban.legend ineffective incorrect inaccurate wrong(?:ly)? mistaken(?:ly)?
    turns.out no.(?:evidence|proof|truth|basis|link) (?:not|\w+n'?t).true boatos? desment\w+ desmient\w+
    fals[oa]s? engan\w+ engañ\w+ checagem bulos? rumor(?:es)? não.é.verdade no.es.(?:cierto|verdad) faux
    fausses? intox infox démen\w+ rumeurs? falsch\w* gerücht\w* dementi\w* widerlegt faktencheck bufal[ae]
    smenti\w+ hoaks keliru bantah\w* asılsız yalanla\w+ опроверг\w* неправда слухи? \w*شائع\w+ \w*إشاع\w+
    [يت]نفي نفت لا.صحة غير.صحيح\w* अफवाह\w* खंडन"""
_ACCUSATIONS = r"""
    fake[ds]? hoax\w* scam\w* fraud\w* lies? fabricat\w+ made.(?:\w+.){0,3}up staged phony mentira\w* farsa
    montagem encenação mensonge\w* canular lüge\w* gefälscht palsu bohong sahte yalan фейк\w* ложь \w*كاذب\w*
    \w*مفبرك\w* फर्जी झूठ\w*"""


def _any_of(words: str, unspaced: str) -> str:
    """`unspaced` has the words of scripts that put no spaces between them."""
    return rf"(?:(?<!\w)(?:{'|'.join(words.split())})(?![\w-])|{unspaced})"


_NEGATION = _any_of(_NEGATIONS, "不是|不会|不能|没有|并非|并未|并不|从未|无法")
_CORRECTION = _any_of(_CORRECTIONS, "辟谣|谣言|謠言|造谣|不实|不實|不属实|澄清|否认|假消息|デマ|誤り")
_ACCUSATION = _any_of(_ACCUSATIONS, "假的|骗局|伪造|捏造")
_DENIAL = f"(?:{_NEGATION}|{_ACCUSATION})"
_IN_SENTENCE = "[^.!?]{0,80}"

_NEGATED = re.compile(rf"{_NEGATION}(?=((?:[ ']?\w{{1,20}}\b){{1,4}}))")
_MOTIVE = re.compile(rf"{_ACCUSATION}(?: \w+){{0,4}}? (?:to|so that|para|pra|pour|damit|чтобы) ({_IN_SENTENCE})")
_REPLY = re.compile(r"(?:^|[.!?:] )(?:@\w+ )*\W{0,3}(?:no|nope|nah|não|non|nein|нет|لا) ?[,،.!:]")
_QUESTION = re.compile(r"[^.!?。]*[?？؟][?？!]*(?: url| [#@]\w+)*")
_DOUBLE_DENIAL = re.compile(
    rf"{_NEGATION} (?:(?:an?|been|é|uma?|es|una?) ){{0,2}}{_ACCUSATION}"
    rf"|{_CORRECTION} (?:that|que|dass) {_IN_SENTENCE}{_DENIAL}"
    rf"|\bstop (?:calling|saying|claiming) {_IN_SENTENCE}{_DENIAL}"
    rf"|\b(?:(?:claims?|idea|theory) that|saying|claiming) {_IN_SENTENCE}{_DENIAL}{_IN_SENTENCE}{_CORRECTION}"
)


@dataclass(frozen=True)
class Cues:
    negates: bool
    corrects: bool
    """A sentence opens with "No,", or has a word such as "myth", which mostly belongs to a debunker."""
    accuses: bool
    """It has a word such as "fake", which rumours use as freely as their debunkers do."""
    denies_a_denial: bool
    """As in "not a hoax" and "it is false that masks do not work"."""
    only_asks: bool
    stems: frozenset[str]
    negated: frozenset[str]
    """The stems that closely follow a negation."""
    motive: frozenset[str]
    """The stems of what an accusation says that a thing was for, as in "a hoax to delay the vote"."""

    @classmethod
    def of(cls, cleaned: str) -> "Cues":
        text = cleaned.lower()
        negates, corrects, accuses, replies = (
            bool(re.search(pattern, text)) for pattern in (_NEGATION, _CORRECTION, _ACCUSATION, _REPLY)
        )
        denies_a_denial = (negates or accuses) and bool(_DOUBLE_DENIAL.search(text))
        negated = _telling_stems(" ".join(_NEGATED.findall(text)) if negates else "")
        motive = _telling_stems(" ".join(_MOTIVE.findall(text)) if accuses else "")
        only_asks, stems = bool(_QUESTION.fullmatch(text)), _telling_stems(text)
        return cls(negates, corrects or replies, accuses, denies_a_denial, only_asks, stems, negated, motive)

    def denies(self, other: "Cues") -> bool:
        return self.corrects or self.accuses or self.negates_word_of(other)

    def negates_as(self, other: "Cues") -> bool:
        """Whether both negate the same word, and neither corrects anything."""
        corrects = any(one.corrects or one.denies_a_denial for one in (self, other))
        return not corrects and not self.negated.isdisjoint(other.negated)

    def negates_word_of(self, other: "Cues") -> bool:
        return not self.negated.isdisjoint(other.stems)


def _telling_stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, telling_words(text)))
