import { type ConnectionFlags, withServers } from '../connect.js';
import { FILE_HEAD, textOfKeys } from '../key-file.js';
import { print } from '../output.js';

/** Prints nothing until it has every key, so that a failure never leaves a file that looks whole. */
export async function exportKeys(flags: ConnectionFlags): Promise<void> {
  const parts = [FILE_HEAD];
  await withServers(flags, async (servers) => {
    const request = { pageToken: '' };
    do {
      const page = await servers.askAny((server, wait) => server.call(server.admin, 'exportKeys', request, wait));
      parts.push(textOfKeys(page.keys));
      request.pageToken = page.nextPageToken;
    } while (request.pageToken);
  });
  await print(parts.join(''));
}
