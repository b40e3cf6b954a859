import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { run } from '../support/child.js';
import { Daemon } from '../support/daemon.js';
import { eventually } from '../support/eventually.js';
import { runCli, startServer } from '../support/leafmint.js';
import { freePort, LOOPBACK } from '../support/ports.js';
import { ensureProgram } from '../support/programs.js';
import { tempDir } from '../support/temp.js';
import { draw } from '../support/watching.js';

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
  expect(names.filter((name) => !metrics.includes(`# TYPE ${name.replace(/_bucket$/, '')} `))).toEqual([]);
});

test.each(['docker/alerts.test.yml', 'docs/monitoring.md'])('%s covers every alert', (path) => {
  const text = readFileSync(path, 'utf8');
  expect(rules.map(({ alert }) => alert).filter((alert) => !text.includes(alert))).toEqual([]);
});

test('every query of the dashboard finds figures in a real Prometheus', async () => {
  const server = await startServer();
  onTestFinished(() => server.kill());
  await runCli(['keys', 'create', 'order', '--step', '10', '--max-step', '10', '--addr', server.address]);
  const load = setInterval(() => draw(server, 'order', 5).catch(() => {}), 100);
  onTestFinished(() => clearInterval(load));

  const [directory, address] = [tempDir('prometheus'), `${LOOPBACK}:${await freePort()}`];
  const job = {
    job_name: 'leafmint',
    scrape_interval: '1s',
    static_configs: [{ targets: [new URL(server.httpUrl).host] }],
  };
  writeFileSync(join(directory, 'prometheus.yml'), JSON.stringify({ scrape_configs: [job] }));
  const prometheus = await new Daemon({
    command: ensureProgram('prometheus'),
    args: ['--config.file=prometheus.yml', '--storage.tsdb.path=data', `--web.listen-address=${address}`],
    cwd: directory,
    isReady: async () => (await fetch(`http://${address}/-/ready`)).ok,
  }).start();
  onTestFinished(() => prometheus.kill());

  const values = { job: 'leafmint', instance: '.*', __rate_interval: '1m' };
  const ask = async (path: string, parameter: string, text: string) => {
    const query = new URLSearchParams({ [parameter]: text.replace(/\$(\w+)/g, (_, name) => values[name]) });
    return (await fetch(`http://${address}/api/v1/${path}?${query}`)).json();
  };
  const { panels, templating } = JSON.parse(readFileSync('docker/dashboard.json', 'utf8'));
  const targets = panels.flatMap((panel) => panel.targets);
  expect(targets.length).toBeGreaterThan(20);
  for (const { expr, legendFormat = '' } of targets) {
    const labels = [...legendFormat.matchAll(/{{(\w+)}}/g)].map(([, label]) => label);
    const findsFigures = async () => {
      const { data, error } = await ask('query', 'query', expr);
      const found = data?.result.find(({ value }) => Number.isFinite(Number(value[1])));
      expect(found && Object.keys(found.metric), error ?? expr).toEqual(labels);
    };
    await eventually(findsFigures, { intervalMs: 500, timeoutMs: 60_000 });
  }
  for (const { query } of templating.list.filter(({ type }) => type === 'query')) {
    const [, series, label] = /^label_values\((.+), (\w+)\)$/.exec(query) ?? [];
    expect((await ask(`label/${label}/values`, 'match[]', series)).data, query).toHaveLength(1);
  }
});
