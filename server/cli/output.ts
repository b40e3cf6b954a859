import { fail } from './failure.js';
import { printable } from './printable.js';

export interface OutputFlags {
  json?: boolean;
}

type Value = string | number | boolean;

/** Settles once the text is written, so that a slow reader slows the command and memory stays flat. */
export function print(text: string | Uint8Array): Promise<void> {
  if (!process.stdout.listeners('error').includes(endOnWriteError)) process.stdout.on('error', endOnWriteError);
  return new Promise((resolve) => {
    process.stdout.write(text, (error) => (error ? endOnWriteError(error) : resolve()));
  });
}

/** A reader that has seen enough, such as `head`, is no failure. */
function endOnWriteError(error: NodeJS.ErrnoException): never {
  if (error.code === 'EPIPE') process.exit();
  fail(`cannot write the output: ${error.message}`);
}

/** A remark for the person, kept out of the results. */
export function note(text: string): void {
  console.error(printable(text));
}

export function printJson(value: unknown): Promise<void> {
  return print(`${printable(JSON.stringify(value))}\n`);
}

/** One JSON array, written a batch at a time. It is closed even when a later batch fails. */
export async function printJsonArray(batches: AsyncIterable<readonly unknown[]>): Promise<void> {
  let opened = false;
  try {
    for await (const batch of batches) {
      if (batch.length === 0) continue;
      await print((opened ? ',\n' : '[') + printable(JSON.stringify(batch)).slice(1, -1));
      opened = true;
    }
    if (!opened) await print('[]\n');
  } finally {
    if (opened) await print(']\n');
  }
}

/** A label and its value on each line. Fields with no value are left out. */
export function printFields(fields: Record<string, Value | undefined>): Promise<void> {
  return printTable(Object.entries(fields).filter((field): field is [string, Value] => (field[1] ?? '') !== ''));
}

/** Aligned columns with no borders, so that each row is one line for grep and awk. */
export async function printTable(rows: readonly (readonly Value[])[]): Promise<void> {
  if (rows.length === 0) return;
  const { default: widthOf } = await import('string-width');
  const texts = rows.map((row) => row.map((value) => printable(String(value))));
  const widths: number[] = [];
  for (const row of texts)
    for (const [at, text] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, widthOf(text));
  const padded = (text: string, at: number): string => text + ' '.repeat((widths[at] ?? 0) - widthOf(text));
  await print(`${texts.map((row) => row.map(padded).join('  ').trimEnd()).join('\n')}\n`);
}

/** The closing part of a command's help. */
export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
