#!/bin/sh
# Runs `leafmint`, but never on a store that nobody chose: the embedded one would vanish with the container, and the
# next one that listens only on loopback would found a fleet and give the same IDs again.
set -eu

names_a_store() {
  for argument in "$@"; do
    case "${argument%%=*}" in
      --mysql* | --postgres* | --redis* | --zookeeper | --data-dir | --help | -h) return 0 ;;
    esac
  done
  shared="${LEAFMINT_MYSQL-}${LEAFMINT_MYSQL_FILE-}${LEAFMINT_REDIS-}${LEAFMINT_REDIS_FILE-}${LEAFMINT_ZOOKEEPER-}"
  [ -n "$shared${LEAFMINT_POSTGRES-}${LEAFMINT_POSTGRES_FILE-}${LEAFMINT_DATA_DIR-}" ]
}

case "${1-}" in
  serve | init | import)
    if ! names_a_store "$@"; then
      echo 'leafmint: name a store: set LEAFMINT_MYSQL, LEAFMINT_POSTGRES, LEAFMINT_REDIS or LEAFMINT_ZOOKEEPER,' \
        'or mount a volume at /var/lib/leafmint and set LEAFMINT_DATA_DIR to that' >&2
      exit 1
    fi
    ;;
esac
exec leafmint "$@"
