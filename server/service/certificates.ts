import { X509Certificate } from 'node:crypto';
import type { SecureContextOptions, Server } from 'node:tls';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** PEM text. With `clientCa`, every caller must show a certificate that it signed. */
export interface TlsFiles {
  cert: string;
  key: string;
  clientCa: string | undefined;
}

export function certificatesIn(pem: string | undefined): string[] {
  return pem?.match(CERTIFICATE) ?? [];
}

/** What the listeners show and trust. A renewal holds for new connections, and leaves open ones as they are. */
export class Certificates {
  private readonly renewals: (() => void)[] = [];

  constructor(public files: TlsFiles) {}

  /** `fixed` has the server's other options, which a renewal would otherwise clear. */
  keepCurrent(server: Pick<Server, 'setSecureContext'>, fixed: SecureContextOptions = {}): void {
    const renew = (): void => {
      const { cert, key, clientCa } = this.files;
      server.setSecureContext({ ...fixed, cert, key, ca: clientCa });
    };
    this.renewals.push(renew);
    renew();
  }

  renew(files: TlsFiles): void {
    this.files = files;
    for (const renew of this.renewals) renew();
  }

  /** For each file, when the first of its certificates ends. */
  get expiriesMs(): [flag: string, timeMs: number][] {
    const { cert, clientCa } = this.files;
    return Object.entries({ 'tls-cert': cert, 'tls-client-ca': clientCa }).flatMap(([flag, text]) => {
      const ends = certificatesIn(text).map((pem) => Date.parse(new X509Certificate(pem).validTo));
      return ends.length > 0 ? [[flag, Math.min(...ends)] as [string, number]] : [];
    });
  }
}
