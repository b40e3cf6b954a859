import { identify } from '../format.js';
import type { Facts, Store } from '../store.js';
import { EmbeddedCounters } from './counters.js';
import { Environment } from './environment.js';
import { EmbeddedSlots } from './slots.js';

/** Opens the store in `directory`, creating it if need be. It serves the processes of one host. */
export async function openEmbedded(directory: string): Promise<Store> {
  const environment = new Environment(directory);
  const { label, inode } = environment;
  try {
    const facts = factsIn(environment);
    return {
      // A copy goes its own way from the moment it is made, so it must not pass for the original.
      id: `${await identify(facts, label)}-${inode}`,
      label,
      facts,
      counters: new EmbeddedCounters(environment),
      slots: new EmbeddedSlots(environment),
      close: () => environment.close(),
    };
  } catch (error) {
    await environment.close();
    throw error;
  }
}

function factsIn(environment: Environment): Facts {
  const table = environment.table<string>('facts');
  return {
    get: (name) => environment.read(() => table.get(name)),
    put: (name, value) => environment.write(() => void table.putSync(name, value)),
    settle: (name, value) =>
      environment.write(() => {
        const standing = table.get(name);
        if (standing === undefined) table.putSync(name, value);
        return standing ?? value;
      }),
  };
}
