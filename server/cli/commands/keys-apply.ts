import type { Servers } from '../../../client/servers.js';
import { LeafmintError } from '../../../core/errors.js';
import type { ApplyKeysRequest } from '../../../core/generated/leafmint/v1/ApplyKeysRequest.js';
import type { KeyOutcome__Output as Outcome } from '../../../core/generated/leafmint/v1/KeyOutcome.js';
import { partsOf } from '../../fleet/registers.js';
import { readTextFile } from '../arguments.js';
import { type ConnectionFlags, withServers } from '../connect.js';
import { type Entry, readKeys } from '../key-file.js';
import { note, type OutputFlags, printJson, printTable } from '../output.js';

/** So many fit in one request, however long their texts are. */
const KEYS_PER_CALL = 16;
const CALLS_AT_ONCE = 4;
const MAX_MISTAKES_SHOWN = 50;

export async function applyKeys(
  file: string,
  flags: ConnectionFlags & OutputFlags & { dryRun?: boolean; yes?: boolean },
): Promise<void> {
  const { entries, mistakes } = readKeys(readTextFile(file, 'the file of keys'));
  refuse(file, mistakes, 'nothing was changed');
  await withServers(flags, async (servers) => {
    const outcomes = await send(servers, entries, { dryRun: true, confirmed: flags.yes });
    refuse(file, refusalsOf(outcomes, entries), 'nothing was changed');
    const changes = outcomes.filter(({ action }) => action !== 'keep');
    if (flags.json) await printJson(changes);
    else await printTable(changes.map(({ action, appkey, details }) => [action, appkey, details.join(', ')]));

    const changing = entries.filter((_, at) => outcomes[at]?.action !== 'keep');
    if (!flags.dryRun) {
      const refusals = refusalsOf(await send(servers, changing, { confirmed: flags.yes }), changing);
      refuse(file, refusals, 'keys were changed by others meanwhile, so the file is only partly applied');
    }
    note(`${flags.dryRun ? 'Would change' : 'Changed'} ${changing.length} of the file's ${entries.length} keys.`);
  });
}

/** An outcome for each entry, in order. A call may be sent twice, since the second finds nothing left to change. */
async function send(
  servers: Servers,
  entries: readonly Entry[],
  manner: Omit<ApplyKeysRequest, 'keys'>,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const round of partsOf([...partsOf(entries, KEYS_PER_CALL)], CALLS_AT_ONCE)) {
    const calls = round.map((part) => {
      const request = { keys: part.map(({ definition }) => definition), ...manner };
      return servers.askAny((server, wait) => server.call(server.admin, 'applyKeys', request, wait));
    });
    for (const reply of await Promise.all(calls)) outcomes.push(...reply.outcomes);
  }
  return outcomes;
}

function refusalsOf(outcomes: readonly Outcome[], entries: readonly Entry[]): [number, string][] {
  return entries.flatMap(({ line }, at) =>
    outcomes[at]?.action === 'refuse' ? [[line, outcomes[at].details.join()] as [number, string]] : [],
  );
}

function refuse(file: string, mistakes: readonly [number, string][], consequence: string): void {
  if (mistakes.length === 0) return;
  for (const [line, reason] of mistakes.slice(0, MAX_MISTAKES_SHOWN)) note(`${file}:${line}: ${reason}`);
  const count = mistakes.length === 1 ? 'one mistake' : `${mistakes.length} mistakes`;
  throw new LeafmintError('INVALID_ARGUMENT', `${count}: ${consequence}`);
}
