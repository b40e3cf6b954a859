// Packages the Java, Go and Python SDKs, installs each outside the checkout, and builds programs on what was installed.
// No registry is asked: the libraries are Debian's, and for Python also conda-forge's newest.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { ROOT, step } from './checkout.js';
import { ensureCondaEnvironment, ensurePackages, ensureProgram } from './programs.js';
import { cachePath, tempDir } from './temp.js';

export interface Program {
  command: string;
  args: string[];
  env?: NodeJS.ProcessEnv;
}

export type Python = 'Debian' | 'conda-forge';

const LEFTOVERS = /(^|\/)(target|__pycache__|\.\w+_cache)(\/|$)/;
const JARS = [
  ...['api', 'context', 'core', 'netty', 'protobuf', 'protobuf-lite', 'stub'].map((name) => `grpc-${name}`),
  ...['buffer', 'codec', 'codec-http', 'codec-http2', 'common'].map((name) => `netty-${name}`),
  ...['handler', 'handler-proxy', 'resolver', 'tcnative', 'transport'].map((name) => `netty-${name}`),
  ...['gson', 'guava', 'perfmark-api', 'protobuf'],
];

/** Compiles one file against the jar of the SDK, and any further jars of Debian. */
export async function javaProgram(file: string, jars: string[] = []): Promise<Program> {
  const installed = await installJava();
  const jar = join(installed, 'target/leafmint-client-0.1.0.jar');
  const libraries = [jar, ...[...JARS, ...jars].map((name) => `/usr/share/java/${name}.jar`)];
  const classes = await built('java-program', ['sdks/java', file], async (directory) => {
    const strictly = ['--release', '11', '-encoding', 'UTF-8', '-Xlint:all,-path,-classfile', '-Werror'];
    await step(['javac', ...strictly, '-cp', libraries.join(delimiter), '-d', directory, file], { cwd: ROOT });
  });
  const paths = [`-Djava.library.path=${installed}`, '-cp', [classes, ...libraries].join(delimiter)];
  return { command: 'java', args: [...paths, basename(file, '.java')] };
}

async function installJava(): Promise<string> {
  ensureProgram('javac', 'default-jdk-headless');
  ensurePackages(
    ...['maven', 'libmaven-resources-plugin-java', 'libmaven-compiler-plugin-java', 'libmaven-jar-plugin-java'],
    ...['libgrpc-java', 'libprotobuf-java', 'libnetty-java', 'libguava-java', 'libgoogle-gson-java'],
    ...['libperfmark-java', 'libnetty-tcnative-java', 'libnetty-tcnative-jni'],
  );
  return built('java', ['sdks/java/pom.xml', 'sdks/java/src'], async (cwd) => {
    copy('sdks/java', cwd);
    const offline = ['--offline', '--activate-profiles=debian', '-Dmaven.repo.local=/usr/share/maven-repo'];
    await step(['mvn', '--batch-mode', '--quiet', ...offline, 'compile', 'jar:jar'], { cwd });
    // Debian's Netty speaks gRPC's TLS only through OpenSSL, and looks for that binding under another name.
    const [binding] = (await step(['dpkg', '--listfiles', 'libnetty-tcnative-jni'], {})).match(/^.*\.so$/m);
    cpSync(binding, join(cwd, 'libnetty_tcnative.so'));
  });
}

/** Debian ships Go libraries as a GOPATH. This adds one with the SDK and the examples, and says how to run `go` there. */
export async function goWorkspace(): Promise<{ cwd: string; env: NodeJS.ProcessEnv }> {
  ensurePackages('golang-go', 'golang-google-grpc-dev', 'golang-google-protobuf-dev');
  ensurePackages('golang-github-golang-protobuf-1-5-dev');
  const goPath = await built('go', ['sdks/go', 'examples/go'], async (directory) => {
    copy('sdks/go', join(directory, 'src/leafmint'));
    copy('examples/go', join(directory, 'src/example'));
  });
  const env = {
    ...process.env,
    PATH: ['/usr/bin', process.env.PATH].join(delimiter),
    GO111MODULE: 'off',
    GOPATH: [goPath, '/usr/share/gocode'].join(delimiter),
    GOCACHE: cachePath('go-build'),
    CGO_ENABLED: '0',
  };
  return { cwd: join(goPath, 'src'), env };
}

export async function goProgram(importPath: string): Promise<Program> {
  const command = join(tempDir('go'), 'program');
  await step(['go', 'build', '-o', command, importPath], await goWorkspace());
  return { command, args: [] };
}

/** The folder of the newest Python, gRPC, linter and type checker. */
export function condaPython(): string {
  const packages = ['grpcio', 'protobuf', 'mypy', 'ruff', 'types-protobuf', 'sqlalchemy'];
  return join(ensureCondaEnvironment('python-sdk', packages), 'bin');
}

export async function pythonProgram(file: string, python: Python): Promise<Program> {
  ensurePackages('python3-grpcio', 'python3-protobuf', 'python3-build', 'python3-hatchling', 'python3-pip');
  const directory = await built('python', ['sdks/python'], async (cwd) => {
    copy('sdks/python', cwd);
    await step(['/usr/bin/python3', '-m', 'build', '--wheel', '--no-isolation', '--skip-dependency-check'], { cwd });
    const install = [
      'install',
      '--no-index',
      '--no-deps',
      '--target=installed',
      'dist/leafmint-0.1.0-py3-none-any.whl',
    ];
    await step(['/usr/bin/python3', '-m', 'pip', ...install], { cwd });
  });
  return {
    command: python === 'Debian' ? '/usr/bin/python3' : join(condaPython(), 'python'),
    args: [join(ROOT, file)],
    env: { PYTHONPATH: join(directory, 'installed'), PYTHONUTF8: '1' },
  };
}

const builds = new Map<string, Promise<string>>();

/** A folder that `build` fills once for each content of the sources, and that later runs find again. */
function built(name: string, sources: string[], build: (directory: string) => Promise<void>): Promise<string> {
  const hash = createHash('sha256');
  for (const file of ['test/support/sdks.ts', ...sources].flatMap(filesIn)) {
    hash.update(file).update(readFileSync(join(ROOT, file)));
  }
  const directory = cachePath(`sdk-${name}-${hash.digest('hex').slice(0, 16)}`);
  const fill = async () => {
    if (existsSync(directory)) return directory;
    const draft = mkdtempSync(`${directory}-`);
    try {
      await build(draft);
      // Another test process may have been quicker.
      if (!existsSync(directory)) renameSync(draft, directory);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
    return directory;
  };
  if (!builds.has(directory)) builds.set(directory, fill());
  return builds.get(directory);
}

function filesIn(path: string): string[] {
  if (basename(path).includes('.')) return [path];
  return readdirSync(join(ROOT, path), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name).slice(ROOT.length))
    .filter((file) => !LEFTOVERS.test(file))
    .sort();
}

function copy(from: string, to: string): void {
  mkdirSync(to, { recursive: true });
  cpSync(join(ROOT, from), to, { recursive: true, filter: (path) => !LEFTOVERS.test(path.slice(ROOT.length)) });
}
