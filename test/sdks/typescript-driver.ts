// Lets the conformance suite use the TypeScript SDK. driver.ts describes its lines.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { type ErrorCode, FakeClient, type IdClient, LeafmintClient, LeafmintError } from '../../client/index.js';

type Args = Record<string, string>;

const sessions = new Map<string, { client: IdClient; events: string[] }>();

function open(args: Args, events: string[]): IdClient {
  if (args.fake) return new FakeClient({ keys: { order: { start: 500, format: (id) => `ORD-${id}` } } });
  const [ca, cert, key] = [args.ca, args.cert, args.certKey].map((file) => file && readFileSync(file));
  return new LeafmintClient({
    addresses: args.addresses.split(','),
    fleet: args.fleet?.split(','),
    token: args.token,
    tls: ca ? { ca, cert, key, serverName: args.serverName } : undefined,
    ...timeoutOf(args),
    onEvent(event) {
      if (args.faultyListener) throw new Error('a fault in the listener');
      const { type, key, address, count, error } = { address: '', count: 0, error: undefined, ...event };
      events.push([type, key, address, count, error?.code ?? 'OK'].join());
    },
  });
}

function timeoutOf({ timeoutMs }: Args) {
  return timeoutMs === undefined ? undefined : { timeoutMs: Number(timeoutMs) };
}

async function* obey(command: string, args: Args): AsyncGenerator<Iterable<unknown>> {
  const { client, events = [] } = sessions.get(args.client) ?? {};
  if (command === 'open') return sessions.set(args.client, { client: open(args, events), events });
  if (command === 'events') return yield events;
  if (command === 'stats') {
    return yield client.stats().map((one) => [one.key, one.stock, one.leases, one.leased, one.waits, one.failures]);
  }
  if (command === 'dropStock' || command === 'close') return client[command]();
  if (command === 'failWith') {
    return (client as FakeClient).failWith(args.code === 'OK' ? undefined : (args.code as ErrorCode));
  }
  const source = args.key === undefined ? client.snowflake() : client.segment(args.key);
  const [count, options] = [Number(args.count), args.cancel ? { signal: AbortSignal.timeout(200) } : timeoutOf(args)];
  if (command === 'warm') return source.warm(count, options);
  if (command === 'take' || command === 'takeStrings') return yield source[command](count, options);
  const method = command.replace('Now', 'Sync');
  for (let drawn = 0; drawn < count; drawn++) yield [await source[method](options)];
}

createInterface(process.stdin).on('line', async (line) => {
  const [number, command, ...fields] = line.split('\t');
  const results: unknown[] = [];
  let [code, message] = ['OK', ''];
  try {
    const args = Object.fromEntries(fields.map((field) => field.split(/=(.*)/)));
    for await (const some of obey(command, args)) for (const result of some) results.push(result);
  } catch (error) {
    [code, message] = error instanceof LeafmintError ? [error.code, error.message] : ['CRASH', String(error)];
  }
  console.log([number, code, results.join(' '), message].join('\t'));
});
