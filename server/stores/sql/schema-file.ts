import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { LeafmintError } from '../../../core/errors.js';
import type { Role } from '../kind.js';

/** The CREATE statement of each table that the role needs, by the table's name. `file` is relative to the package. */
export async function readSchemaFile(file: string, role: Role): Promise<Map<string, string>> {
  // The package's root is at a different depth from the sources and from dist/.
  const root = dirname(createRequire(import.meta.url).resolve('leafmint/package.json'));
  const statements = (await readFile(join(root, file), 'utf8')).matchAll(/^CREATE TABLE IF NOT EXISTS `?(\w+)[^;]+/gm);
  const needed = [...statements].filter(([, table]) => role === 'first' || table === 'leafmint_facts');
  return new Map(needed.map(([statement, table]) => [String(table), statement]));
}

/** Says what to do when a table could not be created. */
export function explainMissingTable(error: unknown, table: string, file: string): unknown {
  if (!(error instanceof LeafmintError) || error.retryable) return error;
  const remedy = `apply ${file}, and grant SELECT, INSERT and UPDATE on its tables`;
  return new LeafmintError(error.code, `${error.message}; the table ${table} is missing or hidden: ${remedy}`);
}
