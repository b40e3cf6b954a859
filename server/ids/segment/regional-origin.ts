import { describeSpec } from '../format/spec.js';
import type { ActiveKey } from './active-key.js';
import { isRegion } from './region.js';

/**
 * What a client needs to mix a key's IDs from several regions, or undefined if the key is not regional.
 * The definition has all that decides what the IDs look like, and nothing that regions may set for themselves.
 */
export function regionalOrigin(key: ActiveKey | undefined): { keyDefinition: string; region: number } | undefined {
  const share = key?.numbering.share.region;
  if (!key || !share) return undefined;
  const { kind, format, region } = key.record;
  const parts = [
    `${share.count} regions`,
    isRegion(region) && region.above && `above ${region.above}`,
    kind.type,
    // The ends of a key that resets follow from its format.
    kind.type === 'scrambled' && !key.period && `from ${kind.first} to ${kind.last}`,
    format && describeSpec(format),
  ];
  return { keyDefinition: parts.filter(Boolean).join(', '), region: share.index };
}
