import * as z from 'zod/mini';
import { LeafmintError } from '../../../core/errors.js';
import type { Mark, Witness } from '../../ids/segment/witness.js';
import { Flag } from './native.js';
import { type Nodes, parseNode } from './nodes.js';
import { MARKS } from './tree.js';

const markSchema = z.object({ value: z.string().check(z.regex(/^\d+$/)), form: z.string() });

/** One node for each key's mark. An ephemeral child asks for a turn, and shows in the stat of every read. */
export class ZooKeeperWitness implements Witness {
  constructor(
    private readonly nodes: Nodes,
    /** Fails unless the tree can be trusted. It goes with every read, since a wipe looks like a key with no mark. */
    private readonly verifyTree: () => Promise<unknown>,
  ) {}

  async read(name: string): Promise<Mark | undefined> {
    const [, node] = await Promise.all([this.verifyTree(), this.nodes.get(pathOf(name))]);
    if (!node) {
      if (await this.nodes.get(MARKS)) return undefined;
      throw new LeafmintError('FAILED_PRECONDITION', 'the marks in ZooKeeper were deleted: run `leafmint reseed`');
    }
    const { value, form } = parseNode(pathOf(name), node, markSchema);
    return { value: BigInt(value), form, version: node.version, priorityAsked: node.hasChildren };
  }

  swap(name: string, seen: Mark | undefined, { value, form }: Pick<Mark, 'value' | 'form'>): Promise<boolean> {
    return this.nodes.swap(pathOf(name), seen?.version, JSON.stringify({ value: String(value), form }));
  }

  async askPriority(name: string): Promise<boolean> {
    return (await this.nodes.create(`${pathOf(name)}/turn`, '', Flag.EPHEMERAL)) !== undefined;
  }

  endPriority(name: string): Promise<void> {
    return this.nodes.delete(`${pathOf(name)}/turn`);
  }
}

/** The prefix and the encoding make any key, "." included, one plain name. */
function pathOf(name: string): string {
  return `${MARKS}/key-${encodeURIComponent(name)}`;
}
