import type {
  KeyDefinition as Message,
  KeyDefinition__Output as Received,
} from '../../core/generated/leafmint/v1/KeyDefinition.js';
import type { KeyDefinition } from '../ids/segment/key-definitions.js';

export function definitionFrom({
  appkey,
  start,
  maxIndex,
  step,
  maxStep,
  regionalAbove,
  ...rest
}: Received): KeyDefinition {
  const big = (text: string | undefined): bigint | undefined => (text === undefined ? undefined : BigInt(text));
  const small = (text: string | undefined): number | undefined => (text === undefined ? undefined : Number(text));
  return {
    ...rest,
    name: appkey,
    start: big(start),
    max: big(maxIndex),
    step: small(step),
    maxStep: small(maxStep),
    regionalAbove: big(regionalAbove),
  };
}

export function definitionMessage({ name, start, max, regionalAbove, ...rest }: KeyDefinition): Message {
  return {
    ...rest,
    appkey: name,
    start: start?.toString(),
    maxIndex: max?.toString(),
    regionalAbove: regionalAbove?.toString(),
  };
}
