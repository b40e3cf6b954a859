// What needs attention, in the sentences that the page and `leafmint status` show.
import type { Mode } from '../../core/requests.js';
import type { Service } from '../service/service.js';
import type { KeyBook, Overview } from './key-book.js';
import type { KeyFigures } from './key-figures.js';
import { healthOfModes, layoutSecondsOf, type ModeHealth } from './modes.js';
import { counted, duration, MODE_NAMES, percent } from './page/format.js';
import type { FleetStatus, Problem, ServerStatus } from './page/status.js';
import type { Rate } from './rate.js';

/** docker/alerts.yml warns at the same limit. */
const LAYOUT_LOW_AT_SECONDS = 365 * 86_400;
const MAX_TROUBLED_KEYS = 3;

export interface Observed {
  readonly service: Service;
  readonly book: KeyBook | undefined;
  readonly issued: Record<Mode, Rate>;
  readonly mendFailure: string | undefined;
}

type Command = (words: string) => string;

/** What makes this server unwell. A key that is refused or runs out is the same on every server, so it does not. */
export function serverProblems(observed: Observed): Problem[] {
  const problems = storeProblems(observed);
  const failing = observed.book?.usage.failing;
  const [key] = failing?.leaders() ?? [];
  if (!failing || !key || problems.some(({ id }) => id.startsWith('segment'))) return problems;
  const which = failing.offered > 1 ? `Key ${key.name} and ${failing.offered - 1} more` : `Key ${key.name}`;
  return [...problems, { id: 'keys', tone: 'warn', text: `${which} cannot be reserved: ${key.failure}` }];
}

/** Everything that this server's own page lists, but for the rest of the fleet. */
export function pageProblems(observed: Observed, overview: Overview | undefined, command: Command): Problem[] {
  const { service, book } = observed;
  const problems = storeProblems(observed, overview?.leanest[0]?.stockSeconds);
  if (overview) problems.push(...keyProblems(overview, command));
  const { snowflake, segments } = service.allocators;
  if (snowflake && layoutSecondsOf(snowflake) < LAYOUT_LOW_AT_SECONDS) {
    const text = `The Snowflake layout ends in ${duration(layoutSecondsOf(snowflake))}.`;
    problems.push({ id: 'layout', tone: 'warn', text });
  }
  if (book?.survey.failure && !segments?.health.failure) {
    problems.push({ id: 'survey', tone: 'warn', text: `Cannot read all keys: ${book.survey.failure.message}` });
  }
  return problems;
}

function storeProblems({ service, mendFailure }: Observed, stockSeconds = Infinity): Problem[] {
  const problems = healthOfModes(service).flatMap((health) => modeProblems(health, service, stockSeconds));
  if (!mendFailure || problems.length > 0) return problems;
  return [{ id: 'mend', tone: 'warn', text: `The stores cannot be compared and mended: ${mendFailure}` }];
}

function modeProblems({ mode, canIssue, failure }: ModeHealth, service: Service, stockSeconds: number): Problem[] {
  const { snowflake } = service.allocators;
  const name = MODE_NAMES[mode];
  if (!canIssue && (failure || service.phase === 'serving')) {
    const reason = (failure ?? snowflake?.obstacle())?.message ?? 'no time is reserved';
    return [{ id: `${mode} stopped`, tone: 'bad', text: `${name} IDs cannot be issued: ${reason}` }];
  }
  if (!failure) return [];
  const leftSeconds = mode === 'segment' ? stockSeconds : (snowflake?.headroomMs ?? 0) / 1_000;
  const lasting = leftSeconds > 0 && leftSeconds < Infinity ? ` for ${duration(leftSeconds)}` : '';
  return [{ id: mode, tone: 'warn', text: `${name} IDs go on${lasting} without their store: ${failure.message}` }];
}

/** The few that most need attention. Keys that only wait for the store are counted instead. */
export function troubledKeys({ worst }: Overview): KeyFigures[] {
  return worst.filter(({ state }) => state !== 'ok' && state !== 'unavailable').slice(0, MAX_TROUBLED_KEYS);
}

function keyProblems(overview: Overview, command: Command): Problem[] {
  const { ok, disabled, unavailable, ...troubled } = overview.counts;
  const problems = troubledKeys(overview).flatMap((key) => keyProblem(key, command) ?? []);
  const more = Object.values(troubled).reduce((sum, count) => sum + count, 0) - problems.length;
  if (more > 0) problems.push({ id: 'more', tone: 'warn', text: `And ${counted(more, 'more key')}, listed below.` });
  if (unavailable > 0) {
    const text = `This server has never served ${counted(unavailable, 'key')}, and cannot until the store is back.`;
    problems.push({ id: 'unavailable', tone: 'bad', text });
  }
  return problems;
}

export function keyProblem(key: KeyFigures, command: Command): Problem | undefined {
  const { name, state, refusal = '', failure, used, runoutSeconds } = key;
  const problem = (tone: Problem['tone'], text: string, words?: string): Problem => ({
    ...{ id: `key ${name}`, key: name, tone, text },
    command: words && command(words),
  });
  const running = (tone: Problem['tone'], text: string): Problem => {
    const [advice, words] = growthAdvice(key);
    return problem(tone, `Key ${name} ${text}. ${advice}`, words);
  };
  const when = runoutSeconds > 0 && runoutSeconds < Infinity ? `, and runs out in ${duration(runoutSeconds)}` : '';
  switch (state) {
    case 'refused':
      return problem(
        'bad',
        `${capitalized(refusal)}.`,
        key.halted ? keysCommand('advance', name, '--to N') : undefined,
      );
    case 'stalled':
    case 'unavailable':
      return problem('bad', `Key ${name} has no stock here, and cannot be reserved: ${failure}`);
    case 'failing':
      return problem('warn', `Key ${name} goes on from stock, but cannot be reserved: ${failure}`);
    case 'used_up':
      return running('bad', 'is used up');
    case 'all_reserved':
      return running(key.stock > 0 ? 'warn' : 'bad', `has only the stock that servers hold left${when}`);
    case 'low':
      return running('warn', `is ${percent(used)} used${when}`);
    default:
      return undefined;
  }
}

function growthAdvice({ name, growsBy, resets }: KeyFigures): [advice: string, words?: string] {
  if (resets) return ['It starts again with its next period. If this recurs, move its callers to a wider format.'];
  if (growsBy === 'import') return ['It was imported: run the same `leafmint import` again to give it more IDs.'];
  if (growsBy) return ['If its column has room, raise its last ID to N:', keysCommand('update', name, '--max N')];
  return ['It cannot grow. Move its callers to a new key, then disable it:', keysCommand('update', name, '--disable')];
}

/** A name that was stored by hand may hold anything, and a shell must take it as one word. */
function keysCommand(verb: string, name: string, flags: string): string {
  if (/^[\p{L}\p{N}_][\p{L}\p{N}_.:-]*$/u.test(name)) return `keys ${verb} ${name} ${flags}`;
  return `keys ${verb} ${flags} -- ${shellWord(name)}`;
}

function shellWord(text: string): string {
  return /^[\w.:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function fleetProblems(fleet: Omit<FleetStatus, 'problems'>, command: Command): Problem[] {
  const { servers, failure, awaitsUpgrade } = fleet;
  const problems = servers.flatMap((server) => problemOf(server, command) ?? []);
  const warn = (id: string, text: string): void => void problems.push({ id, tone: 'warn', text });
  const versions = new Set(servers.filter(({ state }) => state !== 'vanished').map(({ version }) => version));
  if (versions.size > 1) warn('versions', `The servers run different versions: ${[...versions].sort().join(', ')}.`);
  if (failure) warn('list', `The list of servers may be partial: ${failure}`);
  if (awaitsUpgrade) {
    const step = 'Once none is left, run `leafmint upgrade` with the store flags.';
    warn('upgrade', `The fleet still admits servers of 0.1.0, which are not listed. ${step}`);
  }
  return problems;
}

function problemOf({ name, state, problems, silentSeconds }: ServerStatus, command: Command): Problem | undefined {
  const about = { id: `server ${name}`, server: name };
  if (state === 'unwell') return { ...about, tone: 'bad', text: `Server ${name} is unwell. ${problems.join('; ')}` };
  if (state === 'vanished') {
    const text = `Server ${name} has vanished: it has been silent for ${duration(silentSeconds)}. If it is gone for good:`;
    return { ...about, tone: 'bad', text, command: command(`status --forget ${shellWord(name)}`) };
  }
  if (state === 'well') return undefined;
  const doing = { starting: 'is starting', draining: 'is shutting down', unknown: 'cannot be seen from here' }[state];
  return { ...about, tone: 'warn', text: `Server ${name} ${doing}.` };
}

function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
