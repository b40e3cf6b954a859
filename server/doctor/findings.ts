import { LeafmintError } from '../../core/errors.js';
import { MAX_SKEW_MS } from '../ids/snowflake/generator-clock.js';

const NOTABLE_SKEW_MS = 2_000;
const MAX_NAMES_SHOWN = 10;

/** `fail`: a server would refuse to start or to issue, or could repeat an ID. */
export type Level = 'ok' | 'warn' | 'fail';

export interface Verdict {
  level: Level;
  message: string;
  remedy?: string;
}

export const ok = (message: string): Verdict => ({ level: 'ok', message });
export const warn = (message: string, remedy: string): Verdict => ({ level: 'warn', message, remedy });
export const fail = (message: string, remedy: string): Verdict => ({ level: 'fail', message, remedy });

/** The problems, or else the good news. */
export function orOk(problems: (Verdict | false | undefined)[], message: string): Verdict[] {
  const found = problems.filter((problem) => !!problem);
  return found.length > 0 ? found : [ok(message)];
}

export function someOf(names: string[]): string {
  const more = names.length > MAX_NAMES_SHOWN ? ` and ${names.length - MAX_NAMES_SHOWN} more` : '';
  return names.slice(0, MAX_NAMES_SHOWN).join(', ') + more;
}

export class Findings {
  readonly all: (Verdict & { check: string })[] = [];

  /** Runs one check, and says whether it passed. An error fails it, with `remedy`. */
  async check(check: string, remedy: string, look: () => Promise<Verdict | Verdict[]>): Promise<boolean> {
    const outcome = await look().catch((error) => {
      if (error instanceof LeafmintError) return fail(error.message, remedy);
      throw error;
    });
    const verdicts = [outcome].flat();
    this.all.push(...verdicts.map((verdict) => ({ check, ...verdict })));
    return verdicts.every(({ level }) => level !== 'fail');
  }
}

/** `decisive`: worker IDs are reserved by this store's clock, so a server refuses to start far from it. */
export async function judgeClock(readStoreMs: () => Promise<number>, decisive: boolean): Promise<Verdict> {
  const askedMs = Date.now();
  const storeMs = await readStoreMs();
  // Only what the time on the way cannot explain.
  const skewMs = Math.max(askedMs - storeMs, storeMs - Date.now(), 0);
  if (skewMs <= NOTABLE_SKEW_MS) return ok(`within ${NOTABLE_SKEW_MS / 1000} s of this host's`);
  const message = `this host's clock is ${Math.round(skewMs / 1000)} s ${askedMs > storeMs ? 'ahead' : 'behind'}`;
  return (decisive && skewMs > MAX_SKEW_MS ? fail : warn)(message, 'run NTP on both hosts');
}
