-- Runs with the same settings write the same file. Of those, the one chosen last is the project's.
ALTER TABLE runs ADD COLUMN chosen INTEGER NOT NULL DEFAULT 0;

-- 0 for a photo that trains but is not a fair sample, so that no score counts it.
ALTER TABLE samples ADD COLUMN scores INTEGER NOT NULL DEFAULT 1;
