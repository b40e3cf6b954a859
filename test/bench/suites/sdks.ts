// Each SDK has a program that takes ADDRESS KEY THREADS SECONDS, warms up, and draws single IDs for that long, refills
// included. KEY may be @snowflake, or @bare for a plain counter. It prints IDs a second, and then, if its language can
// tell, the bytes allocated for each ID.
import { step } from '../../support/checkout.js';
import { goProgram, javaProgram, type Program, pythonProgram } from '../../support/sdks.js';
import { BOTH_CORES, LOAD_CORE, onCores } from '../cores.js';
import type { Contender, Report } from '../report.js';
import type { Rig } from '../rig.js';

/** The smallest object has eight bytes, so under this much the drawing of an ID allocates nothing. */
const MOST_BYTES_PER_ID = 0.1;

export async function sdks(report: Report, rig: Rig): Promise<void> {
  const { address } = await rig.server((await rig.fleet()).args, [
    { appkey: 'plain' },
    { appkey: 'scrambled', scramble: true },
  ]);
  const drawing = (name: string, { command, args, env }: Program, key: string, threads: number): Contender => ({
    name,
    async measure(seconds, warmUp) {
      if (warmUp) return {};
      const words = [command, ...args, address, key, `${threads}`, `${seconds}`];
      const output = await onCores(threads > 1 ? BOTH_CORES : LOAD_CORE, () =>
        step(words, { env: { ...process.env, ...env } }),
      );
      const [rate, bytes] = output.split(' ').map(Number);
      if (key === 'plain' && bytes > MOST_BYTES_PER_ID) throw new Error(`${name} allocates ${bytes} bytes an ID`);
      return { rate };
    },
  });

  const languages = [
    ['Java', await javaProgram('sdks/java/conformance/Bench.java'), 'atomic counter', 0.8, [1, 8]],
    ['Go', await goProgram('leafmint/internal/bench'), 'atomic counter', 0.8, [1, 8]],
    ['Python', await pythonProgram('sdks/python/conformance/bench.py', 'Debian'), 'counter method', 0.5, [1]],
  ] as const;
  for (const [language, program, counter, atLeast, widths] of languages) {
    for (const threads of widths) {
      await report.compare(
        drawing(
          `${language}, plain key, ${threads === 1 ? 'one thread' : `${threads} threads`}`,
          program,
          'plain',
          threads,
        ),
        drawing(`bare ${counter}`, program, '@bare', threads),
        [{ ratioOf: 'rate', atLeast }],
      );
    }
    await report.compare(drawing(`${language}, scrambled key`, program, 'scrambled', 1));
    await report.compare(drawing(`${language}, Snowflake`, program, '@snowflake', 1));
  }
}
