"""Signs of denial that are alike across languages. The linear stance model learns what each is worth.

A few thousand texts hold each language's words too seldom to teach them one by one. The lists were set by eye.
"""

import re

from infodemic.text.words import stem, telling_words

SIGNS = 6
"""A text denies a denial, negates a word of the other, tells its motive, negates anything, corrects, and accuses."""

_NEGATIONS = r"""
    no not never none nobody nothing neither nor cannot \w+n't (?:do|does|did|is|are|was|were|has|have|ca|wo|ai)nt
    não nao nunca nenhum\w* ninguém jamais nem nada nadie ning[uú]n\w* jamás ne n(?=') aucun\w* nicht kein\w* nie
    niemand nichts non nessun\w* niet geen tidak bukan değil\w* yok не нет никто لا لم لن ليس ليست नहीं"""
_CORRECTIONS = r"""
    debunk\w* fact.?check\w* myths? untrue false(?:ly|hoods?)? baseless unfounded bogus misleading den(?:y|ies|ied)
    refut\w+ disput(?:es|ed) dismiss(?:es|ed) rejects? disprov\w+ retract\w* doubts? doctored photoshop\w* satir\w+
    prank\w* nonsense rubbish\w* rebut\w* discredit\w* incorrect inaccurate wrong(?:ly)? no.(?:evidence|proof|truth)
    (?:not|\w+n'?t).true boatos? desment\w+ desmient\w+ fals[oa]s? bulos? não.é.verdade no.es.(?:cierto|verdad) faux
    fausses? intox démen\w+ falsch\w* dementi\w* bufal[ae] smenti\w+ hoaks bantah\w* asılsız yalanla\w+ опроверг\w*
    неправда \w*شائع\w+ \w*إشاع\w+ [يت]نفي نفت لا.صحة غير.صحيح\w* अफवाह\w* खंडन"""
_ACCUSATIONS = r"""
    fake[ds]? hoax\w* scam lies? fabricat\w+ made.up staged mentira farsa montagem mensonge\w* canular lüge\w*
    gefälscht palsu bohong sahte yalan фейк\w* ложь \w*كاذب\w* \w*مفبرك\w* फर्जी झूठ\w*"""


def _any_of(words: str, unspaced: str) -> re.Pattern[str]:
    """`unspaced` has the words of scripts that put no spaces between them."""
    return re.compile(rf"(?:(?<!\w)(?=\w)(?:{'|'.join(words.split())})(?![\w-])|{unspaced})")


_NEGATION = _any_of(_NEGATIONS, "不是|不会|不能|没有|并非|并未|并不|从未|无法")
_CORRECTION = _any_of(_CORRECTIONS, "辟谣|谣言|謠言|不实|不實|不属实|否认|假消息|デマ")
_ACCUSATION = _any_of(_ACCUSATIONS, "假的|骗局|伪造|捏造")
_NEGATED = re.compile(rf"{_NEGATION.pattern}(?=((?:[ ']?\w{{1,20}}\b){{0,3}}))")
_NO, _FAKE, _FALSE, _SENTENCE = _NEGATION.pattern, _ACCUSATION.pattern, _CORRECTION.pattern, "[^.!?,:;]{0,80}"
_DOUBLE_DENIAL = re.compile(
    rf"{_NO} (?:(?:an?|been|é|uma?|es|una?) ){{0,2}}{_FAKE}"
    rf"|(?:{_FALSE}|{_FAKE}|stop) (?:claims? )?(?:that|que|dass|saying|calling) {_SENTENCE}(?:{_NO}|{_FAKE})"
    rf"|\b(?:that|saying|claiming) {_SENTENCE}(?:{_NO}|{_FAKE}){_SENTENCE} (?:is|are) (?:an? )?(?:{_FALSE}|{_FAKE})"
)
_MOTIVE = re.compile(rf"{_FAKE}(?: \w+){{0,4}}? (?:to|so that|para|pra|pour|damit|чтобы) ({_SENTENCE})")
_REPLY = re.compile(r"\W{0,3}(?:no|nope|nah|não|non|nein|нет|لا) ?[,،.!:]")


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, telling_words(text))) if text else frozenset()


class Cues:
    """Of one text, found once however many others it is held against."""

    def __init__(self, cleaned: str) -> None:
        text = cleaned.lower().replace("’", "'")
        negations = _NEGATED.findall(text)
        corrects, accuses = bool(_CORRECTION.search(text) or _REPLY.match(text)), bool(_ACCUSATION.search(text))
        self.text, self.stems = cleaned, _stems(cleaned)
        self.negated = _stems(" ".join(negations))
        self._motive = _stems(" ".join(_MOTIVE.findall(text)) if accuses else "")
        self._corrects, self._signs = corrects, (bool(negations), corrects, accuses)
        self.denies_twice = (corrects or accuses or "stop" in text) and bool(_DOUBLE_DENIAL.search(text))

    def tells_motive_of(self, other: "Cues") -> bool:
        """Those who believe in "a hoax to raise prices" often tell of the prices, and leave the hoax unsaid."""
        return not other._motive.isdisjoint(self.stems)

    def negates_as(self, other: "Cues") -> bool:
        """Whether both negate the same word, and neither corrects anything."""
        corrects = any(one._corrects or one.denies_twice for one in (self, other))
        return not corrects and not self.negated.isdisjoint(other.negated)

    def against(self, other: "Cues") -> list[bool]:
        """Its `SIGNS`. A denial of a denial voids the others."""
        signs = [not self.negated.isdisjoint(other.stems), self.tells_motive_of(other), *self._signs]
        return [self.denies_twice, *(sign and not self.denies_twice for sign in signs)]
