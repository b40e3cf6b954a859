import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { LeafmintError } from '../../../core/errors.js';
import { MAX_ID } from '../../../core/ranges.js';
import { quote } from '../../../core/requests.js';
import { noteAround, type OldCounter, readNote, type Source, type Span, skip, spanOf } from '../../import/source.js';
import type { StoreAddress } from '../kind.js';
import type { Pool } from '../pool.js';
import { poolOf } from './connections.js';
import { findHazards, infoOf } from './durability.js';
import { targetOf } from './target.js';

const LOCK = 'leafmint:import';
const LOCK_LASTS_MS = 15_000;
/** For writers that add a batch with INCRBY, and only then GET the counter. */
const MARGIN = 1_000_000n;
/** With `appendfsync everysec`, a write is on disk after this long. */
const SYNC_MS = 2_000;
const EVERY_SECOND = 'appendfsync is everysec';
const REPLICAS_WAIT_MS = 1_000;

// KEYS are the lock, the counter and its note. Values stay text, since Lua would round them.
const WHILE_LOCKED = `
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return redis.error_reply('the import has lost its lock: run it again') end
redis.call('PEXPIRE', KEYS[1], ${LOCK_LASTS_MS})
local value, note = redis.call('GET', KEYS[2]), redis.call('GET', KEYS[3]) or ''
if not value or note ~= ARGV[2] then return redis.error_reply('the counter has changed meanwhile: run this again') end`;
const ADD = `${WHILE_LOCKED}
redis.call('INCRBY', KEYS[2], ARGV[3])
return redis.call('GET', KEYS[2])`;
const FENCE = `${WHILE_LOCKED}
local first = ARGV[5]
if first == '' then redis.call('INCR', KEYS[2]) first = redis.call('GET', KEYS[2]) end
redis.call('MSET', KEYS[2], '${MAX_ID}', KEYS[3], ARGV[3] .. first .. ARGV[4])
return first`;
const UNFENCE = `${WHILE_LOCKED}
redis.call('SET', KEYS[2], ARGV[3])
return redis.call('DEL', KEYS[3])`;
const UNLOCK = `if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end`;

/** Redis keys that writers INCR. Each holds the last ID that it gave. */
export class IncrCounters implements Source {
  readonly place: string;
  private readonly label: string;
  private readonly pool: Pool<Redis>;
  private token: string | undefined;
  /** Each counter's note as it was listed, even one that a restore has left behind. */
  private readonly notes = new Map<string, string>();

  constructor(address: StoreAddress) {
    const target = targetOf(address);
    [this.place, this.label, this.pool] = [target.place, target.label, poolOf(target)];
  }

  async lock(): Promise<void> {
    const token = randomUUID();
    if (!(await this.pool.use((redis) => redis.set(LOCK, token, 'PX', LOCK_LASTS_MS, 'NX')))) {
      const wait = `wait for it to end, or if it crashed, for ${LOCK_LASTS_MS / 1_000} s`;
      throw skip(`${this.label} is being imported by another process: ${wait}`);
    }
    this.token = token;
  }

  /** Replicas and a late sync are no cause, since each write is waited for. */
  async doubt(): Promise<string | undefined> {
    const problems = (await this.crashProblems()).filter((problem) => problem !== EVERY_SECOND);
    if (problems.length === 0) return undefined;
    return `${this.label} could forget a reservation and count through the key's range, since ${problems.join(', and ')}`;
  }

  async list(names: readonly string[] = []): Promise<OldCounter[]> {
    const counters: OldCounter[] = [];
    for (const name of names) {
      const [[value, note], ttl] = await this.pool.use((redis) =>
        Promise.all([redis.mget(name, noteOf(name)), redis.pttl(name)]),
      );
      if (ttl === -2) throw new LeafmintError('INVALID_ARGUMENT', `${this.label} has no key ${quote(name)}`);
      const isCounter = /^(0|-?[1-9]\d{0,18})$/.test(value ?? '');
      const next = isCounter ? BigInt(value as string) + 1n : 0n;
      const expiry = ttl >= 0 ? 'it expires, and would then count from 1 again: PERSIST it' : undefined;
      const flaw = isCounter ? expiry : 'it holds no whole number';
      const fence = next > MAX_ID ? readNote(note ?? '')[0] : undefined;
      this.notes.set(name, note ?? '');
      counters.push({ name, next, last: MAX_ID - MARGIN, margin: MARGIN, fence, flaw });
    }
    return counters;
  }

  /** It adds rather than sets, so whatever the writers have taken since the counter was read only moves the range up. */
  async reserve(counter: OldCounter, least: bigint, count: bigint): Promise<Span> {
    const planned = spanOf(counter, least, count);
    const next = BigInt(await this.write(ADD, counter, String(planned.next - counter.next))) + 1n;
    const shift = next - planned.next;
    if (shift < 0n) throw skip('it has gone back meanwhile, so something lowers it');
    return { first: planned.first + shift, last: planned.last + shift };
  }

  /** At 2^63 - 1, INCR fails. */
  async fence(counter: OldCounter, owner: string): Promise<bigint> {
    return BigInt(await this.write(FENCE, counter, ...noteAround(owner), String(counter.fence?.first ?? '')));
  }

  async unfence(counter: OldCounter, next: bigint): Promise<void> {
    await this.write(UNFENCE, counter, String(next - 1n));
  }

  async close(): Promise<void> {
    const { token } = this;
    // If this fails, the lock expires.
    if (token) await this.pool.use((redis) => redis.eval(UNLOCK, 1, LOCK, token)).catch(() => {});
    this.pool.close();
  }

  /** Returns once the write is on disk and on every replica, and the server has neither restarted nor failed over. */
  private async write(script: string, { name }: OldCounter, ...args: string[]): Promise<string> {
    const expected = [this.token ?? '', this.notes.get(name) ?? ''];
    const [result, runId] = await this.pool.use(async (redis) => {
      const [runId, replicas] = await Promise.all([infoOf(redis, 'run_id'), infoOf(redis, 'connected_slaves')]);
      const result = await redis.eval(script, 3, LOCK, name, noteOf(name), ...expected, ...args);
      if (Number(replicas) > 0 && (await redis.wait(Number(replicas), REPLICAS_WAIT_MS)) < Number(replicas)) {
        throw this.unconfirmed('a replica lags behind');
      }
      return [String(result), runId];
    });
    if ((await this.crashProblems()).length > 0) await sleep(SYNC_MS);
    if ((await this.pool.use((redis) => infoOf(redis, 'run_id'))) !== runId) throw this.unconfirmed('it has restarted');
    return result as string;
  }

  private async crashProblems(): Promise<string[]> {
    const hazards = await this.pool.use((redis) => findHazards(redis, false));
    return hazards.filter(({ strikesIn }) => strikesIn === 'crash').map(({ problem }) => problem);
  }

  private unconfirmed(reason: string): LeafmintError {
    return new LeafmintError('UNAVAILABLE', `${this.label} may lose the write, since ${reason}: run this again`);
  }
}

function noteOf(name: string): string {
  return `leafmint:fenced:${name}`;
}
