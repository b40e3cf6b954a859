import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { type ConnectionOptions, checkServerIdentity } from 'node:tls';
import { ok, type Verdict, warn } from '../doctor/findings.js';
import { SWITCH, type UrlParameters } from './url-parameters.js';

export interface Tls {
  /** PEM text. Without it, the system's authorities are trusted. */
  readonly ca: string | undefined;
  /** How much of the server's certificate is checked. */
  readonly verify: 'nothing' | 'authority' | 'host';
}

type Mode = Tls['verify'] | 'off';

/** MySQL's words and PostgreSQL's. Whoever only prefers TLS gets it too, since it is never dropped in silence. */
const MODES: Record<string, Mode> = {
  ...{ disabled: 'off', disable: 'off' },
  ...{ preferred: 'nothing', prefer: 'nothing', allow: 'nothing', required: 'nothing', require: 'nothing' },
  ...{ 'no-verify': 'nothing', trust: 'nothing' },
  ...{ 'verify-ca': 'authority', 'verify-identity': 'host', 'verify-full': 'host' },
};

const SWITCHES: Record<string, boolean | 'nothing'> = {
  ...SWITCH,
  ...{ 'skip-verify': 'nothing', preferred: 'nothing', require: 'nothing' },
  ...{ '{"rejectUnauthorized":true}': true, '{"rejectUnauthorized":false}': 'nothing' },
};

/** What a URL asks of TLS, in any of the common drivers' spellings. Undefined means none. */
export function tlsOf(parameters: UrlParameters, givenCa: string | undefined, byScheme = false): Tls | undefined {
  const mode = parameters.choose('sslmode', MODES);
  const switches = ['ssl', 'usessl', 'tls'].map((name) => parameters.choose(name, SWITCHES));
  const required = parameters.choose('requiressl', SWITCH);
  const verifies = [
    parameters.choose('verifyservercertificate', SWITCH),
    parameters.choose('trustservercertificate', { true: false, false: true }),
    parameters.choose('sslaccept', { strict: true, accept_invalid_certs: false }),
    parameters.choose('sslcertreqs', { required: true, none: false }),
  ];
  const caFile = parameters.take('sslrootcert', 'sslca', 'serversslcert');

  const wishes = [byScheme, required, givenCa !== undefined, caFile, mode && mode !== 'off', ...switches, ...verifies];
  if (!wishes.some(Boolean)) return undefined;
  if (mode === 'off' || switches.includes(false)) {
    throw parameters.refusal('turns TLS off, yet another parameter or a certificate authority asks for it');
  }
  const ca = givenCa ?? readCa(parameters, caFile);
  const lax = mode ? mode === 'nothing' : switches.includes('nothing') || verifies.includes(false);
  if (lax && !verifies.includes(true) && caFile !== 'system') return { ca, verify: ca ? 'authority' : 'nothing' };
  // The system's authorities sign for anyone, so there only the name tells the server from an impostor.
  return { ca, verify: mode === 'authority' && ca ? 'authority' : 'host' };
}

/** Node's options for a connection to `host`. */
export function tlsOptions({ ca, verify }: Tls, host?: string): ConnectionOptions {
  return {
    ca,
    rejectUnauthorized: verify !== 'nothing',
    servername: host && !isIP(host) ? host : undefined,
    checkServerIdentity: (name, certificate) =>
      verify === 'host' ? checkServerIdentity(host ?? name, certificate) : undefined,
  };
}

/** The doctor's word on a store that has answered. */
export function judgeTls(label: string, tls: Tls | undefined): Verdict {
  if (tls?.verify !== 'nothing') return ok(`${label} answers, ${tls ? 'over' : 'without'} TLS`);
  return warn(
    `${label} answers over TLS, but its URL does not have its certificate checked`,
    "name the certificate's authority with the store's -tls-ca flag, or put sslmode=verify-full in the URL",
  );
}

function readCa(parameters: UrlParameters, file: string | undefined): string | undefined {
  if (file === undefined || file === 'system') return undefined;
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    throw parameters.refusal(`names a certificate authority that cannot be read: ${(error as Error).message}`);
  }
}
