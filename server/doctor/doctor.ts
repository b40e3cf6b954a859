import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openStores, type Stores } from '../app/open-stores.js';
import { readStoreSettings, type StoreSettings } from '../app/store-settings.js';
import { type OutputFlags, printJson, printTable } from '../cli/output.js';
import type { ServeFlags } from '../cli/serve-flags.js';
import { localTreeFact, TREE_FACT } from '../stores/names.js';
import { checkMembers, checkTree, recall, type TreeMemory } from '../stores/zookeeper/checks.js';
import { ZooKeeperWitness } from '../stores/zookeeper/witness.js';
import { checkKeys, checkLayout, checkWorkers } from './contents.js';
import { Findings, fail, ok, orOk } from './findings.js';
import { checkAccess, checkCertificates, checkDataDir } from './host.js';
import { hasEmbeddedStore, isSetUp } from './set-up.js';

const EXIT_FAILED = 2;
const RETRY = 'mend what it names, and run the doctor again';

/** Checks what `serve` would do with these flags, and leaves the stores as it found them. */
export async function doctor(flags: ServeFlags & OutputFlags): Promise<void> {
  const settings = readStoreSettings(flags);
  const { counters, zookeeper, workers } = settings;
  const findings = new Findings();

  await findings.check('access', 'see docs/security.md', () => checkAccess(flags));
  await findings.check('tls', 'give PEM files, with a key that matches the certificate', async () =>
    checkCertificates(flags, counters?.kind === 'mysql' ? counters.tlsCa : undefined),
  );
  if (workers) await findings.check('layout', RETRY, async () => checkLayout(settings.layout));
  if (!counters || counters.kind === 'embedded' || workers?.fixed) {
    await findings.check('data directory', RETRY, async () => checkDataDir(settings.dataDir));
  }
  const inUse = (await checkCounterStore(findings, settings)) && (await checkSetUp(findings, settings));
  const answers = zookeeper && (await checkMembers(findings, zookeeper.address));
  if (inUse || answers) await lookInside(findings, settings, { inUse, answers }, flags.warm);

  if (findings.all.some(({ level }) => level === 'fail')) process.exitCode = EXIT_FAILED;
  if (flags.json) return printJson(findings.all);
  await printTable(
    findings.all.flatMap(({ level, check, message, remedy }) => [
      [level === 'ok' ? level : level.toUpperCase(), check, message],
      ...(remedy ? [['', '', `To mend: ${remedy}`]] : []),
    ]),
  );
}

async function checkCounterStore(findings: Findings, settings: StoreSettings): Promise<boolean> {
  const { counters } = settings;
  if (counters?.kind === 'mysql')
    return (await import('../stores/mysql/checks.js')).checkMysql(findings, counters, settings);
  if (counters?.kind === 'redis')
    return (await import('../stores/redis/checks.js')).checkRedis(findings, counters, settings);
  return counters !== undefined;
}

async function checkSetUp(findings: Findings, settings: StoreSettings): Promise<boolean> {
  let inUse = false;
  await findings.check('fleet', RETRY, async () => {
    inUse = await isSetUp(settings);
    return inUse ? [] : ok('no server has used this store yet');
  });
  return inUse;
}

/** Opens only what exists already. A scratch directory stands in for an embedded store that does not. */
async function lookInside(
  findings: Findings,
  settings: StoreSettings,
  { inUse, answers }: { inUse: boolean; answers: boolean | undefined },
  warm: string[],
): Promise<void> {
  const needsLocal = !inUse || settings.workers?.fixed;
  const scratch =
    needsLocal && !hasEmbeddedStore(settings.dataDir) ? await mkdtemp(join(tmpdir(), 'leafmint-doctor-')) : undefined;
  await findings.check('stores', RETRY, async () => {
    const counters = inUse ? settings.counters : undefined;
    const stores = await openStores({ ...settings, counters, dataDir: scratch ?? settings.dataDir });
    await checkContents(findings, answers ? stores : { ...stores, tree: undefined }, settings, warm).finally(
      stores.close,
    );
    return [];
  });
  if (scratch) await rm(scratch, { recursive: true });
}

async function checkContents(
  findings: Findings,
  stores: Stores,
  settings: StoreSettings,
  warm: string[],
): Promise<void> {
  const { primary, fleet, tree, workers } = stores;
  if (fleet) {
    await findings.check('fleet', RETRY, async () => {
      const differences = [await fleet.layoutDifference(), await fleet.setUpDifference()];
      const problems = differences.map(
        (text) => !!text && fail(text, "give this server the fleet's store and Snowflake flags"),
      );
      return orOk(problems, 'these flags agree with the other servers');
    });
  }
  const planted = tree && (await checkTree(findings, tree, await rememberedTree(stores, settings), settings));
  const wanted = settings.workers;
  if (workers && wanted && (wanted.kind !== 'zookeeper' || planted)) {
    await findings.check('workers', RETRY, () => checkWorkers(workers.slots, wanted));
  }
  const witness = tree && planted ? new ZooKeeperWitness(tree.nodes, async () => {}) : undefined;
  if (primary) await findings.check('keys', RETRY, () => checkKeys(primary.counters, witness, warm));
}

/** From the counter store or, with ZooKeeper alone, from this host. */
async function rememberedTree({ primary, tree }: Stores, settings: StoreSettings): Promise<TreeMemory> {
  if (primary) return recall(primary.facts, TREE_FACT);
  if (!tree || settings.counters || !hasEmbeddedStore(settings.dataDir)) return {};
  const local = await (await import('../stores/embedded/open.js')).openEmbedded(settings.dataDir);
  return recall(local.facts, localTreeFact(tree.nodes.address.label)).finally(local.close);
}
