// Each flood would end a server that had no limits. `npm run floods` runs them at ten times the size.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import { IdService } from '../../client/index.js';
import { MAX_BATCH } from '../../core/requests.js';
import { run } from '../support/child.js';
import { eventually } from '../support/eventually.js';
import type { LeafmintServer } from '../support/leafmint.js';
import { LOOPBACK } from '../support/ports.js';
import { ensureProgram } from '../support/programs.js';
import { tempDir } from '../support/temp.js';
import { framed } from './bare-caller.js';
import { single } from './load.js';
import { allServe, expectNoError, KEY, test } from './scene.js';

const SCALE = Number(process.env.FLOOD_SCALE ?? 1);
const SECONDS = SCALE > 1 ? 12 : 3;
/** The sizes that docs/operations.md gives. */
const HEAP = { NODE_OPTIONS: '--max-old-space-size=320' };
const CONTAINER_MB = 512;

vi.setConfig({ testTimeout: 240_000 });

const { NextId, NextIds, StreamIds } = IdService.service;
const WATCH = '/grpc.health.v1.Health/Watch';
const REFLECT = '/grpc.reflection.v1.ServerReflection/ServerReflectionInfo';
const message = (bytes: Buffer) => Buffer.concat([Buffer.from([0, 0, 0, 0, bytes.length]), bytes]);
const repeated = (frame: Buffer, count: number) => Buffer.concat(Array(count).fill(frame));
const ONE = framed({ appkey: KEY, count: 1 });
const LARGE = framed({ appkey: KEY, count: MAX_BATCH });
const DESCRIBE = message(Buffer.from('\x22\x18leafmint.v1.AdminService'));

/** Each of the connections keeps this many calls open, as far as the server lets it. */
function overGrpc(connections: number, calls: number, path: string, body: Buffer, reading: 'read' | 'unread') {
  return async ({ address }: LeafmintServer) => {
    const file = join(tempDir('flood'), 'body');
    writeFileSync(file, body);
    const { stdout } = await run(ensureProgram('h2load', 'nghttp2-client'), [
      ...[`-c${connections * SCALE}`, `-m${calls}`, `-D${SECONDS}`, '-d', file],
      ...(reading === 'unread' ? ['--window-bits=0'] : []),
      ...['-H', 'content-type: application/grpc', `http://${address}${path}`],
    ]);
    expect(Number(/\((\d+)\) headers/.exec(stdout)?.[1]), `bytes of answers in ${stdout}`).toBeGreaterThan(0);
  };
}

/** Each of the connections sends all its requests at once, and reads nothing. */
function overHttp(connections: number, requests: number, path: string) {
  return async ({ httpPort }: LeafmintServer) => {
    const sockets = Array.from({ length: connections * SCALE }, () => connect(httpPort, LOOPBACK).pause());
    await Promise.all(sockets.map((socket) => once(socket, 'connect')));
    const text = Buffer.from(`GET ${path} HTTP/1.1\r\nHost: ${LOOPBACK}\r\n\r\n`.repeat(requests));
    for (const socket of sockets) socket.on('error', () => {}).write(text);
    await sleep(SECONDS * 1_000);
    for (const socket of sockets) socket.destroy();
  };
}

const peakMb = (pid: number) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) >> 10;

test.for([
  ['connections with 1,000 NextId calls each', overGrpc(100, 1_000, NextId.path, ONE, 'read')],
  ['calls whose replies are never read', overGrpc(100, 570, NextId.path, ONE, 'unread')],
  ['health watches', overGrpc(100, 660, WATCH, message(Buffer.alloc(0)), 'read')],
  ['connections that each leave a large reply unread', overGrpc(150, 1, NextIds.path, LARGE, 'unread')],
  ['streams full of requests', overGrpc(20, 100, StreamIds.path, repeated(ONE, 4_000), 'unread')],
  ['reflection requests', overGrpc(20, 10, REFLECT, repeated(DESCRIBE, 2_000), 'unread')],
  ['gRPC connections', overGrpc(600, 1, WATCH, message(Buffer.alloc(0)), 'read')],
  ['pipelined HTTP requests', overHttp(100, 2_000, `/api/segment/get/${KEY}`)],
  ['large HTTP replies', overHttp(150, 5, `/api/segment/get/${KEY}?count=${MAX_BATCH}`)],
] as const)('a flood of %s fits in 512 MB, and others are served', async ([, flood], { scene }) => {
  const server = await scene.server([], { env: HEAP });
  await scene.createKey(server, { step: 1_000_000_000 });
  const bystanders = scene.bothLoads(server);
  const connection = scene.connect(server);
  await allServe(bystanders, 3);

  const drawBatch = async () => {
    const { ids } = await connection.call(connection.ids, 'nextIds', { appkey: KEY, count: MAX_BATCH });
    scene.record('segment', ids.map(single));
  };
  const beside = async () => {
    await sleep(SECONDS * 500);
    const startedMs = performance.now();
    await eventually(drawBatch);
    return Math.round(performance.now() - startedMs);
  };
  const [batchMs] = await Promise.all([beside(), flood(server)]);

  await allServe(bystanders, 20);
  const slowestMs = Math.max(...bystanders.map((load) => load.slowestMs));
  await scene.expectNoRepeat({ peakMb: peakMb(server.pid), slowestMs, batchMs });
  expectNoError(...bystanders);
  expect(peakMb(server.pid)).toBeLessThan(CONTAINER_MB);
});
