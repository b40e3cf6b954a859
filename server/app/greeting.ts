import { DEFAULT_LISTEN } from '../cli/serve-flags.js';
import type { Service } from '../service/service.js';
import type { Log } from './log.js';

/** Says where the node listens, and what to try next. */
export function greet(log: Log, { storeLabels }: Service, at: { grpc: string; http: string | undefined }): void {
  const leafmint = process.env.npm_command ? 'npx leafmint' : 'leafmint';
  const addr = at.grpc === DEFAULT_LISTEN ? '' : ` --addr ${at.grpc}`;
  const next = [
    storeLabels.segment && `${leafmint} keys create order${addr}`,
    storeLabels.segment && `${leafmint} next order -n 3${addr}`,
    storeLabels.snowflake && `${leafmint} next --snowflake${addr}`,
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
