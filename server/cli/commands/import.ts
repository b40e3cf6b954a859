import { type Command, Option } from 'commander';
import type { ImportFlags } from '../../import/import.js';
import type { Source } from '../../import/source.js';
import type { StoreAddress } from '../../stores/kind.js';
import { bigInteger, keyName } from '../arguments.js';
import { examples } from '../output.js';
import { addStoreFlags, addUrlFlag } from '../store-flags.js';

const MYSQL_URL = 'mysql://user:password@host:port/db';
const STORES = '--from-file old.url --mysql-file ids.url --zookeeper zk1:2181';

const HELP = `
Each counter becomes a key, bounded by a range that is first reserved in the counter itself, so its writers can go on.
Run it again to take new counters, and to give a new range to each key that has used half of its own.
Give it the servers' store flags. Exit codes: 0 done, 1 bad arguments or a store is away, 2 a counter was skipped.`;

interface SourceCommand {
  name: string;
  description: string;
  url: string;
  /** The option that names counters. */
  naming: Option;
  examples: string[];
  load(): Promise<new (address: StoreAddress) => Source>;
}

const SOURCES: SourceCommand[] = [
  {
    name: 'leaf',
    description: "take tags over from Leaf's leaf_alloc table, while Leaf runs",
    url: `Leaf's database: ${MYSQL_URL}`,
    naming: new Option('--tag <tags...>', 'only these tags'),
    examples: ['--dry-run', '--tag order', '--fence'],
    load: async () => (await import('../../stores/mysql/leaf-table.js')).LeafTable,
  },
  {
    name: 'auto-increment',
    description: "take over the AUTO_INCREMENT of a MySQL database's tables, while they take inserts",
    url: `the tables' database: ${MYSQL_URL}`,
    naming: new Option('--table <tables...>', 'only these tables'),
    examples: ['--dry-run', '--table orders --as order', '--fence'],
    load: async () => (await import('../../stores/mysql/auto-increment.js')).AutoIncrementTables,
  },
  {
    name: 'redis',
    description: 'take over Redis keys, while their writers INCR them',
    url: "the keys' database: redis://user:password@host:port/0",
    naming: new Option('--key <keys...>', 'the Redis keys').makeOptionMandatory(),
    examples: ['--key order:id user:id', '--key order:id --as order --fence'],
    load: async () => (await import('../../stores/redis/incr-counters.js')).IncrCounters,
  },
];

export function addImportCommands(program: Command): void {
  const parent = program.command('import').description('take counters over from Leaf, AUTO_INCREMENT or Redis');
  for (const source of SOURCES) addSource(parent.command(source.name).description(source.description), source);
}

function addSource(command: Command, { name, url, naming, examples: shown, load }: SourceCommand): void {
  addUrlFlag(command, 'from', url);
  command.addOption(naming);
  // Leaf's callers ask for a key by its tag.
  if (name !== 'leaf') {
    command
      .option('--as <key>', "the key's name, if it is not to be the counter's", keyName)
      .option('--trust-source', 'state that the source will not give a reserved ID, though its settings allow it');
  }
  command
    .option('--reserve <n>', 'IDs for each key (default: a billion, or a tenth of what is left)', bigInteger)
    .option('--fence', 'reserve all that is left: the old writers get no more, and the key is no longer bounded')
    .addOption(
      new Option('--unfence', 'the way back: bound the key again, and let them go on above it').conflicts('fence'),
    )
    .option('--adopt', 'also take a key that is not from this import, whose earlier IDs may be among the old ones')
    .option('--dry-run', 'say what would be done, and change nothing')
    .option('--json', 'print a JSON array, with an entry for each counter');
  addStoreFlags(command)
    .addHelpText('after', HELP)
    .addHelpText('after', examples(...shown.map((rest) => `leafmint import ${name} ${STORES} ${rest}`)))
    .action(async (flags: ImportFlags) => {
      const [{ runImport }, OldSource] = await Promise.all([import('../../import/import.js'), load()]);
      await runImport((address) => new OldSource(address), command.getOptionValue(naming.attributeName()), flags);
    });
}
