import type { Tone } from './elements.js';
import { counted, duration, percent } from './format.js';
import type { KeyStatus, KeysStatus, ModeStatus, Status } from './status.js';

/** docker/alerts.yml warns at the same limit. */
const LAYOUT_LOW_AT_SECONDS = 365 * 86_400;

export const MODE_NAMES = { segment: 'Segment', snowflake: 'Snowflake' } as const;

export interface Problem {
  tone: 'warn' | 'bad';
  text: string;
}

export interface Verdict {
  tone: Tone;
  headline: string;
  problems: Problem[];
}

/** Answers "is it well?". */
export function judge(status: Status): Verdict {
  const { phase, modes, keys, snowflake } = status;
  const problems = [...modes.flatMap((mode) => modeProblems(mode, status)), ...(keys ? keyProblems(keys) : [])];
  if (snowflake && snowflake.layoutSeconds < LAYOUT_LOW_AT_SECONDS) {
    problems.push({ tone: 'warn', text: `The Snowflake layout ends in ${duration(snowflake.layoutSeconds)}.` });
  }
  if (keys?.surveyFailure && !modes.some(({ mode, failure }) => mode === 'segment' && failure)) {
    problems.push({ tone: 'warn', text: `Cannot read all keys: ${keys.surveyFailure}` });
  }

  const verdict = (tone: Tone, headline: string): Verdict => ({ tone, headline, problems });
  if (phase !== 'serving') return verdict('warn', phase === 'starting' ? 'Starting' : 'Shutting down');
  if (modes.every(({ canIssue }) => !canIssue)) return verdict('bad', 'Cannot issue IDs');
  if (problems.some(({ tone }) => tone === 'bad')) return verdict('bad', 'Some IDs cannot be issued');
  if (problems.length > 0) return verdict('warn', 'Serving, but needs attention');
  return keys?.surveyAgeSeconds === null
    ? verdict('', 'Serving; still reading the keys')
    : verdict('good', 'All is well');
}

function modeProblems({ mode, canIssue, failure }: ModeStatus, { phase, keys, snowflake }: Status): Problem[] {
  const name = MODE_NAMES[mode];
  if (!canIssue && (failure || phase === 'serving')) {
    const reason = failure ?? snowflake?.obstacle ?? 'no time is reserved';
    return [{ tone: 'bad', text: `${name} IDs have stopped: ${reason}` }];
  }
  if (!failure) return [];
  const leftSeconds = mode === 'segment' ? keys?.leanest?.stockSeconds : snowflake?.headroomSeconds;
  const lasting = leftSeconds ? ` for ${duration(leftSeconds)}` : '';
  return [{ tone: 'warn', text: `${name} IDs go on${lasting} without their store: ${failure}` }];
}

function keyProblems({ troubled, counts }: KeysStatus): Problem[] {
  const problems = troubled.map(keyProblem);
  const more = counts.refused + counts.stalled + counts.used_up + counts.low - troubled.length;
  return more > 0 ? [...problems, { tone: 'warn', text: `And ${counted(more, 'more key')}, listed below.` }] : problems;
}

function keyProblem({ name, state, refusal, used, runoutSeconds }: KeyStatus): Problem {
  if (refusal) return { tone: 'bad', text: refusal.charAt(0).toUpperCase() + refusal.slice(1) };
  if (state === 'stalled') return { tone: 'bad', text: `Key ${name} has no stock, and waits for the store.` };
  if (state === 'used_up') return { tone: 'bad', text: `Key ${name} is used up: raise its last ID, or disable it.` };
  const when = runoutSeconds === null ? '' : ` and runs out in ${duration(runoutSeconds)}`;
  return { tone: 'warn', text: `Key ${name} is ${percent(used)} used${when}.` };
}
