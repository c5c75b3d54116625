-- Where the labelled source is, and the settings to use until there is a run.
CREATE TABLE setup (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    record TEXT NOT NULL  -- JSON
);

-- Photos that came in together, without labels.
CREATE TABLE batches (
    number INTEGER PRIMARY KEY,
    record TEXT NOT NULL  -- JSON: its folder, the files that were skipped, and the run that sorted it
);

CREATE TABLE arrivals (
    batch INTEGER NOT NULL REFERENCES batches,
    content TEXT NOT NULL,
    locator TEXT NOT NULL,  -- Where it was at first. It is found again by its content
    side TEXT NOT NULL CHECK (side IN ('train', 'test')),
    answer TEXT,  -- JSON: what the model said, if nobody had decided by then. Never trained on
    PRIMARY KEY (batch, content)
) WITHOUT ROWID;

-- What a person first said about a photo that came without labels. Later changes are corrections.
CREATE TABLE labels (
    content TEXT PRIMARY KEY,
    labels TEXT,  -- JSON list. NULL if the person passed, or excluded it
    exclude INTEGER NOT NULL,
    asked TEXT NOT NULL,  -- How it came up
    made_at TEXT NOT NULL
) WITHOUT ROWID;

-- Classes or tags that were named in the studio.
CREATE TABLE classes (position INTEGER PRIMARY KEY, name TEXT NOT NULL);

-- Applied in order to the source's labels, and to the answers of runs up to `after_run`.
CREATE TABLE renames (
    number INTEGER PRIMARY KEY,
    old TEXT NOT NULL,
    new TEXT NOT NULL,
    after_run INTEGER NOT NULL
);

-- The latest decisions, so that they can be undone.
CREATE TABLE steps (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    description TEXT NOT NULL,
    changes TEXT NOT NULL  -- JSON: each row before and after
);
