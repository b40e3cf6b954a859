import { X509Certificate } from 'node:crypto';
import { constants, existsSync, statSync } from 'node:fs';
import { readAccessPolicy, readTls } from '../app/access-settings.js';
import { type StoreChoice, storeSecretFiles } from '../app/store-settings.js';
import type { ServeFlags } from '../cli/serve-flags.js';
import { Access } from '../service/access.js';
import { certificatesIn } from '../service/certificates.js';
import { fail, ok, orOk, type Verdict, warn } from './findings.js';

const DAY_MS = 86_400_000;
const RENEW_WITHIN_DAYS = 30;

export async function checkAccess(flags: ServeFlags): Promise<Verdict[]> {
  const policy = await readAccessPolicy(flags);
  const { anonymous, hasTokens } = new Access(policy);
  const exposed = !policy.loopback;
  const secretFiles = [flags.adminTokenFile, flags.clientTokenFile, ...storeSecretFiles(flags), flags.tlsKey];
  const problems = [
    exposed && hasTokens && !flags.tlsCert && warn('tokens travel in the clear', 'give --tls-cert and --tls-key'),
    !anonymous?.rights.admin &&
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

export function checkCertificates(flags: ServeFlags, stores: readonly StoreChoice[]): Verdict[] {
  const tls = readTls(flags);
  const storeCas = Object.fromEntries(stores.map(({ kind, address }) => [`the CA of ${kind.name}`, address.tlsCa]));
  const files = { '--tls-cert': tls?.cert, '--tls-client-ca': tls?.clientCa, ...storeCas };
  return Object.entries(files).flatMap(([flag, text]) =>
    certificatesIn(text).map((pem) => judgeCertificate(flag, pem)),
  );
}

function judgeCertificate(flag: string, pem: string): Verdict {
  const remedy = `renew it, and ${flag.startsWith('--') ? 'send each server SIGHUP' : 'restart the servers one at a time'}`;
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
