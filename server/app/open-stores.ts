import { LeafmintError } from '../../core/errors.js';
import type { Wishes } from '../fleet/record.js';
import type { Store, Stores } from '../fleet/store.js';
import type { Role } from '../stores/kind.js';
import { kindOf } from '../stores/kinds.js';
import type { StoreSettings } from './store-settings.js';

/** A URL up to its path, and the path. */
const SERVER_AND_PATH = /^((?:[^/]*\/\/)?[^/?]*)([^?]*)/;

/** It reaches none of them yet. */
export async function openStores({ first, witness }: StoreSettings): Promise<Stores> {
  const opened = await first.kind.open(first.address, 'first');
  return witness ? [opened, await witness.kind.open(witness.address, 'witness')] : [opened];
}

/** Exactly the store that a fleet's record names. A password goes only to a server that the flags gave it for. */
export async function openRecorded(place: string, role: Role, { first, witness }: StoreSettings): Promise<Store> {
  const kind = kindOf(place, 'the recorded address');
  const path = SERVER_AND_PATH.exec(place)?.[2];
  for (const given of [first, witness]) {
    if (given?.kind !== kind) continue;
    const url = given.address.url.replace(SERVER_AND_PATH, (_, server) => `${server}${path}`);
    const store = await kind.open({ ...given.address, url }, role).catch(() => undefined);
    if (store?.place === place) return store;
    await store?.close();
  }
  return kind.open({ url: place }, role);
}

export async function closeStores(stores: readonly Store[]): Promise<void> {
  await Promise.all(stores.map((store) => store.close()));
}

export async function withStores<Result>(
  settings: StoreSettings,
  use: (stores: Stores) => Promise<Result>,
): Promise<Result> {
  const stores = await openStores(settings);
  return use(stores).finally(() => closeStores(stores));
}

/** What a server asks of its fleet. Unlike a command, it must say so if its worker ID is fixed. */
export function serverWishes({ wishes, snowflake }: StoreSettings): Wishes {
  return { ...wishes, workerSource: wishes.workerSource ?? (snowflake ? 'stores' : undefined) };
}

/** A server that others can reach may not be the only one, and its disk may be a container's. */
export function checkWitnessNamed({ witnessByDefault }: StoreSettings, loopback: boolean): void {
  if (loopback || !witnessByDefault) return;
  throw new LeafmintError(
    'FAILED_PRECONDITION',
    'a server that listens beyond loopback needs a second store, so that a restore of either repeats no ID: ' +
      'add --zookeeper HOSTS or --witness URL, or do without by --witness none',
  );
}
