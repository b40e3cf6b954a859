import { byId, element, fill, keyed, link, type Tone } from './elements.js';
import type { Problem, Status } from './status.js';
import { addressWith } from './view.js';

/** One fault can strike every server. The table of servers has the rest. */
const MAX_FLEET_PROBLEMS = 5;

export interface Verdict {
  tone: Tone;
  headline: string;
  problems: Problem[];
}

/** Answers "is it well?", for this server and then for the fleet. */
export function judge({ phase, modes, keys, fleet, problems: own }: Status): Verdict {
  const here = fleet.servers.find(({ current }) => current)?.name;
  const storesLost = modes.some(({ failure }) => failure);
  // What the fleet says of this server is listed already, and in more detail.
  const others = fleet.problems.filter(({ id, server }) => server !== here && !(id === 'list' && storesLost));
  const problems = worstFirst([...own, ...worstFirst(others).slice(0, MAX_FLEET_PROBLEMS)]);
  if (others.length > MAX_FLEET_PROBLEMS) {
    const text = `And ${others.length - MAX_FLEET_PROBLEMS} more in the fleet; \`leafmint status\` lists them all.`;
    problems.push({ id: 'more servers', tone: 'warn', text });
  }
  const verdict = (tone: Tone, headline: string): Verdict => ({ tone, headline, problems });
  const anyBad = (among: Problem[]): boolean => among.some(({ tone }) => tone === 'bad');

  if (phase === 'draining') return verdict('warn', 'Shutting down');
  if (phase === 'starting') return storesLost ? verdict('bad', 'Waiting for the stores') : verdict('warn', 'Starting');
  if (modes.every(({ canIssue }) => !canIssue)) return verdict('bad', 'Cannot issue IDs');
  if (anyBad(own)) return verdict('bad', 'Some IDs cannot be issued');
  if (anyBad(others)) return verdict('bad', 'Serving, but another server is not well');
  if (problems.length > 0) return verdict('warn', 'Serving, but needs attention');
  return keys?.surveyAgeSeconds === null
    ? verdict('', 'Serving; still reading the keys')
    : verdict('good', 'All is well');
}

function worstFirst(problems: Problem[]): Problem[] {
  return problems.toSorted((a, b) => +(b.tone === 'bad') - +(a.tone === 'bad'));
}

export function showVerdict({ tone, headline, problems }: Verdict, needsToken = false): void {
  document.title = `${headline} · Leafmint`;
  byId('verdict').className = `card ${tone}`;
  fill('headline', headline);
  const items = problems.map((problem) => {
    const details = problem.key !== undefined && link(addressWith({ key: problem.key }), 'Details');
    return keyed(problem.id, element('li', problem.tone, ...advice(problem, needsToken), ' ', details));
  });
  fill('problems', ...items);
}

/** A sentence, and the command that goes with it. */
export function advice({ text, command }: Pick<Problem, 'text' | 'command'>, needsToken: boolean): (Node | string)[] {
  if (!command) return [text];
  // A line may break between two words of it, but not at a flag's hyphens.
  const words = command.split(/( )/).map((word) => (word === ' ' ? word : element('span', '', word)));
  return [`${text} `, element('code', '', ...words), needsToken ? ' (with an admin token in LEAFMINT_TOKEN)' : ''];
}
