import { overGrpc, overHttp, throughSdk } from '../drivers.js';
import type { Goal, Report } from '../report.js';
import type { Rig } from '../rig.js';

export const SMALL: Goal = { figure: 'rssMb', atMost: 250 };
export const rate = (atLeast: number): Goal => ({ ratioOf: 'rate', atLeast });

/** Streams, batches and the SDK, with default settings on the stores that `args` name. */
export async function interfaces(report: Report, rig: Rig, args: string[]): Promise<void> {
  // The SDK's key starts where a busy counter soon is anyway: past 2^31, which V8 keeps in a faster form.
  const server = await rig.server(args, [
    { appkey: 'order' },
    { appkey: 'sdk', start: 2 ** 32, maxIndex: 2 ** 53 - 1 },
  ]);
  const [http, grpc] = [await rig.bare('http'), await rig.bare('grpc')];
  const bareHttp = overHttp('bare node:http', http, { path: '/api/segment/get/order' });
  const one = { appkey: 'order', count: 1 };

  const stream = overGrpc('StreamIds, one ID a message', server, { method: 'StreamIds', request: one });
  const bareStream = overGrpc('bare grpc-js stream', grpc, { method: 'StreamIds', request: one });
  await report.compare(stream, bareStream, [rate(0.9), SMALL]);
  await report.compare(stream, bareHttp, [rate(1)]);
  const thousand = overGrpc('NextIds of 1,000', server, { method: 'NextIds', request: { ...one, count: 1_000 } });
  await report.compare(thousand, bareHttp, [rate(120), SMALL]);

  const sdk = (name: string, way: string, size?: number) => throughSdk(name, [server], way, 'sdk', size);
  const tryNext = sdk('SDK tryNext()', 'tryNext');
  await report.compare(sdk('SDK tryNextNumber()', 'tryNextNumber'), sdk('bare number', 'bareNumber'), [rate(0.75)]);
  await report.compare(tryNext, sdk('bare bigint', 'bareBigint'), [rate(0.85)]);
  await report.compare(sdk('SDK await next()', 'next'), sdk('bare async', 'bareAsync'), [rate(0.85)]);
  await report.compare(sdk('SDK take(1000)', 'take', 1_000), tryNext, [rate(1)]);

  const fromOne = throughSdk('SDK Snowflake, one server', [server], 'tryNext', '@snowflake');
  await report.compare(fromOne, undefined, [{ figure: 'rate', atLeast: 3.9e6 }]);
  const both = [server, await rig.server(['--data-dir', server.dataDir, ...args])];
  const fromTwo = throughSdk('SDK Snowflake, two servers', both, 'tryNext', '@snowflake');
  await report.compare(fromTwo, undefined, [{ figure: 'rate', atLeast: 7.8e6 }]);
}

/** Small, odd and the largest sizes. */
export async function sizes(report: Report, rig: Rig): Promise<void> {
  const server = await rig.server((await rig.fleet()).args, [{ appkey: 'order' }]);
  const batch = (count: number) =>
    overHttp(`HTTP ?count=${count}`, server, {
      path: `/api/segment/get/order?count=${count}`,
      idsPerReply: count,
    });
  for (const count of [1, 7, 100_000]) {
    await report.compare(
      overGrpc(`NextIds of ${count}`, server, { method: 'NextIds', request: { appkey: 'order', count } }),
    );
  }
  for (const count of [7, 1_000, 100_000]) await report.compare(batch(count));
  const tryNext = throughSdk('SDK tryNext()', [server], 'tryNext', 'order');
  for (const size of [1, 7, 100, 100_000]) {
    await report.compare(throughSdk(`SDK take(${size})`, [server], 'take', 'order', size), tryNext);
  }
}

export async function tokens(report: Report, rig: Rig): Promise<void> {
  const [admin, token] = ['bench-admin-token-0123', 'bench-client-token-0123456789abcdef'];
  const keys = [{ appkey: 'order' }];
  const open = await rig.server([], keys);
  const guarded = await rig.server(['--admin-token', admin, '--client-token', `${token} order`], keys, admin);
  const path = '/api/segment/get/order';
  const call = { method: 'NextId', request: keys[0] } as const;
  await report.compare(overHttp('HTTP with a token', guarded, { path, token }), overHttp('no tokens', open, { path }), [
    rate(0.95),
  ]);
  await report.compare(
    overGrpc('NextId with a token', guarded, { ...call, token }),
    overGrpc('no tokens', open, call),
    [rate(0.95)],
  );
}
