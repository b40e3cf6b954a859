// Names that are part of the stored formats, and that `leafmint doctor` looks for without opening a store.

export const STORE_ID_FACT = 'store-id';
/** The identity of the ZooKeeper tree, or '' once an operator has taken the witness away. */
export const TREE_FACT = 'tree';
export const REDIS_FACTS = 'leafmint:facts';
export const EMBEDDED_FILE = 'leafmint.mdb';

/** With ZooKeeper alone a host remembers the tree by itself, and may know several ensembles. */
export function localTreeFact(address: string): string {
  return `${TREE_FACT} ${address}`;
}
