import { type Findings, ok } from '../../doctor/findings.js';
import type { StoreAddress } from '../kind.js';
import { redisConnections } from './connections.js';
import { checkRole } from './durability.js';
import { REGISTERS } from './registers.js';

const REMEDY = 'check the URL, the password and the network, and that this user may run EVAL on leafmint:*';

export function checkRedis(findings: Findings, address: StoreAddress): Promise<boolean> {
  const { label, pool } = redisConnections(address, checkRole);
  return findings.check('redis', REMEDY, async () => {
    await pool.use((redis) => redis.eval('return 1', 1, REGISTERS)).finally(() => pool.close());
    return ok(`${label} answers, and runs scripts`);
  });
}
