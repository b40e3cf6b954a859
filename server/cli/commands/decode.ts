import type { Command } from 'commander';
import { LeafmintError } from '../../../core/errors.js';
import { MAX_ID } from '../../../core/ranges.js';
import { ALPHABET_NAMES, type AlphabetName, idIn } from '../../ids/format/alphabets.js';
import type { DecodedId } from '../../ids/snowflake/layout.js';
import { decodeUuid, uuidBytes } from '../../ids/uuid/decode.js';
import { alphabetOption } from '../arguments.js';
import { addConnectionOptions, ask, type ConnectionFlags } from '../connect.js';
import { addLayoutFlags, byLayout } from '../layout-flags.js';
import { examples, type OutputFlags, printFields, printJson } from '../output.js';

interface DecodeFlags extends ConnectionFlags, OutputFlags {
  alphabet?: AlphabetName;
}

export function addDecodeCommand(program: Command): void {
  const command = program
    .command('decode')
    .description('show the time and other fields of a Snowflake ID or a UUID')
    .argument('<id>', "a Snowflake ID, read by the server's layout, or a UUID, which needs no server")
    .addOption(alphabetOption('the ID is written in this alphabet'))
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples(
        'leafmint decode 1256557484213448722',
        'leafmint decode 175928847299117063 --layout default --epoch 2015-01-01 --json',
        'leafmint decode 1Up2CPqMXJq --alphabet base62',
        'leafmint decode 017f22e2-79b0-7cc3-98c4-dc0c0c07398f',
      ),
    )
    .action(decode);
  addLayoutFlags(command);
  addConnectionOptions(command);
}

async function decode(text: string, flags: DecodeFlags, command: Command): Promise<void> {
  const fields = uuidBytes(text) ? decodeUuid(text) : await decodeSnowflake(idOf(text, flags), flags, command);
  await (flags.json ? printJson(fields) : printFields({ ...fields }));
}

/** Other systems use all 64 bits. The text is left out of the error, in case it is a secret in the wrong place. */
function idOf(text: string, { alphabet }: DecodeFlags): bigint {
  if (alphabet) return idIn(alphabet, text);
  if (/^\+?\d{1,20}$/.test(text.trim())) return BigInt(text);
  const rule = `an ID is a UUID, or a whole number in digits only; for letters, add --alphabet ${ALPHABET_NAMES.join('|')}`;
  throw new LeafmintError('INVALID_ARGUMENT', rule);
}

function decodeSnowflake(id: bigint, flags: DecodeFlags, command: Command): Promise<DecodedId> {
  const askServer = async (): Promise<DecodedId> => {
    if (id > MAX_ID) throw new LeafmintError('INVALID_ARGUMENT', `${id} passes 63 bits: give the --bits of its system`);
    const reply = await ask(flags, (server, wait) => server.call(server.ids, 'decode', { id: id.toString() }, wait));
    const { timeMs, time, datacenter, worker, sequence } = reply;
    return { timeMs: Number(timeMs), time, datacenter, worker, sequence };
  };
  return byLayout(command, (layout) => layout.decode(id), askServer);
}
