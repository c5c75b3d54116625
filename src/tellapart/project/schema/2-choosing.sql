-- Runs with the same settings write the same file. Of those, the one chosen last is the project's.
ALTER TABLE runs ADD COLUMN chosen INTEGER NOT NULL DEFAULT 0;
