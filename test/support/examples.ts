// Builds the programs in examples/ on Debian's gRPC libraries. Each takes a key and a count.
import { cpSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { step } from './checkout.js';
import { ensurePackages } from './programs.js';
import { cachePath, tempDir } from './temp.js';

export interface Example {
  command: string;
  args: string[];
  env?: NodeJS.ProcessEnv;
}

/** Debian's libraries are for Debian's own Python, Go and Java. */
const DEBIAN_FIRST = { ...process.env, PATH: ['/usr/bin', process.env.PATH].join(delimiter) };

const JARS = [
  ...['api', 'context', 'core', 'netty', 'protobuf', 'protobuf-lite', 'stub'].map((name) => `grpc-${name}`),
  ...['buffer', 'codec', 'codec-http', 'codec-http2', 'common'].map((name) => `netty-${name}`),
  ...['handler', 'handler-proxy', 'resolver', 'transport'].map((name) => `netty-${name}`),
  ...['geronimo-annotation-1.3-spec', 'gson', 'guava', 'perfmark-api', 'protobuf'],
].map((name) => `/usr/share/java/${name}.jar`);

export async function buildPython(checkout: string): Promise<Example> {
  ensurePackages('python3-grpcio', 'python3-grpc-tools', 'python3-protobuf', 'python3-pkg-resources');
  const cwd = join(checkout, 'examples/python');
  await step(['./generate.sh'], { cwd, env: DEBIAN_FIRST });
  return { command: '/usr/bin/python3', args: [join(cwd, 'main.py')] };
}

export async function buildGo(checkout: string): Promise<Example> {
  ensurePackages(
    ...['golang-go', 'golang-google-grpc-dev', 'golang-google-protobuf-dev', 'golang-github-golang-protobuf-1-5-dev'],
    ...['protobuf-compiler', 'protoc-gen-go', 'protoc-gen-go-grpc'],
  );
  await step(['./generate.sh'], { cwd: join(checkout, 'examples/go'), env: DEBIAN_FIRST });

  // Debian ships Go libraries as a GOPATH, not as modules.
  const goPath = tempDir('go');
  const cwd = join(goPath, 'src/example.com/orders');
  cpSync(join(checkout, 'examples/go'), cwd, { recursive: true });
  const env = {
    ...DEBIAN_FIRST,
    GO111MODULE: 'off',
    GOPATH: [goPath, '/usr/share/gocode'].join(delimiter),
    GOCACHE: cachePath('go-build'),
    CGO_ENABLED: '0',
  };
  await step(['go', 'build', '-o', 'orders'], { cwd, env });
  // Debian 12's grpc-go is old enough to have retries off by default.
  return { command: join(cwd, 'orders'), args: [], env: { GRPC_GO_RETRY: 'on' } };
}

export async function buildJava(checkout: string): Promise<Example> {
  ensurePackages(
    ...['default-jdk-headless', 'protobuf-compiler', 'protobuf-compiler-grpc-java-plugin', 'libgrpc-java'],
    ...['libprotobuf-java', 'libnetty-java', 'libguava-java', 'libgoogle-gson-java', 'libperfmark-java'],
    'libgeronimo-annotation-1.3-spec-java',
  );
  const cwd = join(checkout, 'examples/java');
  const classPath = [join(cwd, 'classes'), ...JARS].join(delimiter);
  const sources = readdirSync(cwd).filter((name) => name.endsWith('.java'));
  await step(['./generate.sh'], { cwd, env: DEBIAN_FIRST });
  await step(['javac', '-cp', classPath, '-sourcepath', 'gen', '-d', 'classes', ...sources], {
    cwd,
    env: DEBIAN_FIRST,
  });
  return { command: '/usr/bin/java', args: ['-XX:TieredStopAtLevel=1', '-cp', classPath, 'Main'] };
}
