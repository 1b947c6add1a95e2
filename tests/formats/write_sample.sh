#!/usr/bin/env bash
# write_sample.sh PROGRAM FOLDER: has that release write a sample of all that it stores. A release
# that changes a format adds a sample. None is ever changed or removed.
set -euo pipefail

program=$(realpath "$1")
chaos=$(realpath "$(dirname "$0")/../../scenarios/chaos.toml")
mkdir "$2"
cd "$2"
scratch=$(mktemp -d)
started=()
trap 'kill -9 "${started[@]}" 2>/dev/null || true; rm -r "$scratch"' EXIT

"$program" serve --json --set log.dirs=data --set listeners=PLAINTEXT://127.0.0.1:0 \
  --set http.listener= --set log.journal.bytes=8192 --set log.retention.ms=-1 \
  --set log.cleaner.backoff.ms=100 --set group.initial.rebalance.delay.ms=0 \
  --set offsets.topic.num.partitions=1 --set transaction.state.log.num.partitions=1 \
  --set log.flush.offset.checkpoint.interval.ms=3600000 \
  --set authorizer.class.name=StandardAuthorizer --set super.users=User:ANONYMOUS \
  --set metadata.log.max.record.bytes.between.snapshots=600 >"$scratch/ready" &
started+=($!)
until [[ -s $scratch/ready ]]; do sleep 0.1; done
server=$(cut -d '"' -f 4 "$scratch/ready")

ask() {
  "$program" "$@" --bootstrap-server "$server"
}

holds() {
  [[ $(ask consume "$1" --until-end | wc -l) == "$2" ]]
}

# Leaves a transaction open, with one record in it.
begin_transaction() {
  local id=$1 value=$2 expected=$3
  mkfifo "$scratch/$value"
  "$program" produce payments -b "$server" --set "transactional.id=$id" \
    --set transaction.timeout.ms=900000 <"$scratch/$value" &
  local producer=$!
  started+=("$producer")
  exec 3>"$scratch/$value"
  echo "$value" >&3
  until holds payments "$expected"; do sleep 0.1; done
  kill -9 "$producer"
}

ask topic create orders --partitions 2 --config segment.bytes=400 --config index.interval.bytes=0
for codec in none gzip snappy lz4 zstd; do
  printf '%s\n' "$codec 1" "$codec 2" |
    ask produce orders --partition 0 --key key --header "codec=$codec" \
      --set "compression.type=$codec"
done
ask consume orders --group classic --count 4 >/dev/null
ask consume orders --group modern --count 6 --set group.protocol=consumer >/dev/null
ask topic trim orders:0 --before 1

ask topic create prices --config cleanup.policy=compact --config segment.bytes=128 \
  --config min.cleanable.dirty.ratio=0
printf '%s\n' apple:1 pear:2 apple:3 apple:4 plum:5 |
  ask produce prices --key-separator : --set batch.size=0 --set enable.idempotence=false
until holds prices 3; do sleep 0.1; done

echo "alice's password" | ask user create alice
ask acl add --allow alice --operation read --topic orders
ask quota set --user alice --produce-rate 1000000

ask topic create payments
begin_transaction finished aborted 1
echo committed | ask produce payments --set transactional.id=finished
# A new topic brings a checkpoint. What follows it is left for recovery to find.
ask topic create empty
begin_transaction unfinished open 3
kill -9 "${started[0]}"

"$program" sim shrink ack-after-demotion --seed 1 --without ack-after-demotion -o shrunk.toml
cp "$chaos" .
