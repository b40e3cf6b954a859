import type { Access } from '../service/access.js';
import { textOfQuota } from '../service/quota.js';
import type { TokenStatus } from './page/status.js';

const KEYS_SHOWN = 10;

/** Each name's use of this process, the busiest first. A server that has no tokens has nobody to tell apart. */
export function tokenUse({ hasTokens, accounts }: Access): TokenStatus[] {
  return [...(hasTokens ? accounts.values() : [])].sort(busiestFirst).map((account) => ({
    name: account.name,
    issued: String(account.issued),
    refusedTotal: account.refused,
    keys: Array.from(account.byKey, ([name, { issued }]) => ({ name, issued }))
      .sort(busiestFirst)
      .slice(0, KEYS_SHOWN)
      .map(({ name, issued }) => ({ name, issued: String(issued) })),
    quotas: Array.from(account.buckets, ([name, { quota, left }]) => ({
      name,
      limit: textOfQuota(quota),
      used: 1 - left / quota.ids,
    })),
  }));
}

function busiestFirst(a: { issued: number }, b: { issued: number }): number {
  return b.issued - a.issued;
}
