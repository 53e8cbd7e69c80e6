"""From a fact-checker's rating to debunked, confirmed or neither."""

import re
import unicodedata

from infodemic.records.fact_checks import Verdict
from infodemic.sources.columns import spelling
from infodemic.sources.options import ReadOptions

LABEL_OF_VERDICT: dict[Verdict, int | None] = {"debunked": 1, "confirmed": 0, "neither": None}

# English first, then Portuguese, Spanish, French, German, Italian, Dutch, Polish, Turkish, Indonesian, Russian,
# Ukrainian, Arabic, Hindi, Chinese and Japanese.
_RATINGS: dict[Verdict, str] = {
    "debunked": """
        false, mostly false, largely false, totally false, completely false, entirely false, false claim,
        false information, false news, false headline, false context, false connection, barely true,
        pants on fire, pants fire, four pinocchios, three pinocchios, 4 pinocchios, 3 pinocchios,
        bottomless pinocchio, fake, fake news, fake quote, hoax, scam, fraud, myth, legend, fiction, lie,
        debunked, refuted, refutes, disproven, busted, wrong, incorrect, inaccurate, mostly inaccurate, untrue,
        not true, not correct, not accurate, not real, baseless, unfounded, misleading, highly misleading,
        misinformation, misinfo, disinformation, unreliable, fabricated, fabricated content, manipulated,
        manipulated media, manipulated content, doctored, altered, altered photo, altered image, altered video,
        ai generated, deepfake, miscaptioned, misattributed, misrepresented, distorts the facts,
        flawed reasoning, satire, labeled satire, originated as satire, falso, falsa, é falso, enganoso,
        enganosa, enganador, errado, boato, mentira, distorcido, golpe, montagem, é fake, pimenta na língua,
        sátira, es falso, engañoso, engañosa, bulo, faux, fausse, c'est faux, plutôt faux, trompeur, intox,
        infox, falsch, größtenteils falsch, frei erfunden, irreführend, manipuliert, bufala, notizia falsa,
        fuorviante, onwaar, onjuist, misleidend, fałsz, manipulacja, yanlış, salah, hoaks, keliru, sesat,
        menyesatkan, фейк, ложь, неправда, брехня, خطأ, زائف, كاذب, مضلل, مفبرك, غير صحيح, गलत, झूठ, फर्जी,
        भ्रामक, 假, 谣言, 謠言, 错误, 錯誤, 虚假, 不实, 不實, 誤り""",
    "confirmed": """
        true, mostly true, largely true, completely true, correct, mostly correct, correct attribution,
        accurate, mostly accurate, real, genuine, authentic, legit, fact, factual, reliable, confirmed,
        verified, supported, supports, geppetto checkmark, not fake, not false, verdadeiro, verdadeira,
        verdade, é verdade, fato, é fato, comprovado, verdadero, verdadera, cierto, vrai, c'est vrai,
        plutôt vrai, richtig, wahr, stimmt, größtenteils richtig, vero, waar, prawda, doğru, benar, fakta,
        правда, صحيح, सच, सही, 真, 真实, 属实, 正确, 正確""",
    "neither": """
        half true, half false, half right, partly true, partly false, partially true, partially false,
        partly correct, partially correct, mixture, mixed, one pinocchio, two pinocchios, 1 pinocchio,
        2 pinocchios, missing context, needs context, lacks context, out of context, exaggerated, exaggerates,
        exaggeration, cherry picks, spins the facts, not the whole story, imprecise, outdated, unproven,
        unverified, unverifiable, unconfirmed, unsupported, unsubstantiated, no evidence,
        insufficient evidence, not enough info, inconclusive, undetermined, unclear, uncertain, unsure,
        unknown, disputed, unrated, not rated, no rating, pending, in progress, research in progress,
        unstarted, not checked, explainer, opinion, other, neither, none, n a, na, nan, null, full flop,
        half flip, no flip, exagerado, impreciso, sem contexto, fora de contexto, falta contexto,
        descontextualizado, insustentável, contraditório, parcialmente falso, verdad a medias, cuestionable,
        sin evidencia, sin contexto, partiellement faux, contexte manquant, teilweise falsch,
        fehlender kontext, unbelegt, contesto mancante, 部分错误, 部分錯誤""",
}
_CLAUSE_END = re.compile(r"[.:;,!(/|，。：]|\s[-–—]\s")
_SUBJECT = re.compile(r"^(?:(?:this|that|the) claim|this|that|it) (?:is|s) |^(?:rated|rating|verdict) ")
_RESERVATION = re.compile(r"\b(?:but|though|although|however|false|misleading|mas|pero|mais|aber)\b")


def _words(rating: str) -> str:
    """One form for any case, spacing, punctuation and Latin accents."""
    letters = re.sub("[\u0300-\u036f\ufe0f]", "", unicodedata.normalize("NFKD", rating.casefold().replace("ı", "i")))
    return " ".join("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in letters).split())


_VERDICTS = {_words(rating): verdict for verdict, ratings in _RATINGS.items() for rating in ratings.split(",")}


def verdict_of(rating: str, options: ReadOptions) -> Verdict | None:
    """Return None for a rating whose meaning is not known.

    The options serve every file of a command, so they never turn round a rating that plainly says true or false.
    """
    usual = usual_verdict(rating) if rating.strip() else "neither"
    if _is_among(rating, options.skip_value):
        return "neither"
    if usual in ("debunked", "confirmed"):
        return usual
    if _is_among(rating, options.misinfo_value):
        return "debunked"
    return "confirmed" if _is_among(rating, options.reliable_value) else usual


def usual_verdict(rating: str) -> Verdict | None:
    """Read the whole rating, or else its opening clause, as in "False. The photo is from 2014"."""
    whole = _SUBJECT.sub("", _words(rating))
    opening = _SUBJECT.sub("", _words(_CLAUSE_END.split(rating, maxsplit=1)[0]))
    if whole in _VERDICTS:
        return _VERDICTS[whole]
    verdict = _VERDICTS.get(opening)
    return "neither" if verdict == "confirmed" and _RESERVATION.search(whole) else verdict


def _is_among(rating: str, values: tuple[str, ...]) -> bool:
    return any(spelling(rating) == spelling(value) for value in values)
