import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Servers } from '../../../client/servers.js';
import { LeafmintError } from '../../../core/errors.js';
import type { Key__Output as Key } from '../../../core/generated/leafmint/v1/Key.js';
import { quote } from '../../../core/requests.js';
import { RESETS } from '../../ids/format/periods.js';
import { bigInteger, keyName, month, oneOf } from '../arguments.js';
import { addConnectionOptions, ask, type ConnectionFlags, withServers } from '../connect.js';
import { printKey, printKeyList } from '../key-output.js';
import { examples, note, type OutputFlags, print, printFields, printJson } from '../output.js';

const PAGE_SIZE = 1_000;
const FORMAT_HELP =
  'give IDs as text: any letters, {yyyy} {yy} {MM} {dd}, one of {seq:N} {base62:N} {base58:N} {base32:N}, ' +
  'and {luhn}; fixed at creation';
const YES_HELP = 'confirm a step that skips more than half of the IDs that are left';

type Flags = ConnectionFlags & OutputFlags;
type SkipFlags = Flags & { yes?: boolean };

interface SettingFlags extends Flags {
  max?: bigint;
  step?: bigint;
  maxStep?: bigint;
  description?: string;
}

interface CreateFlags extends SettingFlags {
  start?: bigint;
  strict?: boolean;
  scramble?: boolean;
  format?: string;
  reset?: string;
  timezone?: string;
  yearStart?: number;
  regional?: boolean;
  ifMissing?: boolean;
}

interface UpdateFlags extends SettingFlags {
  disable?: boolean;
  enable?: boolean;
}

export function addKeysCommand(program: Command): void {
  const keys = program
    .command('keys')
    .description('create, list and change keys, the counters behind segment IDs')
    .addHelpText(
      'after',
      '\nA key cannot be deleted, since one created again would repeat its IDs. Disable it instead.',
    )
    .addHelpText('after', examples('leafmint keys create order', 'leafmint keys list', 'leafmint keys create --help'));

  const subcommand = (name: string, description: string, ...shown: string[]): Command =>
    keys
      .command(name)
      .description(description)
      .addHelpText('after', examples(...shown.map((rest) => `leafmint keys ${name} ${rest}`.trim())));

  subcommand(
    'create',
    'create a key',
    'order --if-missing',
    'invoice --strict --start 1000',
    'coupon --scramble --start 100000000 --max 999999999',
    "order-no --format 'ORD{yyyy}{MM}{dd}-{seq:6}' --timezone Asia/Shanghai",
    "customer --format 'cus_{base62:8}' --scramble",
    "card --format '62{seq:13}{luhn}'",
  )
    .argument('<key>', '1 to 128 letters, digits or . _ : -', keyName)
    .option('--start <id>', 'the first ID (default: 1)', bigInteger)
    .option('--max <id>', 'the last ID (default: 2^63 - 1)', bigInteger)
    .option('--step <count>', 'the least that a server reserves at a time (default: 1000)', bigInteger)
    .option('--max-step <count>', 'the most that it reserves, which bounds the gap that a restart leaves', bigInteger)
    .option('--description <text>', 'what the key is for')
    .option('--strict', 'keep no stock, so that IDs rise across all servers; slower, and fixed at creation')
    .option('--scramble', 'issue --start to --max (a million IDs or more) in a secret order; fixed at creation')
    .option('--format <template>', FORMAT_HELP, template)
    .option(`--reset <${RESETS.join('|')}>`, "start again at 1; the format's date implies it", oneOf(RESETS))
    .option('--timezone <zone>', 'the IANA zone of that date (default: UTC)')
    .option('--year-start <month>', 'for a yearly reset, the month in which a year starts (default: 1)', month)
    .option('--regional', "keep to this region's blocks of IDs (default on a fleet with --datacenter-bits)")
    .option('--no-regional', 'take every ID, for a key that no other region has')
    .option('--if-missing', 'succeed, and change nothing, if such a key exists')
    .action(createKey);

  subcommand('list', 'list every key', '', "--json | jq -r '.[].appkey'").action(listKeys);

  subcommand('show', 'show one key', 'order').argument('<key>', "the key's name", keyName).action(showKey);

  subcommand('update', "change a key's settings", 'order --step 10000', 'order --disable')
    .argument('<key>', "the key's name", keyName)
    .option('--max <id>', 'the last ID', bigInteger)
    .option('--step <count>', 'the least that a server reserves at a time', bigInteger)
    .option('--max-step <count>', 'the most that it reserves; 0 is no bound', bigInteger)
    .option('--description <text>', 'what the key is for')
    .addOption(
      new Option('--disable', 'stop issuing IDs; those that clients hold are not recalled').conflicts('enable'),
    )
    .option('--enable', 'issue IDs again')
    .action(updateKey);

  subcommand('advance', "move a key's counter forward, never back; this also lifts a halt", 'order --to 5000000')
    .argument('<key>', "the key's name", keyName)
    .requiredOption('--to <id>', 'servers go on above this value', bigInteger)
    .option('--yes', YES_HELP)
    .action(advanceKey);

  subcommand('regionalize', "make an older key keep to this region's blocks", 'order --above 5000000')
    .argument('<key>', "the key's name", keyName)
    .requiredOption('--above <id>', 'beyond what any region has reserved; give the same in every region', bigInteger)
    .option('--yes', YES_HELP)
    .action(regionalizeKey);

  subcommand('parse', 'print the date and number behind a text of a formatted key', 'order-no ORD20270104-000123')
    .argument('<key>', "the key's name", keyName)
    .argument('<text...>', 'as people type it: spaces and dashes do not count')
    .action(parseText);

  subcommand('unscramble', 'print the counter value behind an ID of a scrambled key', 'coupon 682584081')
    .argument('<key>', "the key's name", keyName)
    .argument('<id>', 'an ID of that key', bigInteger)
    .action(unscramble);

  subcommand('apply', 'create and change keys to match a file of `keys export`', 'keys.yaml --dry-run', 'keys.yaml')
    .argument('<file>', 'in YAML; keys that it does not name are left alone')
    .option('--dry-run', 'say what would change, and change nothing')
    .option('--yes', YES_HELP)
    .action(async (file, flags) => (await import('./keys-apply.js')).applyKeys(file, flags));

  for (const command of keys.commands) command.option('--json', 'print JSON, with IDs as strings');

  subcommand('export', "print every key's definition as YAML, with no counter or secret", '> keys.yaml').action(
    async (flags) => (await import('./keys-export.js')).exportKeys(flags),
  );

  for (const command of keys.commands) addConnectionOptions(command);
}

/** An empty one is most likely an unset shell variable, and would make a key that can never have a format. */
function template(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError('It must be a template, such as ORD{seq:6}.');
}

function settingsOf({ max, step, maxStep, description }: SettingFlags) {
  return { maxIndex: max?.toString(), step: step?.toString(), maxStep: maxStep?.toString(), description };
}

async function createKey(appkey: string, flags: CreateFlags): Promise<void> {
  const { start, strict, scramble, format, reset, timezone, yearStart, regional, ifMissing } = flags;
  const fixed = { strict, scramble, format, reset, timezone, yearStart, regional };
  const request = { appkey, ...settingsOf(flags), ...fixed, start: start?.toString(), ifMissing };
  const { key, created } = await ask(flags, (server, wait) => server.call(server.admin, 'createKey', request, wait));
  if (!created) note(`key ${quote(appkey)} already exists, and is left as it is`);
  await printKey(key as Key, flags);
  if (created && /\{base(62|58):/.test(key?.format?.template ?? '')) {
    note('these texts can differ in letter case alone, so store them in a case-sensitive column');
  }
}

function listKeys(flags: Flags): Promise<void> {
  return withServers(flags, (servers) => printKeyList(pagesOfKeys(servers), flags));
}

async function* pagesOfKeys(servers: Servers): AsyncGenerator<Key[]> {
  const request = { pageSize: PAGE_SIZE, pageToken: '' };
  do {
    const page = await servers.askAny((server, wait) => server.call(server.admin, 'listKeys', request, wait));
    yield page.keys;
    request.pageToken = page.nextPageToken;
  } while (request.pageToken);
}

async function showKey(appkey: string, flags: Flags): Promise<void> {
  const { key } = await ask(flags, (server, wait) => server.call(server.admin, 'getKey', { appkey }, wait));
  await printKey(key as Key, flags);
}

async function updateKey(appkey: string, flags: UpdateFlags): Promise<void> {
  const changes = { ...settingsOf(flags), disabled: flags.enable ? false : flags.disable };
  if (Object.values(changes).every((value) => value === undefined)) {
    const choices = '--max, --step, --max-step, --description, --disable or --enable';
    throw new LeafmintError('INVALID_ARGUMENT', `nothing to change: give ${choices}`);
  }
  const request = { appkey, ...changes };
  const { key } = await ask(flags, (server, wait) => server.call(server.admin, 'updateKey', request, wait));
  await printKey(key as Key, flags);
}

async function advanceKey(appkey: string, flags: SkipFlags & { to: bigint }): Promise<void> {
  const request = { appkey, to: flags.to.toString(), confirmed: flags.yes };
  const { key } = await ask(flags, (server, wait) => server.call(server.admin, 'advanceKey', request, wait));
  await printKey(key as Key, flags);
}

async function regionalizeKey(appkey: string, flags: SkipFlags & { above: bigint }): Promise<void> {
  const request = { appkey, above: flags.above.toString(), confirmed: flags.yes };
  const { key } = await ask(flags, (server, wait) => server.call(server.admin, 'regionalizeKey', request, wait));
  await printKey(key as Key, flags);
}

async function parseText(appkey: string, words: string[], flags: Flags): Promise<void> {
  const request = { appkey, text: words.join(' ') };
  const reply = await ask(flags, (server, wait) => server.call(server.ids, 'parseText', request, wait));
  const fields = { text: reply.text, date: reply.date, sequence: reply.sequence, region: reply.region, id: reply.id };
  await (flags.json ? printJson(fields) : printFields(fields));
}

async function unscramble(appkey: string, id: bigint, flags: Flags): Promise<void> {
  const request = { appkey, id: id.toString() };
  const { counter } = await ask(flags, (server, wait) => server.call(server.admin, 'unscramble', request, wait));
  await (flags.json ? printJson({ ...request, counter }) : print(`${counter}\n`));
}
