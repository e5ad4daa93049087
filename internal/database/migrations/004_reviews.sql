-- What a reviewer said of a screen's controls, under a hash of the model, the app and the screen.
CREATE TABLE verdicts (
    key     TEXT PRIMARY KEY,
    run     TEXT NOT NULL, -- the one that asked
    time    INTEGER NOT NULL,
    effects TEXT NOT NULL  -- JSON: element numbers and kinds, and no text of the screen
) WITHOUT ROWID;
CREATE INDEX verdicts_by_run ON verdicts (run);
CREATE INDEX verdicts_by_time ON verdicts (time);

-- Whether a model is fit to review, under a hash of the model and the prompts.
CREATE TABLE trials (
    key    TEXT PRIMARY KEY,
    passed INTEGER NOT NULL,
    detail TEXT NOT NULL
) WITHOUT ROWID;
