#!/bin/sh
# Generates the stubs, and copies the service config beside the code.
set -eu
cd "$(dirname "$0")"
proto=../../proto
module=example.com/orders

# The M option puts the stubs in your own module.
options="module=$module,Mleafmint/v1/ids.proto=$module/leafmintv1"
protoc -I $proto --go_out="$options:." --go-grpc_out="$options:." leafmint/v1/ids.proto
cp $proto/service-config.json .
