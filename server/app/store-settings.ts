import { createHash } from 'node:crypto';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import envPaths from 'env-paths';
import { LeafmintError } from '../../core/errors.js';
import { layoutOf } from '../cli/layout-flags.js';
import { nonEmpty, readFileOf, readSecret } from '../cli/secrets.js';
import { flagOf, type StoreFlags } from '../cli/store-flags.js';
import type { Wishes } from '../fleet/record.js';
import { directoryOf, realPathOf } from '../stores/embedded/directory.js';
import { embedded } from '../stores/embedded/kind.js';
import type { StoreAddress, StoreKind } from '../stores/kind.js';
import { kindOf, STORE_KINDS } from '../stores/kinds.js';

const PATHS = envPaths('leafmint', { suffix: '' });
/** On Linux this is ~/.local/state. Other systems have no such place, and clean their logs away. */
const STATE_DIR = process.platform === 'linux' ? PATHS.log : PATHS.config;

/** Where a worker ID comes from that no store hands out. */
export type FixedSource = number | 'hostname' | 'ip' | 'mac';

export interface StoreChoice {
  readonly kind: StoreKind;
  readonly address: StoreAddress;
}

/** The store flags, read and checked against each other. */
export interface StoreSettings {
  dataDir: string;
  first: StoreChoice;
  witness: StoreChoice | undefined;
  /** No flag names the witness or does without one, so it is a file of this host. */
  witnessByDefault: boolean;
  /** Whether a server with these flags issues Snowflake IDs. */
  snowflake: boolean;
  fixed: FixedSource | undefined;
  wishes: Wishes;
}

export function readStoreSettings(flags: StoreFlags): StoreSettings {
  const dataDir = resolve(nonEmpty('--data-dir', flags.dataDir) ?? PATHS.data);
  const named = STORE_KINDS.flatMap((kind) => readOwnFlag(flags, kind) ?? []);
  const [counters, rival] = named.filter(({ kind }) => kind.holdsCounters);
  if (rival) throw invalid(`give --${counters?.kind.name} or --${rival.kind.name}, not both`);
  const others = named.filter(({ kind }) => !kind.holdsCounters);
  const witnessFlag = readStoreUrl(flags, 'witness');
  if (counters && others[0] && witnessFlag) throw invalid(`give --${others[0].kind.name} or --witness, not both`);

  // The embedded store never stands in for a shared one: two hosts would then repeat each other.
  const [first = fileIn(dataDir), second] = counters ? [counters, ...others] : others;
  const witnessByDefault = first.kind.holdsCounters && !second && !witnessFlag;
  const witness =
    witnessFlag === 'none'
      ? undefined
      : (witnessFlag ?? second ?? (witnessByDefault ? defaultWitness(first, dataDir) : undefined));
  const stores = witness ? [first, witness] : [first];
  for (const { name } of STORE_KINDS) {
    if (
      readAuth(flags, name) &&
      !stores.some(({ kind }) => kind.name === name) &&
      !flags.toWitness &&
      !flags.toWitnessFile
    ) {
      throw invalid(`--${name}-auth needs --${name}`);
    }
  }

  const { workerId } = flags;
  const fromStore = STORE_KINDS.find(({ name }) => name === workerId);
  if (fromStore && !stores.some(({ kind }) => kind === fromStore))
    throw invalid(`--worker-id ${workerId} needs --${workerId}`);
  const fixed = fromStore || workerId === 'stores' ? undefined : (workerId as FixedSource | undefined);
  if (fixed !== undefined && !first.kind.holdsCounters) {
    throw invalid(`with a fixed --worker-id and no counter store, --${first.kind.name} has no use`);
  }
  // The embedded store reserves a fixed worker ID's time like any other's.
  const source = fixed !== undefined && first.kind !== embedded ? 'fixed' : 'stores';
  return {
    dataDir,
    first,
    witness,
    witnessByDefault,
    snowflake: workerId !== undefined || witness !== undefined || first.kind === embedded || !first.kind.holdsCounters,
    fixed,
    wishes: {
      layout: layoutOf(flags),
      datacenter: flags.datacenter,
      workerRange: flags.workerRange,
      workerSource: workerId === undefined ? undefined : source,
    },
  };
}

/** The witness of a store that no flag gives one. For the embedded store it lies outside that store's directory. */
export function defaultWitness({ kind, address }: StoreChoice, dataDir: string): StoreChoice {
  if (kind !== embedded) return fileIn(dataDir);
  const hash = createHash('sha256')
    .update(realPathOf(directoryOf(address.url)))
    .digest('hex');
  return fileIn(join(STATE_DIR, 'witnesses', hash.slice(0, 16)));
}

export function fileIn(directory: string): StoreChoice {
  return { kind: embedded, address: { url: pathToFileURL(directory).href } };
}

/** The store that `--NAME URL` or `--NAME-file` names, of whichever kind. */
export function readStoreUrl(flags: StoreFlags, name: string): StoreChoice | 'none' | undefined {
  const [url, tlsCa] = [readUrl(flags, name), readTlsCa(flags, name)];
  if (url === undefined) return undefined;
  if (url.toLowerCase() === 'none') return 'none';
  const kind = kindOf(url, `--${name}`);
  return { kind, address: { url, tlsCa, auth: readAuth(flags, kind.name) } };
}

/** The files that the store flags read secrets from. */
export function storeSecretFiles(flags: StoreFlags): (string | undefined)[] {
  const names = ['witness', ...STORE_KINDS.flatMap(({ name }) => [name, `${name}-auth`])];
  return names.map((name) => flagOf(flags, `${name}-file`));
}

function readOwnFlag(flags: StoreFlags, kind: StoreKind): StoreChoice | undefined {
  const [url, tlsCa] = [readUrl(flags, kind.name), readTlsCa(flags, kind.name)];
  return url === undefined ? undefined : { kind, address: { url, tlsCa, auth: readAuth(flags, kind.name) } };
}

function readUrl(flags: StoreFlags, name: string): string | undefined {
  return readSecret(name, flagOf(flags, name), flagOf(flags, `${name}-file`));
}

function readTlsCa(flags: StoreFlags, name: string): string | undefined {
  const file = flagOf(flags, `${name}-tls-ca`);
  if (file !== undefined && readUrl(flags, name) === undefined) throw invalid(`--${name}-tls-ca needs --${name}`);
  return readFileOf(`${name}-tls-ca`, file);
}

function readAuth(flags: StoreFlags, name: string): string | undefined {
  const auth = readUrl(flags, `${name}-auth`);
  if (auth && !/^[^:]+:.+$/.test(auth)) throw invalid(`--${name}-auth must be user:password`);
  return auth;
}

function invalid(message: string): LeafmintError {
  return new LeafmintError('INVALID_ARGUMENT', message);
}
