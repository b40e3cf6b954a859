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
  a_get_acl(path: string, done: Callback<[Acl[]]>): number;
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

export function loadNative(): new () => NativeClient {
  try {
    return createRequire(import.meta.url)('zookeeper');
  } catch (cause) {
    throw new LeafmintError(
      'FAILED_PRECONDITION',
      '--zookeeper needs the `zookeeper` package, which did not build: install make, g++ and python3, then install again',
      { cause },
    );
  }
}
