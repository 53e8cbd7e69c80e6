"""The nine public corpora: who made them, on what terms, and where to get them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from infodemic.sources.corpora import layouts

_GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Corpus:
    read: Callable[[Path], layouts.Splits]
    credit: str
    terms: str
    url: str | None = None
    """The fixed address of the files in `checksums.json`."""
    by_hand: str | None = None
    """How to get a corpus that cannot be fetched and checked."""


CORPORA = {
    "liar": Corpus(
        layouts.liar,
        "Wang 2017",
        "research only",
        f"{_GITHUB}/thiagorainmaker77/liar_dataset/b6f55d759d525f7150637fcdbc2c517d049408b7/",
    ),
    "pheme": Corpus(
        layouts.pheme,
        "Zubiaga et al. 2016",
        "labels CC BY; text Twitter's",
        by_hand="Unpack the archive from https://figshare.com/articles/dataset/"
        "PHEME_dataset_for_Rumour_Detection_and_Veracity_Classification/6392078",
    ),
    "fever": Corpus(
        layouts.fever,
        "Thorne et al. 2018",
        "CC BY-SA 3.0",
        by_hand="Save train.jsonl, paper_dev.jsonl and paper_test.jsonl from https://fever.ai/dataset/fever.html",
    ),
    "gossipcop": Corpus(
        layouts.gossipcop,
        "Shu et al. 2020",
        "none stated",
        by_hand="Save dataset/gossipcop_fake.csv and gossipcop_real.csv (titles), or the crawled gossipcop/ folder "
        "(articles), from https://github.com/KaiDMML/FakeNewsNet",
    ),
    "gettingreal": Corpus(
        layouts.gettingreal,
        "Risdal 2016",
        "none confirmed",
        by_hand="Log in and save fake.csv from https://www.kaggle.com/datasets/mrisdal/fake-news",
    ),
    "constraint": Corpus(
        layouts.constraint,
        "Patwa et al. 2021",
        "none stated",
        f"{_GITHUB}/diptamath/covid_fake_news/030deba36d118c124709fd72d7d5f14c7bc69053/data/",
    ),
    "coaid": Corpus(
        layouts.coaid,
        "Cui and Lee 2020",
        "none stated",
        f"{_GITHUB}/cuilimeng/CoAID/d238224346781255e1e7e6ed8bc410c2b2e6329e/",
    ),
    "antivax": Corpus(
        layouts.antivax,
        "Hayawi et al. 2022",
        "none stated",
        by_hand="Look up the tweets whose ids are at https://github.com/sakibsh/ANTiVax, and save hydrated.csv "
        "with the columns text and is_misinfo",
    ),
    "tweets19": Corpus(
        layouts.tweets19,
        "Alam et al. 2020",
        "free for research",
        f"{_GITHUB}/yjbang/Model-Generalization-for-Fact-Checking/045bf9dd877b4b387580459fd747a4e428cbe8ff/"
        "data/covid19_infodemic_english_data/",
    ),
}
