-- JSON: left, top, right and bottom, for a sample that is a part of its picture.
ALTER TABLE samples ADD COLUMN crop TEXT;

-- The whole pictures that a run's crops were cut from.
CREATE TABLE pictures (
    run INTEGER PRIMARY KEY,
    record TEXT NOT NULL  -- JSON: each one's place, side, group and boxes, and what was found in it when held out
);
