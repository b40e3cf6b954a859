import type { Findings } from '../../doctor/findings.js';
import type { StoreAddress } from '../kind.js';
import { judgeTls } from '../url-tls.js';
import { poolOf } from './connections.js';
import { REGISTERS } from './registers.js';
import { targetOf } from './target.js';

export function checkRedis(findings: Findings, address: StoreAddress): Promise<boolean> {
  const target = targetOf(address);
  const pool = poolOf(target);
  return findings.check('redis', "check the URL, the password, the network and the user's rights", async () => {
    await pool.use((redis) => redis.eval('return 1', 1, REGISTERS)).finally(() => pool.close());
    return judgeTls(target.label, target.tls);
  });
}
