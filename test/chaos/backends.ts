import { setTimeout as sleep } from 'node:timers/promises';
import type { Daemon } from '../support/daemon.js';
import { eventually } from '../support/eventually.js';
import { startMariadb } from '../support/mariadb.js';
import { LOOPBACK } from '../support/ports.js';
import { startPostgres } from '../support/postgres.js';
import { startRedis } from '../support/redis.js';
import { startEnsemble } from '../support/zookeeper.js';
import { type Fault, freeze, kill, PAST_SESSION_MS } from './harm.js';

/** The real servers behind one of the fleet's two stores, and what can go wrong with them. */
export interface Backend {
  readonly daemons: (Daemon & { port: number; dataDir: string })[];
  /** By way of one port for each daemon. */
  urlVia(ports: number[]): string;
  readonly faults: Record<string, Fault>;
  /** The requests whose replies are worth losing. */
  readonly writes: Record<string, (request: Buffer) => boolean>;
}

const ZOOKEEPER_SET_DATA = 5;

const saying =
  (...texts: string[]) =>
  (request: Buffer) =>
    texts.every((text) => request.includes(text));

function crashes(daemon: Daemon): Record<string, Fault> {
  return {
    'kill -9': (dice) => kill([daemon], dice.between(0, 2_000)),
    frozen: (dice) => freeze([daemon], dice.between(1_000, 6_000)),
  };
}

function readOnly(set: (on: boolean) => Promise<unknown>): Fault {
  return async (dice) => {
    await set(true);
    await sleep(dice.between(1_000, 4_000));
    await set(false);
  };
}

async function mysql(role: string): Promise<Backend> {
  const mariadb = await startMariadb();
  const database = await mariadb.createDatabase();
  return {
    daemons: [mariadb],
    urlVia: ([port]) => database.urlVia(port),
    faults: { ...crashes(mariadb), 'read-only': readOnly((on) => mariadb.query('SET GLOBAL read_only = ?', [+on])) },
    writes: {
      [role === 'first' ? 'a claim' : 'a mark']:
        role === 'first' ? saying('LAST_INSERT_ID(assigned_index') : saying('UPDATE', "'keys/"),
      'a renewal': saying('UPDATE', "'workers/"),
    },
  };
}

async function postgres(): Promise<Backend> {
  const server = await startPostgres();
  const database = await server.createDatabase();
  return {
    daemons: [server],
    urlVia: ([port]) => database.urlVia(port),
    faults: crashes(server),
    writes: { 'a reservation': saying('strict'), 'a renewal': saying('UPDATE', 'workers/') },
  };
}

async function redis(): Promise<Backend> {
  const server = await startRedis();
  return {
    daemons: [server],
    urlVia: ([port]) => `redis://${LOOPBACK}:${port}`,
    faults: crashes(server),
    writes: { 'a reservation': saying('eval', 'strict'), 'a renewal': saying('eval', 'workers/') },
  };
}

async function zookeeper(): Promise<Backend> {
  const ensemble = await startEnsemble();
  const { servers } = ensemble;
  /** The leader, then the followers. */
  const ranked = async () => {
    await eventually(async () => (await Promise.all(servers.map((server) => server.mode()))).every(Boolean), {
      timeoutMs: 90_000,
    });
    const leader = await ensemble.leader();
    return [leader, ...servers.filter((server) => server !== leader)];
  };
  const writing = (path: string) => (request: Buffer) =>
    request.includes(path) && request.readInt32BE(8) === ZOOKEEPER_SET_DATA;
  return {
    daemons: servers,
    urlVia: (ports) => `zookeeper://${ports.map((port) => `${LOOPBACK}:${port}`).join(',')}`,
    faults: {
      'follower killed': async (dice) => kill((await ranked()).slice(2), dice.between(0, 3_000)),
      'follower frozen': async () => freeze((await ranked()).slice(2), PAST_SESSION_MS),
      'leader killed': async (dice) => kill((await ranked()).slice(0, 1), dice.between(0, 3_000)),
      'leader frozen': async () => freeze((await ranked()).slice(0, 1), PAST_SESSION_MS),
      'quorum lost': async (dice) => kill((await ranked()).slice(0, 2), dice.between(1_000, 4_000)),
    },
    writes: { 'a mark': writing('/keys/'), 'a renewal': writing('/workers/') },
  };
}

export const BACKENDS = { mysql, postgres, redis, zookeeper };
export type BackendName = keyof typeof BACKENDS;
