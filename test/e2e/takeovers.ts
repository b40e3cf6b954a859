import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { eventually } from '../support/eventually.js';
import { type LeafmintServer, runCli } from '../support/leafmint.js';

export type Span = { first: bigint; last: bigint };

export async function runImport(...args: string[]) {
  const { stdout, ...outcome } = await runCli(['import', ...args, '--json']);
  return { ...outcome, tags: JSON.parse(stdout || '[]') };
}

/** Runs `fetchSpan` over and over, and keeps what it gets. */
export function keepDrawing(fetchSpan: () => Promise<Span[]>) {
  const drawer = { spans: [] as Span[], failures: 0, running: true };
  const done = (async () => {
    for (; drawer.running; await sleep(5)) {
      try {
        drawer.spans.push(...(await fetchSpan()));
      } catch {
        drawer.failures++;
      }
    }
  })();
  onTestFinished(() => {
    drawer.running = false;
    return done;
  });
  const drawsMore = (count = drawer.spans.length) => eventually(() => drawer.spans.length > count + 3);
  return Object.assign(drawer, { drawsMore });
}

export async function draw({ httpUrl }: LeafmintServer, key: string, count = 1): Promise<bigint[]> {
  const reply = await fetch(`${httpUrl}/api/segment/get/${key}?count=${count}`);
  if (!reply.ok) throw new Error(await reply.text());
  return (await reply.text()).trim().split('\n').map(BigInt);
}

export const spanOf = (id: bigint): Span => ({ first: id, last: id });

export const runCaller = (server: LeafmintServer, key: string) =>
  keepDrawing(async () => (await draw(server, key, 50)).map(spanOf));

export function overlaps(spans: Span[]): Span[] {
  const sorted = spans.toSorted((a, b) => (a.first < b.first ? -1 : 1));
  return sorted.filter((span, index) => index > 0 && span.first <= (sorted[index - 1] as Span).last);
}
