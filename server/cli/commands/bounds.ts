import type { Command } from 'commander';
import { LeafmintError } from '../../../core/errors.js';
import type { AlphabetName } from '../../ids/format/alphabets.js';
import { Format } from '../../ids/format/format.js';
import { alphabetOption, moment } from '../arguments.js';
import { addConnectionOptions, ask, type ConnectionFlags } from '../connect.js';
import { addLayoutFlags, byLayout } from '../layout-flags.js';
import { examples, type OutputFlags, printFields, printJson } from '../output.js';

interface BoundsFlags extends ConnectionFlags, OutputFlags {
  from: number;
  to: number;
  alphabet?: AlphabetName;
}

export function addBoundsCommand(program: Command): void {
  const command = program
    .command('bounds')
    .description('print the first and last Snowflake ID of a span of time, for range queries and partitions')
    .requiredOption('--from <time>', 'its start: a date in UTC, a time with its zone, or milliseconds', moment)
    .requiredOption('--to <time>', 'the first moment after it', moment)
    .addOption(alphabetOption('write the IDs in this alphabet'))
    .option('--json', 'print JSON, with IDs as strings')
    .addHelpText(
      'after',
      examples(
        'leafmint bounds --from 2027-01-01 --to 2027-02-01',
        'leafmint bounds --from 2027-01-04T09:00+08:00 --to 2027-01-04T10:00+08:00 --layout default --json',
      ),
    )
    .action(printBounds);
  addLayoutFlags(command);
  addConnectionOptions(command);
}

async function printBounds(flags: BoundsFlags, command: Command): Promise<void> {
  const { from: fromMs, to: toMs, alphabet } = flags;
  if (fromMs >= toMs)
    throw new LeafmintError('INVALID_ARGUMENT', '--to must be later than --from, since it is left out');
  const askServer = async (): Promise<{ first: bigint; last: bigint }> => {
    const reply = await ask(flags, (server, wait) => server.call(server.ids, 'bounds', { fromMs, toMs }, wait));
    return { first: BigInt(reply.first), last: BigInt(reply.last) };
  };
  const { first, last } = await byLayout(command, (layout) => layout.bounds(fromMs, toMs), askServer);
  const textOf = (id: bigint): string => (alphabet ? Format.ofAlphabet(alphabet).textOf(id) : String(id));
  const fields = { first: textOf(first), last: textOf(last) };
  await (flags.json ? printJson(fields) : printFields(fields));
}
