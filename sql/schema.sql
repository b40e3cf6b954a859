-- Leafmint's tables, for MySQL 8 and MariaDB 10.6 or later.
-- `leafmint init` creates those that are missing. Apply this file yourself, and it needs only SELECT, INSERT and UPDATE.
-- A database that is only a witness needs just the last table.

-- One counter for each key. The row ('order', 1000, 0) gives the IDs 1 to 1000.
CREATE TABLE IF NOT EXISTS `sequence` (
  appkey         VARCHAR(128) NOT NULL PRIMARY KEY,
  max_index      BIGINT NOT NULL DEFAULT 9223372036854775807 COMMENT 'The highest ID that may ever be issued',
  assigned_index BIGINT NOT NULL DEFAULT 0 COMMENT 'The highest ID reserved so far'
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- What a key needs besides its counter. A key with no row here has these defaults.
CREATE TABLE IF NOT EXISTS `leafmint_settings` (
  appkey          VARCHAR(128) NOT NULL PRIMARY KEY,
  step            BIGINT NOT NULL DEFAULT 1000 COMMENT 'The fewest IDs that a server fetches at once',
  max_step        BIGINT NOT NULL DEFAULT 0 COMMENT 'The most that it fetches at once, or 0 for no bound',
  description     VARCHAR(1024) NOT NULL DEFAULT '',
  disabled        BOOLEAN NOT NULL DEFAULT FALSE,
  halted          BOOLEAN NOT NULL DEFAULT FALSE COMMENT 'A server saw the counter go back',
  floor_index     BIGINT NOT NULL DEFAULT 0 COMMENT 'No ID at or below this is issued, even from stock',
  strict          BOOLEAN NOT NULL DEFAULT FALSE COMMENT 'Fixed at creation',
  scramble_secret CHAR(64) COMMENT 'Fixed at creation, like the two ends of its domain',
  scramble_first  BIGINT,
  scramble_last   BIGINT
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- Small named values: the fleet's record, Snowflake worker IDs, the details of keys and, in a witness, their marks.
CREATE TABLE IF NOT EXISTS `leafmint_facts` (
  name  VARCHAR(191) NOT NULL PRIMARY KEY,
  value TEXT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
