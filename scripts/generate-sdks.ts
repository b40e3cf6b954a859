// Generates the stubs of the Java, Go and Python SDKs from ids.proto. Debian's protoc is old, which is wanted: its
// output runs on Debian's libraries and on newer ones, while a newer protoc's would refuse the older libraries.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { ensurePackages } from '../test/support/programs.js';

const PROTO = 'leafmint/v1/ids.proto';
const JAVA = 'sdks/java/src/main/java';
const PYTHON = 'sdks/python/src';
const GO = 'sdks/go';
const GO_OPTIONS = `module=leafmint,M${PROTO}=leafmint/leafmintv1`;

ensurePackages(
  ...['protobuf-compiler', 'protobuf-compiler-grpc', 'protobuf-compiler-grpc-java-plugin'],
  ...['protoc-gen-go', 'protoc-gen-go-grpc'],
);
for (const directory of [`${JAVA}/io/leafmint/v1`, `${PYTHON}/leafmint/v1`, `${GO}/leafmintv1`]) {
  rmSync(directory, { recursive: true, force: true });
}
execFileSync('/usr/bin/protoc', [
  ...[`--java_out=${JAVA}`, ...plugin('grpc-java', 'grpc_java_plugin', JAVA)],
  ...[`--python_out=${PYTHON}`, `--pyi_out=${PYTHON}`, ...plugin('grpc-python', 'grpc_python_plugin', PYTHON)],
  ...plugin('go', 'protoc-gen-go', `${GO_OPTIONS}:${GO}`),
  ...plugin('go-grpc', 'protoc-gen-go-grpc', `${GO_OPTIONS}:${GO}`),
  ...['--proto_path=proto', PROTO],
]);
writeFileSync(`${PYTHON}/leafmint/v1/__init__.py`, '"""The plain stubs, generated from ids.proto."""\n');

// The annotation does nothing, and since Java 11 it would cost a dependency.
const service = `${JAVA}/io/leafmint/v1/IdServiceGrpc.java`;
writeFileSync(service, readFileSync(service, 'utf8').replace(/@javax\.annotation\.Generated\(.*?"\)\n/s, ''));

function plugin(name: string, program: string, output: string): string[] {
  return [`--plugin=protoc-gen-${name}=/usr/bin/${program}`, `--${name}_out=${output}`];
}
