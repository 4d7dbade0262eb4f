-- Fills the tables of schema.sql from those of format 1, 2 or 3, whose names have been given the prefix `old_`.

-- Format 1 has none of these tables, and format 2 lacks the last.
CREATE TABLE IF NOT EXISTS old_nodes (run, number, site, name, slots);
CREATE TABLE IF NOT EXISTS old_links (run, source, target, bytes_per_second, planned_bytes, wire_bytes);
CREATE TABLE IF NOT EXISTS old_transfers (run, id, kind, path, bytes, source, target, started, ended, outcome);
CREATE TABLE IF NOT EXISTS old_setbacks (run, task, kind, node, ended, seconds, outcome, cause, log_tail);
CREATE TABLE IF NOT EXISTS old_figures (run, name, value);
CREATE TABLE IF NOT EXISTS old_copies (execution, site, node, ended, seconds);
CREATE TABLE IF NOT EXISTS old_repeatables (execution);

INSERT INTO epochs SELECT id, id, workflow, NULL, 'strategy=' || strategy, started FROM old_runs;
INSERT INTO runs SELECT * FROM old_runs;
INSERT INTO failures SELECT * FROM old_failures ORDER BY rowid;
INSERT INTO waits SELECT * FROM old_waits ORDER BY rowid;

INSERT INTO executions
    SELECT id, run, task, scope, current, kind, id IN (SELECT execution FROM old_repeatables), script, variables,
        'old:' || recipe, 'old:' || ingredients, site, node, ended, seconds, NULL, NULL, NULL
    FROM old_executions;
INSERT INTO reads SELECT *, NULL FROM old_reads;
INSERT INTO writes SELECT * FROM old_writes;
INSERT INTO repeats SELECT *, NULL, NULL FROM old_copies ORDER BY rowid;

INSERT INTO deliveries SELECT * FROM old_deliveries;
INSERT INTO digests SELECT * FROM old_digests;
INSERT INTO stores SELECT * FROM old_stores;
INSERT INTO measurements SELECT * FROM old_measurements;

INSERT INTO nodes SELECT * FROM old_nodes;
INSERT INTO links SELECT * FROM old_links;
INSERT INTO transfers SELECT * FROM old_transfers;
INSERT INTO failed_attempts SELECT * FROM old_setbacks ORDER BY rowid;
INSERT INTO totals SELECT * FROM old_figures;
