import { X509Certificate } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { BlockList } from 'node:net';
import { createSecureContext } from 'node:tls';
import { LeafmintError } from '../../core/errors.js';
import { readFileOf, readSecretLines } from '../cli/secrets.js';
import type { ServeFlags } from '../cli/serve-flags.js';
import type { AccessPolicy } from '../service/access.js';
import { certificatesIn, type TlsFiles } from '../service/certificates.js';
import { parseTokens } from '../service/tokens.js';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export async function readAccessPolicy(flags: ServeFlags): Promise<AccessPolicy> {
  const admin = readSecretLines('admin-token', flags.adminToken, flags.adminTokenFile);
  const client = readSecretLines('client-token', flags.clientToken, flags.clientTokenFile);
  const hosts = flags.http === 'off' ? [flags.listen.host] : [flags.listen.host, flags.http.host];
  return {
    tokens: [...(admin ? parseTokens(admin, 'admin') : []), ...(client ? parseTokens(client, 'client') : [])],
    loopback: (await Promise.all(hosts.map(isLoopback))).every(Boolean),
    mutualTls: flags.tlsClientCa !== undefined,
    allowAnonymous: flags.allowAnonymous ?? false,
  };
}

export function readTls(flags: ServeFlags): TlsFiles | undefined {
  const cert = readFileOf('tls-cert', flags.tlsCert);
  const key = readFileOf('tls-key', flags.tlsKey);
  const clientCa = readFileOf('tls-client-ca', flags.tlsClientCa);
  if (cert === undefined && key === undefined && clientCa === undefined) return undefined;
  if (!cert || !key) throw new LeafmintError('INVALID_ARGUMENT', 'TLS needs both --tls-cert and --tls-key, not empty');
  usable('--tls-cert and --tls-key', () => createSecureContext({ cert, key }));
  // The text must hold a certificate, and no damaged one, at which OpenSSL would silently stop reading.
  for (const pem of clientCa === undefined ? [] : [clientCa, ...certificatesIn(clientCa)]) {
    usable('--tls-client-ca', () => new X509Certificate(pem));
  }
  return { cert, key, clientCa };
}

function usable(flags: string, load: () => unknown): void {
  try {
    load();
  } catch (cause) {
    const { reason, message } = cause as Error & { reason?: string };
    throw new LeafmintError('INVALID_ARGUMENT', `cannot use ${flags}: ${reason ?? message}`, { cause });
  }
}

async function isLoopback(host: string): Promise<boolean> {
  const addresses = await lookup(host, { all: true }).catch((cause) => {
    throw new LeafmintError('INVALID_ARGUMENT', `cannot listen on ${host}: there is no such host`, { cause });
  });
  return addresses.every(({ address, family }) => LOOPBACK.check(address, family === 6 ? 'ipv6' : 'ipv4'));
}
