"""The words with which a text denies something, in the languages that desks most often meet."""

import re

_NEGATIONS = r"""
    no not never none nobody nothing neither nor without cannot \w+n't
    (?:do|does|did|is|are|was|were|has|have|ca|wo|ai)nt não nao nunca nenhum\w* ninguém jamais nem nada nadie
    ning[uú]n\w* jamás pas aucun\w* rien nicht kein\w* nie niemand nichts non nessun\w* niet geen tidak bukan
    değil\w* yok не нет ни никто لا لم لن ليس ليست नहीं"""
_CORRECTIONS = r"""
    debunk\w* fact.?check\w* myths? untrue false(?:ly|hoods?)? baseless unfounded bogus misleading
    [md]isinformation misinfo den(?:y|ies|ied|ial|ying) refut\w+ disput(?:es|ed) dismiss(?:es|ed) disprov\w+
    retract\w* doubts? rumou?rs? conspirac\w+ doctored photoshop\w* satir\w+ parody prank\w* nonsense rubbish
    bullshit bollocks incorrect wrong(?:ly)? mistaken(?:ly)? despite contrary turns.out
    no.(?:evidence|proof|truth|basis|link) (?:not|\w+n'?t).true boatos? desment\w+ desmient\w+ fals[oa]s? mito
    engan\w+ engañ\w+ checagem bulos? rumor(?:es)? não.é.verdade no.es.(?:cierto|verdad) faux fausses? intox infox
    démen\w+ rumeurs? falsch\w* gerücht\w* dementi\w* widerlegt faktencheck bufal[ae] smenti\w+ hoaks keliru
    bantah\w* asılsız yalanla\w+ опроверг\w* неправда слух\w* \w*شائع\w+ \w*إشاع\w+ [يت]نفي نفت? لا.صحة
    غير.صحيح\w* अफवाह\w* खंडन"""
_ACCUSATIONS = r"""
    fake[ds]? hoax\w* scam\w* fraud\w* lies? lying liars? fabricat\w+ made.up invented staged phony mentira\w*
    farsa montagem mensonge\w* canular lüge\w* gefälscht palsu bohong sahte yalan фейк\w* ложь \w*كاذب\w*
    \w*مفبرك\w* फर्जी झूठ\w*"""
_REPLIES = "no nope nah não non nein нет لا"


def _any_of(words: str, unspaced: str) -> re.Pattern[str]:
    """`unspaced` has the words of scripts that put no spaces between them."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(words.split())})(?![\w-])|{unspaced}")


NEGATION = _any_of(_NEGATIONS, "不是|不会|不能|没有|并非|并未|并不|从未|无法|ではない|ありません")
CORRECTION = _any_of(_CORRECTIONS, "辟谣|谣言|謠言|造谣|不实|不實|不属实|澄清|否认|假消息|デマ|誤り")
"""Words that speak of a claim as a claim, and mostly belong to those who debunk it."""
ACCUSATION = _any_of(_ACCUSATIONS, "假的|骗局|伪造|捏造")
"""Words that rumours use as freely as their debunkers do."""
REPLY = re.compile(rf"(?:^|[.!?:] )(?:@\w+ )*\W*(?:{'|'.join(_REPLIES.split())})\s*[,،.!:]")
