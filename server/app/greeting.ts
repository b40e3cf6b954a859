import type { Identity } from '../monitoring/fleet-watch.js';
import type { Service } from '../service/service.js';
import type { Log } from './log.js';

/** Says where the node listens, and what to try next. */
export function greet(
  log: Log,
  { storeLabels }: Service,
  { command }: Identity,
  at: { grpc: string; http: string | undefined },
): void {
  const next = [
    storeLabels.segment && command('keys create order'),
    storeLabels.segment && command('next order -n 3'),
    storeLabels.snowflake && command('next --snowflake'),
    storeLabels.snowflake && at.http && `curl ${at.http}/api/snowflake/get/any`,
    at.http && `open ${at.http}/ for the status page`,
  ].filter(Boolean);
  const facts = {
    grpc: at.grpc,
    http: at.http ?? 'off',
    segment: storeLabels.segment ?? 'off',
    snowflake: storeLabels.snowflake ?? 'off',
  };
  if (!log.forPeople) {
    log.write('info', 'listening', { ...facts, try: next });
    return;
  }
  const lines = Object.entries(facts).map(([name, value]) => `  ${name.padEnd(10)} ${value}`);
  process.stderr.write(['', 'Leafmint is listening.', ...lines, '', 'Try, in another terminal:', ''].join('\n'));
  process.stderr.write(`${next.map((command) => `  ${command}\n`).join('')}\n`);
}
