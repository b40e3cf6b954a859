import { LeafmintError } from '../../../core/errors.js';
import type { Store } from '../../fleet/store.js';
import type { StoreAddress } from '../kind.js';
import { parseAddress } from './address.js';
import { Nodes } from './nodes.js';
import { ZooKeeperRegisters } from './registers.js';

/** The nodes under one root of an ensemble. */
export function openZooKeeper({ url, auth }: StoreAddress): Store {
  const nodes = new Nodes(parseAddress(url), auth);
  const label = `ZooKeeper at ${nodes.address.label}`;
  return {
    label,
    place: `zookeeper://${nodes.address.label}`,
    local: false,
    registers: new ZooKeeperRegisters(nodes),
    async prepare() {
      await nodes.createRoot();
      const children = auth ? await nodes.children('') : [];
      await Promise.all(['', ...(children ?? []).map((child) => `/${child}`)].map((path) => nodes.protect(path)));
    },
    /** ZooKeeper tells its time only as that of a write. */
    async now() {
      const stat = await nodes.set('', '');
      if (stat) return stat.mtime.getTime();
      throw new LeafmintError('FAILED_PRECONDITION', `${label} is empty`);
    },
    serverId: async () => `zookeeper ${nodes.address.label.split('/')[0]}`,
    hazards: async () => [],
    close: async () => nodes.close(),
  };
}
