import type { Command } from 'commander';
import { LeafmintError } from '../../../core/errors.js';
import { MAX_UUIDS } from '../../../core/requests.js';
import { wholeNumber } from '../arguments.js';
import { examples, type OutputFlags, print, printJsonArray } from '../output.js';

interface UuidFlags extends OutputFlags {
  version: number;
  count: number;
  namespace?: string;
  name?: string;
  realMac?: boolean;
  domain?: string;
  localId?: number;
}

export function addUuidCommand(program: Command): void {
  program
    .command('uuid')
    .description('print UUIDs; needs no server')
    .option('-v, --version <1-7>', 'the version, as RFC 9562 numbers it', uuidVersion, 4)
    .option('-n, --count <count>', 'how many', wholeNumber(1, Number.MAX_SAFE_INTEGER), 1)
    .option('--namespace <namespace>', 'versions 3 and 5: dns, url, oid, x500 or a UUID')
    .option('--name <text>', 'versions 3 and 5: the name to hash, exactly as given')
    .option('--real-mac', "versions 1 and 6: reveal this host's MAC address instead of using a random node")
    .option('--domain <domain>', 'version 2: person, group or org')
    .option('--local-id <number>', 'version 2: the user, group or organisation number', wholeNumber(0, 2 ** 32 - 1))
    .option('--json', 'print a JSON array')
    .addHelpText(
      'after',
      examples(
        'leafmint uuid                 # random',
        'leafmint uuid -v 7 -n 1000    # sorted by time',
        'leafmint uuid -v 5 --namespace dns --name www.example.com',
        'leafmint uuid -v 2 --domain person --local-id 1000',
      ),
    )
    .action(printUuids);
}

function uuidVersion(text: string): number {
  return wholeNumber(1, 7)(text.replace(/^\s*v/i, ''));
}

async function printUuids(flags: UuidFlags): Promise<void> {
  // The API cannot tell an empty name or the ID 0 from a forgotten one, but the command line can.
  if ((flags.version === 3 || flags.version === 5) && flags.name === undefined) {
    throw new LeafmintError('INVALID_ARGUMENT', `version ${flags.version} needs --namespace and --name`);
  }
  if (flags.version === 2 && flags.localId === undefined) {
    throw new LeafmintError('INVALID_ARGUMENT', 'version 2 needs --domain and --local-id');
  }
  if (flags.json) return printJsonArray(uuidBatches(flags));
  for await (const uuids of uuidBatches(flags)) await print(`${uuids.join('\n')}\n`);
}

async function* uuidBatches(flags: UuidFlags): AsyncGenerator<string[]> {
  const { nextUuids } = await import('../../ids/uuid/generate.js');
  const request = { namespace: '', name: '', realMac: false, domain: '', localId: 0, ...flags };
  for (let left = flags.count; left > 0; left -= MAX_UUIDS) {
    yield await nextUuids({ ...request, count: Math.min(left, MAX_UUIDS) });
  }
}
