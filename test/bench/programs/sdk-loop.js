// Times one way of drawing IDs in a process of its own, so that no other has shaped the JIT's code.
// Usage: sdk-loop.js WAY SECONDS ADDRESSES KEY [SIZE]. A way that starts with "bare" counts by itself, as a baseline.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { LeafmintClient } from 'leafmint/client';

const [way, seconds, addresses, key, sizeText = '1'] = process.argv.slice(2);
const size = Number(sizeText);
const client = new LeafmintClient({ addresses: addresses.split(',') });
const source = key === '@snowflake' ? client.snowflake() : client.segment(key);
const first = await source.next();
/** IDs between two turns of the event loop, in which refills arrive. */
const SPELL = key === '@snowflake' ? 20_000 : 200_000;

class BareNumber {
  value = way === 'bareNumber' ? Number(first) : 0;
  next() {
    return this.value++;
  }
}

class BareBigint {
  value = first;
  next() {
    return this.value++;
  }
  async nextAsync() {
    return this.value++;
  }
}

const [bareNumber, bareBigint] = [new BareNumber(), new BareBigint()];

function repeated(id) {
  throw new Error(`${id} came twice in a row`);
}

/** Each ID is compared with the one before, so that the compiler cannot drop it. */
function spellOf(tryNext) {
  return () => {
    let previous = tryNext();
    if (previous === undefined) return 0;
    for (let drawn = 1; drawn < SPELL; drawn++) {
      const id = tryNext();
      if (id === undefined) return drawn;
      if (id === previous) repeated(id);
      previous = id;
    }
    return SPELL;
  };
}

function awaitedSpellOf(next, calls) {
  return async () => {
    let previous = await next();
    for (let call = 1; call < calls; call++) {
      const id = await next();
      if (id === previous) repeated(id);
      previous = id;
    }
    return calls;
  };
}

async function takeSpell() {
  let drawn = 0;
  for (let previous = 0n; drawn < SPELL; drawn += size) {
    const ids = await source.take(size);
    if (ids.length !== size || ids[0] === previous) repeated(ids[0]);
    previous = ids[size - 1];
  }
  return drawn;
}

async function crowdSpell() {
  const callers = Array.from(
    { length: size },
    awaitedSpellOf(() => source.next(), 20),
  );
  return (await Promise.all(callers)).reduce((sum, drawn) => sum + drawn);
}

const spell = {
  bareNumber: spellOf(() => bareNumber.next()),
  bareBigint: spellOf(() => bareBigint.next()),
  bareAsync: awaitedSpellOf(() => bareBigint.nextAsync(), SPELL),
  tryNextNumber: spellOf(() => source.tryNextNumber()),
  tryNext: spellOf(() => source.tryNext()),
  tryNextString: spellOf(() => source.tryNextString()),
  nextString: awaitedSpellOf(() => source.nextString(), SPELL),
  next: awaitedSpellOf(() => source.next(), SPELL),
  take: takeSpell,
  crowd: crowdSpell,
}[way];

async function rateOver(durationMs) {
  const startedMs = performance.now();
  let drawn = 0;
  while (performance.now() - startedMs < durationMs) {
    drawn += await spell();
    await yieldToEventLoop();
  }
  return (drawn * 1_000) / (performance.now() - startedMs);
}

await rateOver(500);
console.log(JSON.stringify({ rate: await rateOver(seconds * 1_000) }));
await client.close();
