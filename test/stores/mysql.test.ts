import { afterAll, beforeAll } from 'vitest';
import { storeContract } from '../contracts/store.js';
import { type Mariadb, startMariadb } from '../support/mariadb.js';

// The contract must hold whatever the server's defaults are.
const AWKWARD_DEFAULTS = [
  '--autocommit=0',
  '--completion-type=CHAIN',
  '--sql-mode=NO_BACKSLASH_ESCAPES,ANSI_QUOTES',
  '--character-set-server=latin1',
  '--default-time-zone=+09:00',
  '--default-storage-engine=MyISAM',
];

let server: Mariadb;

beforeAll(async () => {
  server = await startMariadb({ args: AWKWARD_DEFAULTS });
});
afterAll(() => server?.kill());

storeContract(() => server.createDatabase(), { counters: true });
