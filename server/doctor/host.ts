import { X509Certificate } from 'node:crypto';
import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { readAccessPolicy, readTls } from '../app/access-settings.js';
import type { ServeFlags } from '../cli/serve-flags.js';
import { Access } from '../service/access.js';
import { fail, ok, orOk, type Verdict, warn } from './findings.js';

const DAY_MS = 86_400_000;
const RENEW_WITHIN_DAYS = 30;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
/** By the numbers that Linux gives them. */
const UNFIT_FILE_SYSTEMS = new Map([
  [0x01021994, 'in memory (tmpfs)'],
  [0x794c7630, "in a container's own layer (overlayfs)"],
  [0x6969, 'on NFS, whose locks cannot be relied on'],
]);

export async function checkAccess(flags: ServeFlags): Promise<Verdict[]> {
  const policy = await readAccessPolicy(flags);
  const { anonymous, hasTokens } = new Access(policy);
  const exposed = !policy.loopback;
  const secretFiles = [
    flags.adminTokenFile,
    flags.clientTokenFile,
    flags.mysqlFile,
    flags.redisFile,
    flags.zookeeperAuthFile,
    flags.tlsKey,
  ];
  const problems = [
    exposed && hasTokens && !flags.tlsCert && warn('tokens travel in the clear', 'give --tls-cert and --tls-key'),
    !anonymous?.admin &&
      !policy.tokens.some(([, rights]) => rights.admin) &&
      warn('nobody can manage keys through this server', 'give --admin-token-file'),
    ...secretFiles.map(
      (file) => !!file && isWorldReadable(file) && warn(`every user may read ${file}`, 'chmod o-r it'),
    ),
  ];
  return orOk(problems, `${policy.tokens.length} tokens, listening ${exposed ? 'beyond' : 'on'} loopback`);
}

function isWorldReadable(file: string): boolean {
  return existsSync(file) && (statSync(file).mode & constants.S_IROTH) !== 0;
}

/** `mysqlCa` is PEM text. */
export function checkCertificates(flags: ServeFlags, mysqlCa: string | undefined): Verdict[] {
  const tls = readTls(flags);
  const files = { '--tls-cert': tls?.cert, '--tls-client-ca': tls?.clientCa, '--mysql-tls-ca': mysqlCa };
  return Object.entries(files).flatMap(([flag, text]) =>
    (text?.match(CERTIFICATE) ?? []).map((pem) => judgeCertificate(flag, pem)),
  );
}

function judgeCertificate(flag: string, pem: string): Verdict {
  const remedy = 'renew it, and restart the servers one at a time';
  try {
    const { validFrom, validTo } = new X509Certificate(pem);
    if (Date.parse(validFrom) > Date.now()) return fail(`${flag} is not valid until ${validFrom}`, 'check the clock');
    const daysLeft = (Date.parse(validTo) - Date.now()) / DAY_MS;
    if (daysLeft <= 0) return fail(`${flag} expired on ${validTo}`, remedy);
    const message = `${flag} expires on ${validTo}`;
    return daysLeft < RENEW_WITHIN_DAYS ? warn(message, remedy) : ok(message);
  } catch {
    return fail(`${flag} holds a damaged certificate`, 'copy the PEM file again');
  }
}

export function checkDataDir(dataDir: string): Verdict {
  let nearest = dataDir;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const remedy = 'give a --data-dir on a lasting local disk, which this user can write';
  if (!statSync(nearest).isDirectory()) return fail(`${nearest} is not a directory`, remedy);
  try {
    accessSync(nearest, constants.W_OK | constants.X_OK);
  } catch {
    return fail(`this user cannot write in ${nearest}`, remedy);
  }
  const { type, bavail } = statfsSync(nearest);
  if (bavail === 0) return fail(`the disk of ${dataDir} is full`, 'free some space');
  const unfit = UNFIT_FILE_SYSTEMS.get(type);
  return unfit ? warn(`${dataDir} is ${unfit}; if it is lost, IDs repeat`, remedy) : ok(`${dataDir} can be written`);
}
