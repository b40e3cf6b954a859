import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureProgram } from './programs.js';
import { tempDir } from './temp.js';

/** A certificate that is its own authority, for names such as `IP:127.0.0.1` or `DNS:localhost`. */
export function selfSigned(names: string): { certFile: string; keyFile: string; pem: string } {
  const directory = tempDir('tls');
  const certFile = join(directory, 'cert.pem');
  const keyFile = join(directory, 'key.pem');
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test'.split(' ');
  const rest = ['-addext', `subjectAltName=${names}`, '-keyout', keyFile, '-out', certFile];
  execFileSync(ensureProgram('openssl'), [...request, ...rest], { stdio: 'pipe' });
  return { certFile, keyFile, pem: readFileSync(certFile, 'utf8') };
}
