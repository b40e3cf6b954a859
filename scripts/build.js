// Compiles into an empty dist/, unless dist/ is exactly what the last build made of these sources.
// npm runs this on every install and every `npx leafmint`, so it is plain JavaScript and quick to do nothing.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const WATCHED = ['package.json', 'package-lock.json', 'tsconfig.json', 'core', 'client', 'server', 'dist'];
const PAGE = 'server/monitoring/page';
const STAMP = join('dist', '.stamp');

function filesOf(path) {
  if (path === STAMP || !existsSync(path)) return [];
  return statSync(path).isDirectory() ? readdirSync(path).flatMap((name) => filesOf(join(path, name))) : [path];
}

function fingerprint() {
  const hash = createHash('sha256');
  for (const path of WATCHED.flatMap(filesOf)) hash.update(`\0${path}\0`).update(readFileSync(path));
  return hash.digest('hex');
}

if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== fingerprint()) {
  if (!existsSync('node_modules/typescript')) {
    // `npm pack` and a global install run this with nothing installed here. The install runs it again, with the compiler.
    const local = Object.entries(process.env).filter(
      ([name]) => !/^npm_config_(global|location|dry_run|json)$/i.test(name),
    );
    if (process.env.LEAFMINT_SETTING_UP) throw new Error('`npm run setup` did not install TypeScript');
    const env = { ...Object.fromEntries(local), LEAFMINT_SETTING_UP: '1' };
    process.exit(spawnSync('npm run setup', { shell: true, stdio: ['ignore', 2, 2], env }).status ?? 1);
  }
  rmSync('dist', { recursive: true, force: true });
  if (spawnSync('tsc', { shell: true, stdio: 'inherit' }).status !== 0) process.exit(1);
  cpSync(PAGE, join('dist', PAGE), { recursive: true, filter: (path) => !path.endsWith('.ts') });
  chmodSync(JSON.parse(readFileSync('package.json', 'utf8')).bin.leafmint, 0o755);
  writeFileSync(STAMP, fingerprint());
}
