import type { Command } from 'commander';
import { Tally } from '../../../client/events.js';
import { type LeasedRange, textsIn } from '../../../client/leased-range.js';
import { Leases } from '../../../client/leases.js';
import { Origins } from '../../../client/origins.js';
import { LeafmintError } from '../../../core/errors.js';
import { countOf } from '../../../core/ranges.js';
import { MAX_BATCH } from '../../../core/requests.js';
import { decimalLines } from '../../ids/decimal-lines.js';
import { alphabetOption, keyName, wholeNumber } from '../arguments.js';
import { addConnectionOptions, type ConnectionFlags, withServers } from '../connect.js';
import { examples, type OutputFlags, print, printJsonArray } from '../output.js';

interface NextFlags extends ConnectionFlags, OutputFlags {
  snowflake?: boolean;
  alphabet?: string;
  count: number;
}

export function addNextCommand(program: Command): void {
  const command = program
    .command('next')
    .description('take IDs and print them')
    .argument('[key]', 'the key to draw segment IDs from', keyName)
    .option('--snowflake', 'draw Snowflake IDs, which need no key')
    .addOption(alphabetOption('write Snowflake IDs in this alphabet, at a fixed width'))
    .option('-n, --count <count>', 'how many', wholeNumber(1, Number.MAX_SAFE_INTEGER), 1)
    .option('--json', 'print a JSON array of strings')
    .addHelpText(
      'after',
      examples(
        'leafmint next order',
        'leafmint next order -n 1000000 > ids.txt',
        'leafmint next --snowflake -n 5 --json --addr ids-1:7410,ids-2:7410',
      ),
    )
    .action(printIds);
  addConnectionOptions(command);
}

async function printIds(key: string | undefined, flags: NextFlags): Promise<void> {
  if ((key === undefined) === !flags.snowflake) {
    throw new LeafmintError('INVALID_ARGUMENT', 'give either a key or --snowflake, as in "leafmint next order"');
  }
  if (flags.alphabet && key) {
    throw new LeafmintError('INVALID_ARGUMENT', "--alphabet is for --snowflake: a key's text is fixed by its --format");
  }
  const mode = flags.snowflake ? 'snowflake' : 'segment';
  await withServers(flags, async (servers) => {
    const leases = new Leases(servers, new Origins(`${mode} IDs`), new Tally({ mode, key: key ?? '' }), flags.alphabet);
    // Servers that do not share a store are found out before any ID is printed.
    if (flags.addr.length > 1) await leases.describe();
    const batches = linesOfIds(leases, flags.count);
    if (flags.json) return printJsonArray(splitLines(batches));
    for await (const lines of batches) await print(lines);
  });
}

/** A batch is taken only once the one before is written, so a reader that stops wastes one batch at most. */
async function* linesOfIds(leases: Leases, count: number): AsyncGenerator<Buffer> {
  let left = count;
  while (left > 0) {
    const { ranges } = await leases.lease(Math.min(left, MAX_BATCH), true);
    left -= countOf(ranges);
    yield linesOf(ranges);
  }
}

function linesOf(ranges: LeasedRange[]): Buffer {
  return ranges.some(({ list }) => list) ? Buffer.from(`${textsIn(ranges).join('\n')}\n`) : decimalLines(ranges);
}

async function* splitLines(batches: AsyncIterable<Buffer>): AsyncGenerator<string[]> {
  for await (const lines of batches) yield lines.toString().split('\n').slice(0, -1);
}
