import * as z from 'zod/mini';
import {
  type ListedSlot,
  type Slot,
  type SlotState,
  type SlotStore,
  UNUSED_SLOT,
} from '../../ids/snowflake/slot-store.js';
import { Flag } from './native.js';
import { type Nodes, parseNode } from './nodes.js';
import { ALIVE, type Tree, WORKERS } from './tree.js';

const PREFIX = `${WORKERS}/worker-`;
const SLOT_NAME = /^worker-(\d{10})$/;
const CALLS_AT_ONCE = 500;

const stateSchema = z.object({
  holder: z.string(),
  name: z.string(),
  fromMs: z.number(),
  untilMs: z.number(),
  renewedMs: z.number(),
});

/** A worker ID is the suffix of a persistent-sequential node, whose data is the slot's state. */
export class ZooKeeperSlots implements SlotStore {
  private readonly nodes: Nodes;
  /** This process's ephemeral node. It goes with the session, so every renewal looks for it. */
  private presence: { id: number; path: string } | undefined;

  constructor(private readonly tree: Tree) {
    this.nodes = tree.nodes;
  }

  now(): Promise<number> {
    return this.tree.now();
  }

  async list(): Promise<ListedSlot[]> {
    const [ids, present = []] = await Promise.all([this.ids(), this.nodes.children(ALIVE)]);
    const aliveIds = new Set(present.map((name) => Number.parseInt(name, 10)));
    const slots: ListedSlot[] = [];
    for (let at = 0; at < ids.length; at += CALLS_AT_ONCE) {
      for (const slot of await Promise.all(ids.slice(at, at + CALLS_AT_ONCE).map((id) => this.read(id)))) {
        if (slot) slots.push({ ...slot, alive: slot.holder !== '' && aliveIds.has(slot.id) });
      }
    }
    return slots;
  }

  async read(id: number): Promise<Slot | undefined> {
    const node = await this.nodes.get(pathOf(id));
    return node && { ...parseNode(pathOf(id), node, stateSchema), id, version: node.version };
  }

  async growTo(id: number): Promise<void> {
    // A node starts unused, so a create whose reply is lost only leaves a free slot behind.
    const create = (): Promise<unknown> => this.nodes.create(PREFIX, JSON.stringify(UNUSED_SLOT), Flag.SEQUENTIAL);
    for (let highest = await this.highestId(); highest < id; highest = await this.highestId()) {
      // Small steps, because nodes that race here each take one, and numbers can never be given back.
      await Promise.all(Array.from({ length: Math.ceil(Math.min(id - highest, CALLS_AT_ONCE) / 50) }, create));
    }
  }

  async swap(seen: Slot, next: SlotState): Promise<boolean> {
    if (!(await this.nodes.swap(pathOf(seen.id), seen.version, JSON.stringify(stateSchema.parse(next))))) return false;
    await this.showPresence(next.holder === '' ? undefined : seen.id).catch(() => {}); // It is only a hint.
    return true;
  }

  private async showPresence(id: number | undefined): Promise<void> {
    const shown = this.presence;
    if (shown && shown.id === id && (await this.nodes.get(shown.path))) return;
    this.presence = undefined;
    if (shown) await this.nodes.delete(shown.path);
    if (id === undefined) return;
    const path = await this.nodes.create(`${ALIVE}/${id}-`, '', Flag.EPHEMERAL | Flag.SEQUENTIAL);
    if (path) this.presence = { id, path };
  }

  private async highestId(): Promise<number> {
    return (await this.ids()).at(-1) ?? -1;
  }

  private async ids(): Promise<number[]> {
    const names = await this.nodes.children(WORKERS);
    if (!names) throw this.tree.forgetful();
    return names.flatMap((name) => SLOT_NAME.exec(name)?.slice(1).map(Number) ?? []).sort((a, b) => a - b);
  }
}

function pathOf(id: number): string {
  return PREFIX + String(id).padStart(10, '0');
}
