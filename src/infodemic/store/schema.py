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
_LABELS_3 = [
    "ALTER TABLE answers ADD file INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE answers ADD path TEXT NOT NULL DEFAULT ''",
    """CREATE TABLE judgements (
        id INTEGER PRIMARY KEY, batch TEXT NOT NULL, time TEXT NOT NULL, author TEXT NOT NULL, kind TEXT NOT NULL,
        claim INTEGER NOT NULL, value TEXT NOT NULL, post TEXT NOT NULL)""",
    "CREATE INDEX judgements_by_batch ON judgements (batch)",
    "CREATE INDEX answers_by_batch ON answers (batch)",
    "CREATE TABLE retractions (batch TEXT PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL)",
    *_only_growing("judgements", "retractions"),
    """INSERT INTO judgements SELECT NULL, batch, time, reviewer, 'verdict', origin, verdict, '' FROM answers
        WHERE kind = 'claim' AND request = batch ORDER BY id""",
    """INSERT INTO retractions SELECT batch, undos.time, undos.reviewer FROM answers JOIN undos ON answer = id
        WHERE kind = 'claim' AND request = batch""",
]
LABELS = Format("label store", 0x494E464F, "DELETE", {1: _LABELS_1, 2: _LABELS_2, 3: _LABELS_3})  # "INFO"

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

_REPLACED_IN_3 = ("runs", "days", "posts", "claims", "hints", "kept")
_TABLES_3 = [
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY, token TEXT NOT NULL, time TEXT NOT NULL, target INTEGER REFERENCES targets,
        method TEXT NOT NULL, figures TEXT NOT NULL)""",
    """CREATE TABLE targets (
        id INTEGER PRIMARY KEY, checksum TEXT NOT NULL UNIQUE, pool TEXT NOT NULL, name TEXT NOT NULL,
        first_date TEXT NOT NULL, date TEXT NOT NULL, posts INTEGER NOT NULL, run INTEGER NOT NULL REFERENCES runs,
        drawn_keys BLOB NOT NULL, blind_scores BLOB NOT NULL, purged INTEGER NOT NULL DEFAULT 0,
        day INTEGER REFERENCES days, grouped_hints TEXT NOT NULL DEFAULT '')""",
    """CREATE TABLE imports (
        id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, target INTEGER NOT NULL REFERENCES targets,
        role TEXT NOT NULL, name TEXT NOT NULL, path TEXT NOT NULL, rows INTEGER NOT NULL, added INTEGER,
        file_checksum TEXT NOT NULL, text_checksum TEXT NOT NULL)""",
    """CREATE TABLE days (
        id INTEGER PRIMARY KEY, date TEXT NOT NULL, dated INTEGER NOT NULL, name TEXT NOT NULL,
        target INTEGER NOT NULL REFERENCES targets, posts INTEGER NOT NULL, purged INTEGER NOT NULL DEFAULT 0)""",
    """CREATE TABLE posts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, import INTEGER NOT NULL REFERENCES imports,
        day INTEGER NOT NULL REFERENCES days, run INTEGER NOT NULL REFERENCES runs, key TEXT NOT NULL,
        text TEXT NOT NULL, post_id TEXT, date TEXT, reach REAL, reach_unit TEXT, link TEXT, author TEXT,
        shared_links TEXT, images TEXT, score REAL, flag INTEGER, read_first INTEGER,
        claim INTEGER REFERENCES claims, stance TEXT, clarity REAL,
        fact_check TEXT, fact_check_similarity REAL, fact_check_stance TEXT, story INTEGER,
        caption TEXT, image_text TEXT, image_checksums TEXT, image_sets TEXT)""",
    "CREATE TABLE thumbnails (checksum TEXT PRIMARY KEY, jpeg BLOB NOT NULL)",
    """CREATE TABLE target_posts (
        target INTEGER NOT NULL REFERENCES targets, run INTEGER NOT NULL REFERENCES runs, post INTEGER NOT NULL,
        post_id TEXT NOT NULL, pooled INTEGER NOT NULL, PRIMARY KEY (target, run, post, post_id)) WITHOUT ROWID""",
    """CREATE TABLE claims (
        id INTEGER PRIMARY KEY, wording TEXT NOT NULL, by_model INTEGER NOT NULL DEFAULT 0,
        target INTEGER REFERENCES targets, first_run INTEGER NOT NULL, last_run INTEGER NOT NULL,
        joined INTEGER REFERENCES claims, fact_check TEXT, fact_check_stance TEXT, story INTEGER)""",
    """CREATE TABLE purged_claim_days (
        claim INTEGER NOT NULL REFERENCES claims, day INTEGER NOT NULL REFERENCES days, posts INTEGER NOT NULL,
        disputing INTEGER NOT NULL, reach REAL NOT NULL, PRIMARY KEY (claim, day))""",
    """CREATE TABLE forerunners (
        claim INTEGER NOT NULL REFERENCES claims, day INTEGER NOT NULL REFERENCES days, posts INTEGER NOT NULL,
        PRIMARY KEY (claim, day))""",
    """CREATE TABLE hints (
        id INTEGER PRIMARY KEY, key TEXT NOT NULL, text TEXT NOT NULL, chance REAL, claim TEXT, stance TEXT,
        origin TEXT NOT NULL, target TEXT NOT NULL, UNIQUE (key, origin))""",
    """CREATE TABLE fact_checks (
        key TEXT NOT NULL, origin TEXT NOT NULL, id TEXT NOT NULL, claim TEXT NOT NULL, title TEXT NOT NULL,
        url TEXT NOT NULL, verdict TEXT NOT NULL, rating TEXT NOT NULL)""",
    # These hold the last run alone: what the page fits again from, and what the report says of the run.
    "CREATE TABLE sources (source INTEGER NOT NULL, text TEXT NOT NULL, label INTEGER NOT NULL)",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE held_out (score REAL NOT NULL, label INTEGER NOT NULL)",
    "CREATE TABLE account_groups (id INTEGER PRIMARY KEY, seen TEXT NOT NULL)",
    "CREATE TABLE ties (account_group INTEGER NOT NULL, account_a TEXT, account_b TEXT, shares INTEGER NOT NULL)",
    "CREATE TABLE group_posts (account_group INTEGER NOT NULL, post INTEGER NOT NULL)",
    "CREATE TABLE inputs (role TEXT NOT NULL, name TEXT NOT NULL, held TEXT NOT NULL)",
    "CREATE TABLE findings (name TEXT NOT NULL, severity TEXT NOT NULL, evidence TEXT NOT NULL, advice TEXT NOT NULL)",
]
# Each day of version 2 stays one day, whatever its posts' dates, so that its figures stay.
_ROWS_FROM_2 = [
    "INSERT INTO runs SELECT * FROM old_runs",
    """INSERT INTO targets SELECT id, checksum, target, name, date, date, posts, run, drawn_keys, blind_scores, purged,
        id, '' FROM old_days""",
    "INSERT INTO imports SELECT id, run, id, 'posts', name, '', posts, posts, '', checksum FROM old_days",
    """INSERT INTO days SELECT id, date, id IN (SELECT day FROM old_posts WHERE date NOT NULL), name, id, posts, purged
        FROM old_days""",
    """INSERT INTO posts SELECT p.id, p.day, p.day, run, key, text, nullif(post_id, ''), p.date, reach, unit, link,
        NULL, NULL, NULL, score, flag, flag AND leader, claim_id,
        CASE WHEN disputes THEN 'disputes' WHEN claim_id NOT NULL THEN 'repeats' END,
        key IN (SELECT post_key(example.value) FROM old_kept, json_each(content) known,
            json_each(known.value, '$.examples') example WHERE name = 'claims'),
        post_key(fact_check_claim), NULL, stance, NULL, NULL, NULL, NULL, NULL
        FROM old_posts p JOIN (
            SELECT d.id, run, json_extract(figures, '$.reach_unit') unit FROM old_days d JOIN old_runs r ON r.id = run
        ) d ON d.id = p.day""",
    "INSERT INTO target_posts SELECT day, run, p.id, post_id, pooled FROM old_posts p JOIN old_days d ON d.id = day",
    """INSERT INTO claims (id, wording, first_run, last_run)
        SELECT claim_id, json_extract(details, '$.claim'), 1, max(run)
        FROM old_claims JOIN old_days ON id = day GROUP BY claim_id""",
    """INSERT OR IGNORE INTO claims (id, wording, first_run, last_run)
        SELECT json_extract(value, '$.id'), ifnull(json_extract(value, '$.examples[0]'), ''), 1, 1
        FROM old_kept, json_each(content) WHERE name = 'claims'""",
    """UPDATE claims SET (fact_check, fact_check_stance) = (
        SELECT post_key(json_extract(details, '$.fact_check_claim')), json_extract(details, '$.stance')
        FROM old_days d CROSS JOIN old_claims ON d.id = day AND claim_id = CAST(claims.id AS TEXT)
        WHERE json_extract(details, '$.fact_check_claim') NOT NULL ORDER BY run DESC LIMIT 1)""",
    """INSERT INTO hints SELECT h.id, key, text, chance, NULL, NULL, origin, checksum
        FROM old_hints h JOIN old_days d ON d.id = day""",
    """INSERT INTO fact_checks SELECT post_key(json_extract(value, '$[1].claim')), json_extract(value, '$[0]'),
        json_extract(value, '$[1].id'), json_extract(value, '$[1].claim'), json_extract(value, '$[1].title'),
        json_extract(value, '$[1].url'), json_extract(value, '$[1].verdict'), json_extract(value, '$[1].rating')
        FROM old_kept, json_each(content) WHERE name = 'fact_checks'""",
    """INSERT INTO sources SELECT source.key, max(CASE half.key WHEN 0 THEN cell.value END),
        max(CASE half.key WHEN 1 THEN cell.value END)
        FROM old_kept, json_each(content) source, json_each(source.value) half, json_each(half.value) cell
        WHERE name = 'sources' GROUP BY source.key, cell.key""",
    """INSERT INTO settings SELECT key, CASE WHEN type IN ('true', 'false') THEN type ELSE json_quote(value) END
        FROM old_kept, json_each(content) WHERE name = 'settings'""",
]
_POSTS_3 = [
    *(f"ALTER TABLE {table} RENAME TO old_{table}" for table in _REPLACED_IN_3),
    *_TABLES_3,
    *_ROWS_FROM_2,
    *(f"DROP TABLE old_{table}" for table in _REPLACED_IN_3),
    "CREATE INDEX posts_by_key ON posts (key, run)",
    "CREATE INDEX posts_by_day ON posts (day)",
    "CREATE INDEX posts_by_author ON posts (author) WHERE author NOT NULL",
    "CREATE INDEX posts_with_image_text ON posts (id) WHERE image_text NOT NULL",
    "CREATE INDEX posts_by_score ON posts (run, score)",
    "CREATE INDEX posts_by_claim ON posts (claim, day, stance, reach) WHERE claim NOT NULL",
]
# With a write-ahead log, the page reads on while a run writes a million posts.
POSTS = Format("post store", 0x494E4650, "WAL", {2: _POSTS_2, 3: _POSTS_3})  # "INFP"

POST_COLUMNS = {
    "texts": "text",
    "ids": "post_id",
    "dates": "date",
    "reach": "reach",
    "links": "link",
    "authors": "author",
    "shared_links": "shared_links",
    "images": "images",
    "image_checksums": "image_checksums",
    "captions": "caption",
    "image_texts": "image_text",
    "image_sets": "image_sets",
}
"""The fields of `Posts` that are stored, and their columns in the table `posts`."""
