import { readAccessPolicy } from '../app/access-settings.js';
import { withStores } from '../app/open-stores.js';
import { fileIn, readStoreSettings, type StoreChoice } from '../app/store-settings.js';
import { type OutputFlags, printJson, printTable } from '../cli/output.js';
import type { ServeFlags } from '../cli/serve-flags.js';
import { Findings } from './findings.js';
import { checkFleet } from './fleet.js';
import { checkAccess, checkCertificates } from './host.js';

const EXIT_FAILED = 2;

/** Checks what `serve` would do with these flags, and leaves the stores as it found them. */
export async function doctor(flags: ServeFlags & OutputFlags): Promise<void> {
  const settings = readStoreSettings(flags);
  const { first, witness } = settings;
  const choices: StoreChoice[] = witness ? [first, witness] : [first];
  const findings = new Findings();

  await findings.check('access', 'see docs/security.md', () => checkAccess(flags));
  await findings.check('tls', 'give PEM files, with a key that matches the certificate', async () =>
    checkCertificates(flags, choices),
  );
  const own = settings.wishes.workerSource === 'fixed' ? [fileIn(settings.dataDir)] : [];
  const readable: boolean[] = [];
  for (const [at, { kind, address }] of [...choices, ...own].entries()) {
    readable.push(await kind.check(findings, address, at === 1 ? 'witness' : 'first', !witness));
  }
  if (readable.every(Boolean)) {
    const loopback = await readAccessPolicy(flags).then(
      (policy) => policy.loopback,
      () => false,
    );
    await withStores(settings, (stores) => checkFleet(findings, stores, settings, { loopback, warm: flags.warm }));
  }

  if (findings.all.some(({ level }) => level === 'fail')) process.exitCode = EXIT_FAILED;
  if (flags.json) return printJson(findings.all);
  await printTable(
    findings.all.flatMap(({ level, check, message, remedy }) => [
      [level === 'ok' ? level : level.toUpperCase(), check, message],
      ...(remedy ? [['', '', `To mend: ${remedy}`]] : []),
    ]),
  );
}
