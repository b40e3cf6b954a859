import type { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import { LeafmintError } from '../../../core/errors.js';

export interface Stat {
  version: number;
  numChildren: number;
  mtime: Date;
}

export interface Acl {
  perms: number;
  scheme: string;
  auth: string;
}

export type Callback<Results extends unknown[]> = (code: number, text: string, ...results: Results) => void;

/**
 * The part of the `zookeeper` package that is used. That package is optional, so its own types may be missing.
 * Unlike its promises, its callbacks give the error as a number. Each call returns a code too, and never calls back
 * unless that is 0.
 */
export interface NativeClient extends EventEmitter {
  readonly state: number;
  init(config: { connect: string; timeout: number; debug_level: number }): unknown;
  close(): void;
  add_auth(scheme: string, auth: string, done: Callback<[]>): number;
  a_sync(path: string, done: Callback<[]>): number;
  a_get(path: string, watch: false, done: Callback<[Stat, Buffer | null]>): number;
  a_get_children(path: string, watch: false, done: Callback<[string[]]>): number;
  a_create(path: string, data: string, flags: number, done: Callback<[string]>): number;
  a_set(path: string, data: string, version: number, done: Callback<[Stat]>): number;
  a_set_acl(path: string, version: number, acl: Acl[], done: Callback<[]>): number;
  a_delete_(path: string, version: number, done: Callback<[]>): number;
}

export const CONNECTED = 3;
export const ANY_VERSION = -1;
export const ALL_PERMISSIONS = 31;
export const Flag = { PERSISTENT: 0, EPHEMERAL: 1, SEQUENTIAL: 2 } as const;
export const Code = { OK: 0, NO_NODE: -101, NO_AUTH: -102, BAD_VERSION: -103, NODE_EXISTS: -110 } as const;

/** The latest major version of Node on which the package builds. */
const LAST_NODE = 24;

export function loadNative(): new () => NativeClient {
  try {
    return createRequire(import.meta.url)('zookeeper');
  } catch (cause) {
    const message = `ZooKeeper needs the \`zookeeper\` package, which ${whyNotLoaded(cause as Error, process.versions.node)}`;
    throw new LeafmintError('FAILED_PRECONDITION', message, { cause });
  }
}

/** npm leaves out an optional package that does not build, and says nothing. */
export function whyNotLoaded({ message }: Error, nodeVersion: string): string {
  const rebuild = "run `npm rebuild zookeeper` in Leafmint's directory, which needs make, g++ and python3";
  const missing = message.startsWith("Cannot find module 'zookeeper'");
  const unbuilt = /No native build was found|NODE_MODULE_VERSION/.test(message);
  if ((missing || unbuilt) && Number.parseInt(nodeVersion, 10) > LAST_NODE) {
    return `does not build on Node ${nodeVersion}: install and run Leafmint with Node ${LAST_NODE}, or take another --witness`;
  }
  if (missing)
    return 'is not installed: install make, g++ and python3, then Leafmint again with its optional dependencies';
  if (unbuilt) return `was built for another Node than ${nodeVersion}, or npm skipped its install script: ${rebuild}`;
  return `does not load (${message.trim().split('\n')[0]}): ${rebuild}`;
}
