import { LeafmintError } from '../../core/errors.js';
import type { ServeFlags } from '../cli/serve-flags.js';
import type { Access } from '../service/access.js';
import type { Certificates, TlsFiles } from '../service/certificates.js';
import { readAccessPolicy, readTls } from './access-settings.js';
import type { Log } from './log.js';

/** Reads the tokens and the certificates again at each SIGHUP. A fault in the one does not hold the other back. */
export function reloadOnHangup(flags: ServeFlags, access: Access, tls: Certificates | undefined, log: Log): void {
  // On a terminal SIGHUP means that it has closed, so there it still ends the server.
  if (log.forPeople) return;
  const reload = async (what: string, action: () => void | Promise<void>): Promise<void> => {
    try {
      await action();
      log.write('info', `reloaded the ${what}`);
    } catch (error) {
      log.write('error', `kept the old ${what}`, { error: LeafmintError.from(error).message });
    }
  };
  process.on('SIGHUP', () => {
    void reload('tokens', async () => access.adopt(await readAccessPolicy(flags)));
    if (tls) void reload('certificates', () => tls.renew(readTls(flags) as TlsFiles));
  });
}
