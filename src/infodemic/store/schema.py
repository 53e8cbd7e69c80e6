"""The stored formats of `labels.sqlite` and `posts.sqlite`. A released step never changes: add the next one."""

from infodemic.store.database import Format


def _only_growing(*tables: str) -> list[str]:
    return [
        f"CREATE TRIGGER no_{change}_{table} BEFORE {change} ON {table} "
        "BEGIN SELECT RAISE(ABORT, 'the label store only grows'); END"
        for table in tables
        for change in ("UPDATE", "DELETE")
    ]


_LABELS_1 = [
    """CREATE TABLE answers (
        id INTEGER PRIMARY KEY, request TEXT NOT NULL UNIQUE, time TEXT NOT NULL, reviewer TEXT NOT NULL,
        verdict TEXT NOT NULL CHECK (verdict IN ('misinformation', 'reliable', 'unsure')),
        post_id TEXT NOT NULL, text TEXT NOT NULL, target TEXT NOT NULL, draw INTEGER)""",
    "CREATE TABLE undos (answer INTEGER PRIMARY KEY REFERENCES answers, time TEXT NOT NULL, reviewer TEXT NOT NULL)",
    "CREATE TABLE targets (target TEXT PRIMARY KEY, hashes BLOB NOT NULL, sample TEXT NOT NULL)",
    *_only_growing("answers", "undos", "targets"),
]
_LABELS_2 = [
    "ALTER TABLE answers ADD kind TEXT NOT NULL DEFAULT 'post' CHECK (kind IN ('post', 'claim', 'settled', 'file'))",
    "ALTER TABLE answers ADD origin TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE answers ADD sampled INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE answers ADD batch TEXT",
    "CREATE TABLE rereadings (id INTEGER PRIMARY KEY, answer INTEGER NOT NULL REFERENCES answers, text TEXT NOT NULL)",
    *_only_growing("rereadings"),
    "DROP TRIGGER no_DELETE_targets",  # it quotes unlabelled posts, which a purge removes
]
LABELS = Format("label store", 0x494E464F, "DELETE", {1: _LABELS_1, 2: _LABELS_2})  # "INFO"

_POSTS_2 = [
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY, token TEXT NOT NULL, time TEXT NOT NULL, day INTEGER REFERENCES days,
        method TEXT NOT NULL, figures TEXT NOT NULL)""",
    """CREATE TABLE days (
        id INTEGER PRIMARY KEY, checksum TEXT NOT NULL UNIQUE, target TEXT NOT NULL, date TEXT NOT NULL,
        name TEXT NOT NULL, posts INTEGER NOT NULL, first_post INTEGER NOT NULL, run INTEGER NOT NULL,
        purged INTEGER NOT NULL, drawn_keys BLOB NOT NULL, blind_scores BLOB NOT NULL)""",
    """CREATE TABLE posts (
        id INTEGER PRIMARY KEY, day INTEGER NOT NULL REFERENCES days, key TEXT NOT NULL, leader INTEGER NOT NULL,
        copies INTEGER NOT NULL, text TEXT NOT NULL, post_id TEXT NOT NULL, pooled INTEGER NOT NULL, score REAL,
        flag INTEGER NOT NULL, date TEXT, reach REAL, link TEXT, claim_id TEXT, disputes INTEGER NOT NULL,
        fact_check TEXT, fact_check_claim TEXT, fact_check_url TEXT, stance TEXT)""",
    "CREATE INDEX posts_by_key ON posts (key)",
    "CREATE INDEX leaders_by_key ON posts (key, day) WHERE leader",
    "CREATE INDEX posts_by_id ON posts (post_id)",
    "CREATE INDEX posts_by_day ON posts (day, score DESC) WHERE leader",
    "CREATE INDEX posts_by_score ON posts (score DESC) WHERE leader",
    "CREATE INDEX posts_by_claim ON posts (claim_id, day) WHERE claim_id IS NOT NULL",
    "CREATE INDEX posts_pooled ON posts (day) WHERE pooled",
    "CREATE VIRTUAL TABLE search USING fts5(words, tokenize = 'unicode61 remove_diacritics 2', columnsize = 0)",
    """CREATE TABLE claims (
        day INTEGER NOT NULL REFERENCES days, claim_id TEXT NOT NULL, place INTEGER NOT NULL, details TEXT NOT NULL,
        PRIMARY KEY (day, claim_id))""",
    """CREATE TABLE hints (
        id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, text TEXT NOT NULL, chance REAL NOT NULL,
        origin TEXT NOT NULL, day INTEGER NOT NULL REFERENCES days)""",
    "CREATE TABLE kept (name TEXT PRIMARY KEY, content TEXT NOT NULL)",
]
# With a write-ahead log, the page reads on while a run writes a million posts.
POSTS = Format("post store", 0x494E4650, "WAL", {2: _POSTS_2})  # "INFP"
