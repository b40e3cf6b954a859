-- Leafmint's tables, for PostgreSQL 13 or later.
-- `leafmint init` creates those that are missing. Apply this file yourself, and it needs only SELECT, INSERT and UPDATE.
-- A database that is only a witness needs just the last table.

-- One counter for each key. The row ('order', 1000, 0) gives the IDs 1 to 1000.
CREATE TABLE IF NOT EXISTS sequence (
  appkey         TEXT COLLATE "C" PRIMARY KEY,
  max_index      BIGINT NOT NULL DEFAULT 9223372036854775807, -- The highest ID that may ever be issued
  assigned_index BIGINT NOT NULL DEFAULT 0                    -- The highest ID reserved so far
) WITH (fillfactor = 70);

-- What a key needs besides its counter. A key with no row here has these defaults.
CREATE TABLE IF NOT EXISTS leafmint_settings (
  appkey          TEXT COLLATE "C" PRIMARY KEY,
  step            BIGINT NOT NULL DEFAULT 1000,   -- The fewest IDs that a server fetches at once
  max_step        BIGINT NOT NULL DEFAULT 0,      -- The most that it fetches at once, or 0 for no bound
  description     TEXT NOT NULL DEFAULT '',
  disabled        BOOLEAN NOT NULL DEFAULT FALSE,
  halted          BOOLEAN NOT NULL DEFAULT FALSE, -- A server saw the counter go back
  floor_index     BIGINT NOT NULL DEFAULT 0,      -- No ID at or below this is issued, even from stock
  strict          BOOLEAN NOT NULL DEFAULT FALSE, -- Fixed at creation
  scramble_secret TEXT,                           -- Fixed at creation, like the two ends of its domain
  scramble_first  BIGINT,
  scramble_last   BIGINT,
  details         JSONB NOT NULL DEFAULT '{}'     -- The revision, and every setting that has no column
);

-- Small named values: the fleet's record, Snowflake worker IDs and, in a witness, the marks of keys.
CREATE TABLE IF NOT EXISTS leafmint_facts (
  name  TEXT COLLATE "C" PRIMARY KEY,
  value TEXT NOT NULL
) WITH (fillfactor = 70);
