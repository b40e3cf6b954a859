import { describe, expect, test } from 'vitest';
import { eventually } from '../support/eventually.js';
import { runCli } from '../support/leafmint.js';
import { clientOf, mockForTest } from './fixtures.js';

describe('a pinned fleet', () => {
  async function twoFleets() {
    const staging = await mockForTest({ order: {} }, { fleetId: 'staging', storeId: 'staging' });
    const production = await mockForTest({ order: { next: 5_000n } }, { fleetId: 'prod', storeId: 'prod' });
    production.delayMs = 700;
    return [staging, production];
  }

  test('is the only one drawn from, however slow it is', async () => {
    const [staging, production] = await twoFleets();
    const source = clientOf([staging, production], { fleet: ['other', ' PROD\n'] }).segment('order');
    expect(await source.next()).toBe(5_000n);
    production.delayMs = 0;
    production.down = true;
    await expect(source.take(1_000, { timeoutMs: 300 })).rejects.toMatchObject({ retryable: true });
    expect(staging.leases).toBe(0);
  });

  test('is the only one that a command calls', async () => {
    const [staging, production] = await twoFleets();
    const addresses = ['--addr', `${staging.address},${production.address}`];
    expect(await runCli(['next', 'order', ...addresses, '--fleet', 'prod'])).toMatchObject({ stdout: '5000\n' });
    const refused = await runCli(['keys', 'create', 'order', '--addr', staging.address], {
      env: { LEAFMINT_FLEET: 'prod' },
    });
    expect(refused.stderr).toContain(`${staging.address} belongs to fleet "staging", not to "prod"`);
    expect(staging.leases).toBe(0);
  });

  test('is checked on every lease, in case another fleet takes over the address', async () => {
    const origin = { fleetId: 'prod' };
    const source = clientOf([await mockForTest({ order: {} }, origin)], { fleet: 'prod' }).segment('order');
    await source.next();
    origin.fleetId = 'staging';
    await expect(source.take(1_000)).rejects.toThrow('belongs to fleet "staging"');
  });

  test.each(['', [], ['prod', ' '], 7])('cannot be %j', (fleet) => {
    expect(() => clientOf([{ address: '127.0.0.1:1' }], { fleet: fleet as never })).toThrow('fleet must be');
  });
});

describe('two regions', () => {
  const WEST_START = 1_000_000_000n;
  const regional = (keyDefinition: string, next = 1n) => ({ next, origin: { keyDefinition } });
  const regionOf = (name: string, region: number, keys) => mockForTest(keys, { fleetId: name, storeId: name, region });

  test('the first is used while it is well, the other while it is not, and then the first again', async () => {
    const eastKeys = { order: regional('a') };
    const east = [await regionOf('east', 0, eastKeys), await regionOf('east', 0, eastKeys)];
    const west = await regionOf('west', 1, { order: { ...regional('a', WEST_START), keepMs: 1 } });
    Object.assign(eastKeys.order, { keepMs: 1 });
    const source = clientOf([east[0], west, east[1]]).segment('order');
    for (let draws = 0; draws < 10; draws++) await source.take(100);
    expect([east[0].leases > 0, east[1].leases > 0, west.leases]).toEqual([true, true, 0]);

    for (const server of east) server.down = true;
    await eventually(async () => (await source.next()) >= WEST_START);
    east[1].down = false;
    await eventually(async () => (await source.next()) < WEST_START);
  });

  test('a conflict is found in a region that was away at first, though nothing is drawn from it', async () => {
    const east = await regionOf('east', 0, { order: { ...regional('a'), keepMs: 1 } });
    const west = await regionOf('west', 1, { order: regional('b') });
    west.down = true;
    const source = clientOf([east, west]).segment('order');
    await source.next();
    west.down = false;
    await eventually(() => expect(source.next()).rejects.toThrow('different definitions'));
    expect(west.leases).toBe(0);
  });

  test.each([
    ['definitions of a key', regional('a'), regional('b')],
    ['definitions of a key', regional('a'), {}],
    ['stores', {}, {}],
    ['stores for region 0', regional('a'), { origin: { keyDefinition: 'a', region: 0 } }],
  ])('a key with different %s is refused, and the others go on', async (what, inEast, inWest) => {
    const east = await regionOf('east', 0, { odd: inEast, before: regional('c'), after: regional('d') });
    const west = await regionOf('west', 1, { odd: inWest, before: regional('c'), after: regional('d') });
    const client = clientOf([east, west]);
    expect(await client.segment('before').next()).toBe(1n);
    await expect(client.segment('odd').next()).rejects.toThrow(`use different ${what},`);
    expect([await client.segment('before').next(), await client.segment('after').next()]).toEqual([2n, 1n]);
  });
});
