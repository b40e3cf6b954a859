import { type Command, InvalidArgumentError } from 'commander';
import { LeafmintError } from '../../../core/errors.js';
import { MAX_ID } from '../../../core/ranges.js';
import { type DecodedId, Layout, PRESETS } from '../../ids/snowflake/layout.js';
import { decodeUuid, uuidBytes } from '../../ids/uuid/decode.js';
import { bigInteger, oneOf } from '../arguments.js';
import { addConnectionOptions, ask, type ConnectionFlags } from '../connect.js';
import { examples, type OutputFlags, printFields, printJson } from '../output.js';

type Preset = keyof typeof PRESETS;

const PRESET_NAMES = Object.keys(PRESETS) as Preset[];

interface DecodeFlags extends ConnectionFlags, OutputFlags {
  layout?: Preset;
}

export function addDecodeCommand(program: Command): void {
  const command = program
    .command('decode')
    .description('show the time and other fields of a Snowflake ID or a UUID')
    .argument('<id>', "a Snowflake ID, read by the server's layout, or a UUID, which needs no server", idOrUuid)
    .option(`--layout <${PRESET_NAMES.join('|')}>`, 'read by this layout, with no server', oneOf(PRESET_NAMES))
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples(
        'leafmint decode 1256557484213448722',
        'leafmint decode 1256557484213448722 --layout default --json',
        'leafmint decode 017f22e2-79b0-7cc3-98c4-dc0c0c07398f',
      ),
    )
    .action(decode);
  addConnectionOptions(command);
}

function idOrUuid(text: string): bigint | string {
  if (uuidBytes(text)) return text;
  try {
    return bigInteger(text);
  } catch {
    throw new InvalidArgumentError(`It must be a UUID, or a whole number from 0 to ${MAX_ID} in digits only.`);
  }
}

async function decode(id: bigint | string, flags: DecodeFlags): Promise<void> {
  const fields = typeof id === 'string' ? decodeUuid(id) : await decodeSnowflake(id, flags);
  await (flags.json ? printJson(fields) : printFields({ ...fields }));
}

async function decodeSnowflake(id: bigint, flags: DecodeFlags): Promise<DecodedId> {
  if (flags.layout) return new Layout(PRESETS[flags.layout]).decode(id);
  try {
    const reply = await ask(flags, (server, wait) => server.call(server.ids, 'decode', { id: id.toString() }, wait));
    const { timeMs, time, datacenter, worker, sequence } = reply;
    return { timeMs: Number(timeMs), time, datacenter, worker, sequence };
  } catch (cause) {
    const { code, message } = LeafmintError.from(cause);
    if (code !== 'UNAVAILABLE' && code !== 'FAILED_PRECONDITION') throw cause;
    const hint = `to decode with no server, add --layout ${PRESET_NAMES.join('|')}`;
    throw new LeafmintError(code, `${message}; ${hint}`, { cause });
  }
}
