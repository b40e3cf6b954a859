// Packs the built SDK on its own, as leafmint-client-VERSION.tgz in the current directory.
import { execSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const SDK_DEPENDENCIES = ['@grpc/grpc-js', '@grpc/proto-loader'];

const { version, license, type, engines, exports, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const entry = exports['./client'];
const manifest = {
  name: 'leafmint-client',
  version,
  description: 'The SDK of Leafmint: unique 64-bit IDs, leased ahead and served from memory',
  license,
  type,
  engines,
  main: entry.default,
  types: entry.types,
  exports: { '.': entry, './proto/*': exports['./proto/*'], './package.json': './package.json' },
  dependencies: Object.fromEntries(SDK_DEPENDENCIES.map((name) => [name, dependencies[name]])),
};

// The manual's other pages are not in this package, so links to them become plain text.
const readme = readFileSync('docs/sdk.md', 'utf8')
  .replaceAll("'leafmint/client'", "'leafmint-client'")
  .replace(/\[([^\]]+)\]\([\w./-]+\.md[^)]*\)/g, '$1');

const staging = mkdtempSync(join(tmpdir(), 'leafmint-client-'));
try {
  for (const path of ['dist/core', 'dist/client', 'proto', 'LICENSE'])
    cpSync(path, join(staging, path), { recursive: true });
  writeFileSync(join(staging, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
  writeFileSync(join(staging, 'README.md'), readme);
  execSync(`npm pack --loglevel=warn "${staging}"`, { stdio: 'inherit' });
} finally {
  rmSync(staging, { recursive: true, force: true });
}
