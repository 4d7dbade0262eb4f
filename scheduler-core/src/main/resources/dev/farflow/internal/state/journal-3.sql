-- Format 3 says whether a task was marked repeatable, so that an exported trace can.
ALTER TABLE executions ADD COLUMN repeatable INTEGER NOT NULL DEFAULT 0;
