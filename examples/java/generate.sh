#!/bin/sh
# Generates the stubs into gen/, and copies the service config to the root of the class path.
set -eu
cd "$(dirname "$0")"
proto=../../proto
plugin=$(command -v protoc-gen-grpc-java || command -v grpc_java_plugin) || {
  echo 'protoc-gen-grpc-java is not on PATH' >&2
  exit 1
}

mkdir -p gen classes
protoc -I $proto --plugin=protoc-gen-grpc-java="$plugin" --java_out=gen --grpc-java_out=gen leafmint/v1/ids.proto
cp $proto/service-config.json classes
