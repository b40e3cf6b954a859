import { posix } from 'node:path';
import { LeafmintError } from '../../../core/errors.js';
import { STORE_DEADLINE_MS } from '../../fleet/store.js';
import type { ZooKeeperAddress } from './address.js';
import { Connector } from './connector.js';
import { ALL_PERMISSIONS, ANY_VERSION, type Callback, Code, Flag, type NativeClient, type Stat } from './native.js';

export interface StoredNode {
  text: string;
  /** For `swap`. It holds the session's number too, since ZooKeeper's own versions start again after a wipe. */
  version: number;
  children: number;
}

const VERSIONS = 2 ** 32;
/** The last that a node reaches before its versions come round. */
const NO_VERSION = -2;

/** Whoever has authenticated as this session has, and nobody else. */
const OURS_ALONE = [{ perms: ALL_PERMISSIONS, scheme: 'auth', auth: '' }];

/** The nodes under Leafmint's root. Paths are relative to it, and every call has a deadline and is sent once. */
export class Nodes {
  private readonly connector: Connector;
  private readonly protectedPaths = new Set<string>();

  constructor(
    readonly address: ZooKeeperAddress,
    private readonly auth?: string,
  ) {
    this.connector = new Connector(address, auth);
  }

  async get(path: string): Promise<StoredNode | undefined> {
    let readIn = 0;
    const found = await this.call<[Stat, Buffer | null]>([Code.NO_NODE], (zk, done) => {
      readIn = this.connector.sessions;
      return zk.a_get(this.full(path), false, done);
    });
    if (!found) return undefined;
    const [{ version, numChildren }, data] = found;
    return {
      text: data?.toString() ?? '',
      version: readIn * VERSIONS + (version >>> 0),
      children: numChildren,
    };
  }

  async children(path: string): Promise<string[] | undefined> {
    const found = await this.call<[string[]]>([Code.NO_NODE], (zk, done) =>
      zk.a_get_children(this.full(path), false, done),
    );
    return found?.[0];
  }

  /** Returns the new node's path, or undefined if it exists or its parent does not. */
  async create(path: string, text = '', flags: number = Flag.PERSISTENT): Promise<string | undefined> {
    const created = (await this.createAt(this.full(path), text, flags))?.slice(this.address.root.length);
    if (created !== undefined) await this.restrict(created);
    return created;
  }

  /** ZooKeeper asks for the right to create even of a node that exists, so only those that are missing are made. */
  async createRoot(): Promise<void> {
    if (await this.get('')) return;
    const names = this.address.root.split('/');
    for (let depth = 2; depth < names.length; depth++) {
      // One that exists may be refused. If it does not exist, the root's own creation fails next.
      await this.createAt(names.slice(0, depth).join('/'), '', Flag.PERSISTENT).catch((error: LeafmintError) => {
        if (error.retryable) throw error;
      });
    }
    await this.create('');
    if (!(await this.get(''))) throw this.denied();
  }

  /**
   * Fails if this user may not write the root or, while that is missing, make it. ZooKeeper checks rights first, so a
   * write that is bound to fail tells, and changes nothing. Asking for an ACL would crash the native client on any error.
   */
  async checkRights(): Promise<void> {
    const { root } = this.address;
    if (await this.get('')) {
      await this.call([Code.BAD_VERSION], (zk, done) => zk.a_set(root, '', NO_VERSION, done));
      return;
    }
    for (let parent = posix.dirname(root); ; parent = posix.dirname(parent)) {
      const found = await this.call<[string[]]>([Code.NO_NODE], (zk, done) => zk.a_get_children(parent, false, done));
      const sibling = found?.[0][0];
      if (sibling) await this.createAt(posix.join(parent, sibling), '', Flag.EPHEMERAL);
      if (found) return;
    }
  }

  /** Compare-and-set: writes the node only if it is still at `version`, and returns its new one. */
  async swap(path: string, version: number, text: string): Promise<number | undefined> {
    await this.protect(path);
    const session = Math.floor(version / VERSIONS);
    const written = await this.call<[Stat]>([Code.NO_NODE, Code.BAD_VERSION], (zk, done) =>
      session === this.connector.sessions ? zk.a_set(this.full(path), text, version | 0, done) : Code.BAD_VERSION,
    );
    // After 2^32 writes a version comes round to -1, which ZooKeeper takes as "any". So check what was overwritten.
    return written?.[0].version === ((version + 1) | 0) ? session * VERSIONS + ((version + 1) >>> 0) : undefined;
  }

  /** The version of a node that is created now. If the session ends first, a swap of that version only fails. */
  get firstVersion(): number {
    return this.connector.sessions * VERSIONS;
  }

  async set(path: string, text: string): Promise<Stat | undefined> {
    const written = await this.call<[Stat]>([Code.NO_NODE], (zk, done) =>
      zk.a_set(this.full(path), text, ANY_VERSION, done),
    );
    return written?.[0];
  }

  async delete(path: string): Promise<void> {
    await this.call([Code.NO_NODE], (zk, done) => zk.a_delete_(this.full(path), ANY_VERSION, done));
  }

  /** Makes later reads see every write that was complete before this call. */
  async sync(): Promise<void> {
    await this.call([], (zk, done) => zk.a_sync('/', done));
  }

  /** Restricts a node that may date from before digest auth was turned on. */
  async protect(path: string): Promise<void> {
    if (!this.auth || this.protectedPaths.has(path)) return;
    await this.restrict(path);
    this.protectedPaths.add(path);
  }

  close(): void {
    this.connector.close();
  }

  /** The native client can only create nodes that are open to all, so the ACL follows in a second call. */
  private async restrict(path: string): Promise<void> {
    if (!this.auth) return;
    // A node whose ACL we may not change has one that an administrator chose.
    await this.call([Code.NO_NODE, Code.NO_AUTH], (zk, done) =>
      zk.a_set_acl(this.full(path), ANY_VERSION, OURS_ALONE, done),
    );
  }

  private async createAt(fullPath: string, text: string, flags: number): Promise<string | undefined> {
    const created = await this.call<[string]>([Code.NO_NODE, Code.NODE_EXISTS], (zk, done) =>
      zk.a_create(fullPath, text, flags, done),
    );
    return created?.[0];
  }

  private denied(): LeafmintError {
    return new LeafmintError(
      'FAILED_PRECONDITION',
      `ZooKeeper at ${this.address.label} denies access: check --zookeeper-auth`,
    );
  }

  private full(path: string): string {
    return this.address.root + path;
  }

  /** Resolves to undefined on one of the `expected` codes. */
  private call<Results extends unknown[] = []>(
    expected: number[],
    send: (client: NativeClient, done: Callback<Results>) => number,
  ): Promise<Results | undefined> {
    const at = `ZooKeeper at ${this.address.label}`;
    let timer: NodeJS.Timeout;
    let late = false;
    return new Promise<Results | undefined>((resolve, reject) => {
      timer = setTimeout(() => {
        late = true;
        reject(new LeafmintError('UNAVAILABLE', `${at} did not answer within ${STORE_DEADLINE_MS} ms`));
      }, STORE_DEADLINE_MS);
      const fail = (code: number, text: string): void => {
        if (code !== Code.NO_AUTH) reject(new LeafmintError('UNAVAILABLE', `${at} failed a call: ${text}`));
        else reject(this.denied());
      };
      const done: Callback<Results> = (code, text, ...results) => {
        if (code === Code.OK) resolve(results);
        else if (expected.includes(code)) resolve(undefined);
        else fail(code, text);
      };
      this.connector
        .send((client) => (late ? Code.OK : send(client, done)))
        .then((code) => {
          if (expected.includes(code)) resolve(undefined);
          else if (code < 0) fail(code, `code ${code}`);
        })
        .catch(reject);
    }).finally(() => clearTimeout(timer));
  }
}
