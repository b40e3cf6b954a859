import { expect, onTestFinished, test } from 'vitest';
import { ROOT, step } from '../support/checkout.js';
import { cleanEnv } from '../support/leafmint.js';
import { startMariadb } from '../support/mariadb.js';
import { ensurePackages } from '../support/programs.js';
import { goProgram, javaProgram, type Program, pythonProgram } from '../support/sdks.js';
import { createKey, idsFrom, serve } from './rig.js';

const START = 2n ** 62n + 1n;
const SPRING = ['aop', 'beans', 'context', 'core', 'expression'].map((name) => `spring3-${name}`);

/** Runs an example, which learns the address from its arguments after `flags`, or from the environment. */
async function idsPrintedBy({ command, args, env }: Program, ...flags: string[]): Promise<bigint[]> {
  const server = await serve();
  await createKey(server, { appkey: 'order', start: `${START}` });
  const settings = { cwd: ROOT, env: cleanEnv({ ...env, LEAFMINT_ADDR: server.address }) };
  return (await step([command, ...args, ...flags, server.address], settings)).trim().split('\n').map(BigInt);
}

test.each<[string, () => Promise<Program>, string[]?]>([
  ['Java', () => javaProgram('examples/java/Orders.java')],
  ['Go', () => goProgram('example'), ['-addr']],
  ['Python', () => pythonProgram('examples/python/orders.py', 'Debian')],
  ['plain stubs', () => pythonProgram('examples/python/plain_stubs.py', 'Debian')],
  ['SQLAlchemy', () => pythonProgram('examples/python/sqlalchemy_orders.py', 'conda-forge')],
])('the %s example prints three exact IDs', async (_, build, flags = []) => {
  expect(await idsPrintedBy(await build(), ...flags)).toEqual(idsFrom(START, 3));
});

test('the Spring example prints three exact IDs', async () => {
  ensurePackages('libspring-context-java', 'libspring-expression-java', 'libspring-aop-java');
  const program = await javaProgram('examples/java/SpringOrders.java', [...SPRING, 'commons-logging']);
  expect(await idsPrintedBy(program)).toEqual(idsFrom(START, 3));
});

test('the Drizzle example gives each of 200 rows an exact ID', async () => {
  const mariadb = await startMariadb();
  onTestFinished(() => mariadb.kill());
  const env = { MYSQL_URL: (await mariadb.createDatabase()).url };
  const args = ['--import', 'tsx', 'examples/typescript/drizzle-orders.ts'];
  expect(await idsPrintedBy({ command: process.execPath, args, env })).toEqual(idsFrom(START, 200));
});
