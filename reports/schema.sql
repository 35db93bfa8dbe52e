-- Format 1 of a results file. Packed lists and cases are described in packing.h.

-- job, subject, kernel, libc, arch, sandbox, shard, shards, finished, synced
CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE loaded (path TEXT, build_id TEXT, UNIQUE (path, build_id));
CREATE TABLE targets (name TEXT PRIMARY KEY, header TEXT, missing TEXT, clauses BLOB) WITHOUT ROWID;

-- A row for each case would be too large and too slow.
CREATE TABLE batches (
  number INTEGER PRIMARY KEY, target TEXT,
  pass INT, catastrophic INT, restart INT, "abort" INT, silent INT, hindering INT, not_run INT, setup_failed INT,
  cases BLOB);
CREATE INDEX batches_of_target ON batches (target);
CREATE TABLE exercised (target TEXT, clause TEXT, PRIMARY KEY (target, clause)) WITHOUT ROWID;
CREATE TABLE untried (
  target TEXT, class TEXT, reason TEXT, cases INT, PRIMARY KEY (target, class, reason)) WITHOUT ROWID;

-- Of the accounts that batches give of a finding, the one with the lowest (tier, batch) is kept.
-- `explanation` is worked out from the cases when the run ends, for those that have no `condition`.
CREATE TABLE findings (
  id TEXT PRIMARY KEY, cases INT, tier INT, batch INT, target TEXT, class TEXT, defect INT, cause TEXT,
  condition TEXT, detail TEXT, site TEXT, clause TEXT, source TEXT, excuse TEXT, example TEXT, explanation TEXT,
  stack TEXT, suspected INT);
-- Reproducers have files in common, so each content is kept once.
CREATE TABLE reproducers (finding TEXT, name TEXT, hash BLOB, PRIMARY KEY (finding, name)) WITHOUT ROWID;
CREATE TABLE contents (hash BLOB PRIMARY KEY, content BLOB);

CREATE TABLE blobs (name TEXT PRIMARY KEY, content BLOB);
CREATE TABLE notes (title TEXT UNIQUE, text TEXT, cells BLOB);

-- Batches that were about to start, and the last case that was marked in each, for every boot.
CREATE TABLE begun (batch INT, boot TEXT, marked INT, PRIMARY KEY (batch, boot)) WITHOUT ROWID;
