import { promises as dns } from 'node:dns';
import { expect, onTestFinished, test, vi } from 'vitest';
import { eventually } from '../support/eventually.js';
import { clientOf, repeatsIn, serverForTest } from './fixtures.js';

/** Two servers on one port of two loopback addresses, and a name for both. Only the name's lookup is faked. */
async function twoBehindOneName({ shareStore }) {
  const first = await serverForTest();
  const second = await serverForTest({
    args: ['--listen', `127.0.0.2:${first.port}`],
    ...(shareStore && { dataDir: first.dataDir }),
  });
  const records = ['127.0.0.1', '127.0.0.2'].map((address) => ({ address, family: 4 }));
  const lookup = vi.spyOn(dns, 'lookup').mockResolvedValue(records as never);
  onTestFinished(() => lookup.mockRestore());
  return { first, second, client: clientOf([{ address: `localhost:${first.port}` }]) };
}

// Other systems give loopback one address only.
const onLinux = test.runIf(process.platform === 'linux');

onLinux('a host name with two addresses is balanced, and outlives one of its servers', async () => {
  const { first, client } = await twoBehindOneName({ shareStore: true });
  const ids: bigint[] = [];
  const workers = new Set<number>();
  await eventually(async () => {
    ids.push(...(await client.snowflake().take(1_000)));
    workers.add((await client.decode(ids.at(-1) as bigint)).worker);
    expect(workers.size).toBe(2);
  });

  await first.kill();
  expect(repeatsIn([...ids, ...(await client.snowflake().take(200_000))])).toBe(0);
});

onLinux('servers on different stores behind one name are found out', async () => {
  const { client } = await twoBehindOneName({ shareStore: false });
  await eventually(() => expect(client.snowflake().take(1_000)).rejects.toThrow('answered from two different stores'));
});
