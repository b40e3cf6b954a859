import { createHash } from 'node:crypto';
import { LeafmintError } from '../../../core/errors.js';
import { KEYS_FOLDER } from '../../fleet/marks.js';
import type { NamePage, Register, Registers } from '../../fleet/registers.js';
import { UNUSED_SLOT, WORKERS_FOLDER } from '../../fleet/slots.js';
import { Flag } from './native.js';
import type { Nodes } from './nodes.js';

/** ZooKeeper breaks the connection rather than list some 100,000 children, so keys are spread over this many nodes. */
const SHARDS = 1_024;
const SHARDS_PER_PAGE = 16;
export const MAX_LISTED_CHILDREN = 25_000;
const WORKER_PREFIX = `/${WORKERS_FOLDER}/worker-`;
/** What a worker's node holds until it is first used. It reads as absent. */
const BLANK_WORKER = JSON.stringify(UNUSED_SLOT);

/** A node for each register. A worker ID is the suffix of a persistent-sequential one. */
export class ZooKeeperRegisters implements Registers {
  constructor(private readonly nodes: Nodes) {}

  async read(names: readonly string[]): Promise<Map<string, Register>> {
    // A follower may lag. A stale mark or slot only loses its compare-and-set, but a stale fence would be missed.
    const synced = names.some((name) => !name.includes('/')) ? this.nodes.sync() : undefined;
    const [, ...nodes] = await Promise.all([synced, ...names.map((name) => this.nodes.get(pathOf(name)))]);
    const found = new Map<string, Register>();
    for (const [at, node] of nodes.entries()) {
      if (node && node.text !== BLANK_WORKER)
        found.set(names[at] as string, { value: node.text, version: node.version });
    }
    return found;
  }

  async list(folder: string, cursor: string): Promise<NamePage> {
    if (folder === WORKERS_FOLDER) return { names: (await this.workerIds()).map(String) };
    if (folder !== KEYS_FOLDER) return { names: await this.namesUnder(`/${folder}`) };
    const shards = ((await this.nodes.children(`/${folder}`)) ?? []).filter((shard) => shard > cursor).sort();
    const page = shards.slice(0, SHARDS_PER_PAGE);
    const names = await Promise.all(page.map((shard) => this.namesUnder(`/${folder}/${shard}`)));
    return { names: names.flat(), next: shards.length > page.length ? page.at(-1) : undefined };
  }

  async swap(name: string, seen: Register | undefined, value: string): Promise<Register | undefined> {
    const path = pathOf(name);
    const seenVersion = !seen && path.startsWith(WORKER_PREFIX) ? await this.blankWorker(path) : seen?.version;
    const version = await (seenVersion === undefined
      ? this.create(path, value)
      : this.nodes.swap(path, seenVersion, value));
    return version === undefined ? undefined : { value, version };
  }

  /** Undefined if the node exists. Its folders are made as needed, but never the root, whose absence means a wipe. */
  private async create(path: string, text: string, flags?: number): Promise<number | undefined> {
    const version = this.nodes.firstVersion;
    if (await this.nodes.create(path, text, flags)) return version;
    const parent = path.slice(0, path.lastIndexOf('/'));
    if (!(await this.nodes.get(parent))) {
      if (!parent) throw new LeafmintError('FAILED_PRECONDITION', `ZooKeeper at ${this.nodes.address.label} is empty`);
      await this.create(parent, '');
    }
    return (await this.nodes.create(path, text, flags)) ? version : undefined;
  }

  /** Takes sequence numbers up to this node's, and gives its version if it is still unused. */
  private async blankWorker(path: string): Promise<number | undefined> {
    const id = Number(path.slice(WORKER_PREFIX.length));
    for (let highest = await this.highestWorker(); highest < id; highest = await this.highestWorker()) {
      // Small steps, because servers that race here each take one, and numbers can never be given back.
      const count = Math.ceil(Math.min(id - highest, 500) / 50);
      await Promise.all(Array.from({ length: count }, () => this.create(WORKER_PREFIX, BLANK_WORKER, Flag.SEQUENTIAL)));
    }
    const node = await this.nodes.get(path);
    return node?.text === BLANK_WORKER ? node.version : undefined;
  }

  private async highestWorker(): Promise<number> {
    return (await this.workerIds()).reduce((highest, id) => Math.max(highest, id), -1);
  }

  private async workerIds(): Promise<number[]> {
    const children = (await this.nodes.children(`/${WORKERS_FOLDER}`)) ?? [];
    return children.flatMap((child) => /^worker-(\d{10})$/.exec(child)?.slice(1).map(Number) ?? []);
  }

  /** Only format 1's marks can be too many to list. Those are then found by the names of their keys alone. */
  private async namesUnder(path: string): Promise<string[]> {
    const count = (await this.nodes.get(path))?.children ?? 0;
    const children = count > 0 && count <= MAX_LISTED_CHILDREN ? await this.nodes.children(path) : [];
    return (children ?? []).flatMap((child) => (child.startsWith('key-') ? decodeURIComponent(child.slice(4)) : []));
  }
}

/** The prefix and the encoding make any name, "." included, one plain node. */
function pathOf(name: string): string {
  const slash = name.indexOf('/');
  if (slash < 0) return `/${encodeURIComponent(name)}`;
  const [folder, rest] = [name.slice(0, slash), name.slice(slash + 1)];
  if (folder === WORKERS_FOLDER) return WORKER_PREFIX + rest.padStart(10, '0');
  return `/${folder}${folder === KEYS_FOLDER ? `/${shardOf(rest)}` : ''}/key-${encodeURIComponent(rest)}`;
}

/** This is part of the stored format. */
function shardOf(key: string): string {
  return (createHash('sha256').update(key).digest().readUInt16BE() % SHARDS).toString(16).padStart(3, '0');
}
