import { createRequire } from 'node:module';

export const { version: VERSION } = createRequire(import.meta.url)('leafmint/package.json') as { version: string };
