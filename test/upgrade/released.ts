import { existsSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, step } from '../support/checkout.js';
import { run } from '../support/child.js';
import { Daemon } from '../support/daemon.js';
import { cleanEnv } from '../support/leafmint.js';
import { freePort, LOOPBACK } from '../support/ports.js';
import { cachePath, tempDir } from '../support/temp.js';

/** The last release that stored format 1. */
const COMMIT = '3f82279';

/** That release, built from this repository's history, once for each version of Node. */
export async function buildRelease() {
  const root = cachePath(`release-${COMMIT}-node-${process.versions.modules}`);
  if (!existsSync(root)) {
    const draft = mkdtempSync(`${root}-`);
    await step(['git', 'archive', '--output', join(draft, 'source.tar'), COMMIT], { cwd: ROOT });
    await step(['tar', 'xf', 'source.tar'], { cwd: draft });
    await step(['npm', 'ci', '--include=dev', '--no-audit', '--no-fund'], { cwd: draft });
    if (existsSync(root)) rmSync(draft, { recursive: true });
    else renameSync(draft, root);
  }
  const main = join(root, 'dist/server/cli/main.js');
  return {
    sdk: await import(join(root, 'dist/client/index.js')),
    cli: (args: string[]) => run(process.execPath, [main, ...args], { env: cleanEnv() }),
    async serve(args: string[], dataDir = tempDir('data')) {
      const port = await freePort();
      const address = `${LOOPBACK}:${port}`;
      const server = new Daemon({
        command: process.execPath,
        args: [main, 'serve', '--listen', address, '--http', 'off', '--data-dir', dataDir, ...args],
        env: cleanEnv(),
        isReady: (output) => output.includes('"listening"'),
      });
      return Object.assign(await server.start(), { port, address, dataDir });
    },
  };
}

export type Release = Awaited<ReturnType<typeof buildRelease>>;
