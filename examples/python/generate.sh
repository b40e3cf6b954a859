#!/bin/sh
# Generates the stubs, and copies the service config beside the code.
set -eu
cd "$(dirname "$0")"
proto=../../proto

python3 -m grpc_tools.protoc -I $proto --python_out=. --grpc_python_out=. leafmint/v1/ids.proto
cp $proto/service-config.json .
