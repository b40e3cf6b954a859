import { badge, byId, element, fact, fill, plot, type Tone } from './elements.js';
import { counted, duration, exact, MODE_NAMES, rate } from './format.js';
import type { ModeStatus, SnowflakeStatus, Status } from './status.js';

export function showNode(status: Status): void {
  fill('node', `${status.host} · ${status.fleet.servers[0]?.version} · up ${duration(status.uptimeSeconds)}`);
  fill('outlook', ...outlook(status));
  fill('modes', ...status.modes.map(modeCard));
  fill('totals', totals(status));
  byId('workers').hidden = !status.snowflake;
  if (status.snowflake) showWorkers(status.snowflake, status.nowMs);
}

/** Answers "for how long?". */
function outlook({ keys, snowflake }: Status): HTMLElement[] {
  const forKey = (term: string, seconds: number | null | undefined, name: string | undefined, none: string) =>
    typeof seconds === 'number' ? fact(term, duration(seconds), `key ${name}`) : fact(term, '–', none);
  return [
    keys && forKey('First key runs out in', keys.soonest?.runoutSeconds, keys.soonest?.name, 'no steady demand'),
    keys && forKey('With no store, stock lasts', keys.leanest?.stockSeconds, keys.leanest?.name, 'no demand lately'),
    snowflake && fact('With no store, Snowflake lasts', duration(snowflake.headroomSeconds), 'reserved ahead'),
    snowflake && fact('Snowflake layout ends in', duration(snowflake.layoutSeconds), 'timestamp bits'),
  ].filter((entry) => entry !== undefined);
}

function modeCard(status: ModeStatus): HTMLElement {
  const { mode, store, canIssue, failure, issued, perSecond } = status;
  const tone: Tone = canIssue ? (failure ? 'warn' : 'good') : 'bad';
  const health = failure ? 'store lost' : canIssue ? 'store up' : 'not issuing';
  const figure = element('div', 'figure', `${rate(perSecond)} IDs/s`, element('small', '', `${exact(issued)} issued`));
  return element(
    'section',
    `card ${tone}`,
    element('div', 'bar', element('h2', '', `${MODE_NAMES[mode]} IDs`), badge(tone, health)),
    element('div', 'traffic', figure, plot(status.plot)),
    element('p', '', element('small', '', store)),
  );
}

function showWorkers({ workers, capacity, workersFailure }: SnowflakeStatus, nowMs: number): void {
  const held = workers.filter(({ alive }) => alive).length;
  fill(
    'worker-counts',
    workersFailure ? 'as last read: the store is away' : `${held} in use, of ${exact(capacity)} IDs`,
  );
  const rows = workers.map(({ id, name, alive, current, reservedUntilMs }) => {
    const reservedSeconds = (reservedUntilMs - nowMs) / 1_000;
    const idle = reservedSeconds > 0 ? 'not renewed' : 'free';
    return element(
      'tr',
      '',
      element('td', '', `${id}`),
      element('td', 'name', name),
      element('td', '', alive ? badge(current ? 'good' : '', current ? 'this server' : 'in use') : badge('', idle)),
      element('td', 'number wide', reservedSeconds > 0 ? duration(reservedSeconds) : '–'),
    );
  });
  fill('worker-rows', ...rows);
}

function totals({ errors, clockSteps, rollbacksHealed, mendFailuresTotal }: Status): string {
  const failed = Object.entries(errors).map(([code, count]) => `${exact(count)} ${code}`);
  const calls = failed.length > 0 ? `failed calls: ${failed.join(', ')}` : 'no failed calls';
  const events = { 'clock step': clockSteps, 'healed rollback': rollbacksHealed, 'failed mend': mendFailuresTotal };
  return `Since the start: ${[...Object.entries(events).map(([noun, count]) => counted(count, noun)), calls].join(' · ')}`;
}
