-- Times are Unix milliseconds.
CREATE TABLE runs (
    id            TEXT PRIMARY KEY,
    instruction   TEXT NOT NULL,
    device        TEXT NOT NULL,
    planner       TEXT NOT NULL,
    actor         TEXT NOT NULL,
    started       INTEGER NOT NULL,
    outcome       TEXT NOT NULL,
    reason        TEXT NOT NULL,
    answer        TEXT NOT NULL,
    steps         INTEGER NOT NULL,
    model_calls   INTEGER NOT NULL,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost          REAL NOT NULL,
    sop           TEXT NOT NULL,
    repaired      TEXT NOT NULL, -- a JSON array
    seconds       REAL NOT NULL
);
CREATE INDEX runs_by_start ON runs (started);

CREATE TABLE entries (
    id    INTEGER PRIMARY KEY,
    run   TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    seq   INTEGER NOT NULL,
    time  INTEGER NOT NULL,
    event TEXT NOT NULL,
    data  TEXT NOT NULL, -- JSON
    tree  BLOB,          -- XML, gzipped
    UNIQUE (run, seq)
);

-- Apart from their entries, so that they can expire alone.
CREATE TABLE images (
    entry INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    time  INTEGER NOT NULL,
    size  INTEGER NOT NULL,
    jpeg  BLOB NOT NULL
);
CREATE INDEX images_by_time ON images (time, size);

CREATE TABLE audit (
    id       INTEGER PRIMARY KEY,
    run      TEXT NOT NULL,
    time     INTEGER NOT NULL,
    decision TEXT, -- JSON
    sent     TEXT  -- JSON
);
CREATE INDEX audit_by_run ON audit (run);

CREATE TABLE tips (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    app  TEXT NOT NULL COLLATE NOCASE, -- empty for every app
    text TEXT NOT NULL,
    UNIQUE (app, text)
);
