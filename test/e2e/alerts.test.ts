import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { run } from '../support/child.js';
import { startServer } from '../support/leafmint.js';
import { ensureProgram } from '../support/programs.js';

const promtool = (...args: string[]) => run(ensureProgram('promtool', 'prometheus'), args);
const rules: { alert: string; expr: string }[] = parse(readFileSync('docker/alerts.yml', 'utf8')).groups.flatMap(
  (group: { rules: unknown[] }) => group.rules,
);

test('the alert rules are valid, and fire when their own tests say', async () => {
  expect(await promtool('check', 'rules', '--lint-fatal', 'docker/alerts.yml')).toMatchObject({ code: 0 });
  expect(await promtool('test', 'rules', 'docker/alerts.test.yml')).toMatchObject({ code: 0, stderr: '' });
});

test('every metric that a rule reads is one that the server has', async () => {
  const server = await startServer();
  onTestFinished(() => server.kill());
  const metrics = await (await fetch(`${server.httpUrl}/metrics`)).text();
  const names = rules.flatMap(({ expr }) => expr.match(/leafmint_\w+/g) ?? []);
  expect(names.length).toBeGreaterThan(10);
  expect(names.filter((name) => !metrics.includes(`# TYPE ${name} `))).toEqual([]);
});

test.each(['docker/alerts.test.yml', 'docs/monitoring.md'])('%s covers every alert', (path) => {
  const text = readFileSync(path, 'utf8');
  expect(rules.map(({ alert }) => alert).filter((alert) => !text.includes(alert))).toEqual([]);
});
