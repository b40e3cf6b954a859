import { type Command, InvalidArgumentError, type Option } from 'commander';
import { LeafmintError } from '../../core/errors.js';
import { ANY_LAYOUT, Layout, type LayoutSpec, PRESETS } from '../ids/snowflake/layout.js';
import { duration, envOption, moment, oneOf, wholeNumber } from './arguments.js';
import { note } from './output.js';

const PRESET_NAMES = Object.keys(PRESETS) as (keyof typeof PRESETS)[];

export interface LayoutFlags {
  layout?: keyof typeof PRESETS;
  epoch?: number;
  bits?: Pick<LayoutSpec, 'timeBits' | 'workerBits' | 'sequenceBits'>;
  timeUnit?: number;
  datacenter?: number;
  datacenterBits?: number;
}

export function layoutOptions(): Option[] {
  return [
    envOption('--layout <preset>', PRESET_NAMES.join(', ')).argParser(oneOf(PRESET_NAMES)),
    envOption('--epoch <date>', "replace the preset's epoch: 2026-01-01, or milliseconds since 1970").argParser(moment),
    envOption('--bits <time,worker,sequence>', "replace the preset's bit widths").argParser(bits),
    envOption('--time-unit <duration>', "replace the preset's time unit, such as 10ms or 1s").argParser(duration),
    envOption('--datacenter-bits <n>', 'the top bits of the worker field').argParser(wholeNumber(0, 53)),
    envOption('--datacenter <n>', "this region's number in those bits").argParser(wholeNumber(0, 2 ** 16 - 1)),
  ];
}

/** Only what the flags say. */
export function layoutOf({ layout, epoch, timeUnit, bits, datacenterBits }: LayoutFlags): Partial<LayoutSpec> {
  const given = { ...(layout && PRESETS[layout]), ...bits, datacenterBits };
  const fields = [...Object.entries(given), ['epochMs', epoch], ['tickMs', timeUnit]];
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

/** For a command that reads IDs by a server's layout, or with no server by that of its flags. */
export function addLayoutFlags(command: Command): void {
  for (const option of layoutOptions()) command.addOption(option.helpGroup('Layout (with these, no server is asked):'));
}

/** Answers by the layout that the command's flags or variables give, or if there is none by asking a server. */
export async function byLayout<Answer>(
  command: Command,
  locally: (layout: Layout) => Answer,
  askServer: () => Promise<Answer>,
): Promise<Answer> {
  const given = layoutOf(command.opts());
  const typed = (name: string): boolean => command.getOptionValueSource(name) === 'cli';
  const byFlag = layoutOptions().some((option) => typed(option.attributeName()));
  // A flag beats a variable, and --addr is a flag too.
  if (Object.keys(given).length > 0 && (byFlag || !typed('addr'))) {
    const layout = new Layout({ ...PRESETS.default, ...given }, ANY_LAYOUT);
    if (!byFlag) note(`by the layout of the LEAFMINT_ variables: ${layout}`);
    return locally(layout);
  }
  try {
    return await askServer();
  } catch (cause) {
    const { code, message } = LeafmintError.from(cause);
    if (code !== 'UNAVAILABLE' && code !== 'FAILED_PRECONDITION') throw cause;
    throw new LeafmintError(code, `${message}; to do without a server, add --layout ${PRESET_NAMES.join('|')}`, {
      cause,
    });
  }
}

function bits(text: string): LayoutFlags['bits'] {
  const widths = text.split(',');
  if (widths.length !== 3) throw new InvalidArgumentError('It must be TIME,WORKER,SEQUENCE, such as 41,10,12.');
  const [timeBits, workerBits, sequenceBits] = widths.map(wholeNumber(0, 64)) as [number, number, number];
  return { timeBits, workerBits, sequenceBits };
}
