-- A picture, by the SHA-256 of its bytes. Once it has a side, it keeps it.
CREATE TABLE contents (
    hash TEXT PRIMARY KEY,
    side TEXT CHECK (side IN ('train', 'test')),
    header TEXT NOT NULL  -- JSON: size, format, camera and time
) WITHOUT ROWID;

-- Enough of each picture to know a copy of it when the file itself has gone.
CREATE TABLE likenesses (
    content TEXT PRIMARY KEY REFERENCES contents,
    sketch BLOB NOT NULL,  -- 64 x 64 grey bytes
    swatch BLOB NOT NULL,  -- 16 x 16 RGB bytes
    sharpness REAL NOT NULL
);

CREATE TABLE runs (
    number INTEGER PRIMARY KEY,
    task TEXT NOT NULL,
    record TEXT NOT NULL,  -- JSON: settings, scores and findings
    root TEXT NOT NULL,  -- Where the locators started from at the time
    source_options TEXT NOT NULL,  -- JSON
    fingerprint TEXT NOT NULL,  -- Of the samples, with their labels and sides
    model_sha256 TEXT NOT NULL,  -- The chosen run is the one whose file is model.onnx
    head BLOB NOT NULL  -- safetensors
);

-- The readable photos of a run. One picture can be two samples.
CREATE TABLE samples (
    run INTEGER NOT NULL REFERENCES runs,
    position INTEGER NOT NULL,
    content TEXT NOT NULL REFERENCES contents,
    locator TEXT NOT NULL,
    array_row INTEGER,
    path TEXT NOT NULL,  -- As the user saw it
    labels TEXT NOT NULL,  -- JSON list, after corrections
    columns TEXT NOT NULL,  -- JSON: its row in a label table
    given_group TEXT,  -- From the table's own column
    side TEXT NOT NULL CHECK (side IN ('train', 'test', 'left_out')),
    known_group INTEGER,  -- These three are numbered within a side
    held_group INTEGER,
    fold INTEGER,
    PRIMARY KEY (run, position)
) WITHOUT ROWID;

-- What a run answered on photos that it did not learn from. Nothing reads 'test' but an opening.
CREATE TABLE answers (
    run INTEGER NOT NULL REFERENCES runs,
    measured_on TEXT NOT NULL CHECK (measured_on IN ('validation', 'test')),
    arrays BLOB NOT NULL,  -- safetensors: positions, logits and unfamiliar
    PRIMARY KEY (run, measured_on)
);

CREATE TABLE openings (
    run INTEGER PRIMARY KEY REFERENCES runs,
    look INTEGER NOT NULL,  -- From 1
    record TEXT  -- JSON: when, and the score. NULL if only `evaluate` has scored sealed photos
);

CREATE TABLE corrections (
    content TEXT NOT NULL,
    given_labels TEXT NOT NULL,  -- JSON list, as the source gives them
    only_at TEXT NOT NULL,  -- A locator if identical files are treated differently, else ''
    exclude INTEGER NOT NULL,
    labels TEXT NOT NULL,  -- JSON list
    made_at TEXT NOT NULL,
    PRIMARY KEY (content, given_labels, only_at)
);
