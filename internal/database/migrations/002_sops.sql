CREATE TABLE sops (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE COLLATE NOCASE,
    origin     TEXT NOT NULL,
    unverified INTEGER NOT NULL,
    version    INTEGER NOT NULL,          -- the current one
    outline    TEXT NOT NULL,             -- a digest of its steps, to find the same ones under another wording
    successes  INTEGER NOT NULL DEFAULT 0,
    failures   INTEGER NOT NULL DEFAULT 0,
    streak     INTEGER NOT NULL DEFAULT 0 -- failures since the last success or version
);
CREATE INDEX sops_by_outline ON sops (outline);

CREATE TABLE sop_versions (
    sop     INTEGER NOT NULL REFERENCES sops ON DELETE CASCADE,
    version INTEGER NOT NULL,
    time    INTEGER NOT NULL,
    note    TEXT NOT NULL,
    body    TEXT NOT NULL, -- JSON
    PRIMARY KEY (sop, version)
);

-- Each wording of a current version is filed under its rarest term. An
-- instruction that fits a wording has all its terms, and so has that one.
CREATE TABLE sop_wordings (
    term  TEXT NOT NULL,
    sop   INTEGER NOT NULL REFERENCES sops ON DELETE CASCADE,
    bits  INTEGER NOT NULL, -- one for each of its terms, by a hash
    PRIMARY KEY (term, sop, bits)
) WITHOUT ROWID;
CREATE INDEX sop_wordings_by_sop ON sop_wordings (sop);

-- Every term of every wording, for near matches.
CREATE TABLE sop_terms (
    term TEXT NOT NULL,
    sop  INTEGER NOT NULL REFERENCES sops ON DELETE CASCADE,
    PRIMARY KEY (term, sop)
) WITHOUT ROWID;
CREATE INDEX sop_terms_by_sop ON sop_terms (sop);
