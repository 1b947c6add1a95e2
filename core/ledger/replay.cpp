#include "core/ledger/replay.hpp"

#include "core/env/wait.hpp"

namespace reprise {
namespace {

constexpr std::uint64_t bytes_replayed_at_once = 256 * 1024;

Result<void> replay_batch(const Batch& batch, Shard& shard) {
  if (batch.header.record_count == 0) return {};
  if (batch.header.is_control()) {
    if (const auto marker = read_marker(batch)) shard.on_marker(*marker, batch.header.base_offset);
    return {};
  }
  const std::vector<Record> records = TRY(read_records(batch));
  for (const Record& record : records) TRY(shard.replay(batch.header, record));
  return {};
}

Result<void> await_while_held(const Env& env, const Ledger& ledger, std::predicate auto holds) {
  wait(env, ledger.changed(), [&] { return !ledger.is_held() || holds(); });
  return ledger.is_held() ? Result<void>{} : ledger.check_writable();
}

}  // namespace

Result<void> replay_ledger(const Env& env, const Ledger& ledger, Shard& shard) {
  Log& log = *ledger.replica().log();
  const Offset purged = log.purged_below();
  for (Offset next = ledger.replica().start_offset(); next < ledger.end();) {
    TRY(await_while_held(env, ledger, [&] { return log.written() > next; }));
    const std::uint64_t step = env.probes.takes("replay one batch") ? 1 : bytes_replayed_at_once;
    const Offset limit = log.written();
    const std::vector<Batch> batches = TRY(log.read_batches(next, limit, step));
    // We may hold a value whose tombstone has gone since.
    if (log.purged_below() > std::max(purged, next)) {
      env.probes.reached("a ledger is purged during its replay");
      return Error{ErrorCode::coordinator_load_in_progress, "it was compacted meanwhile"};
    }
    for (const Batch& batch : batches) TRY(replay_batch(batch, shard));
    next = batches.empty() ? limit : batches.back().header.next_offset();
    yield(env);
  }
  if (!ledger.is_held()) return ledger.check_writable();

  ledger.replica().observe_markers(std::bind_front(&Shard::on_marker, &shard));
  const Offset end = ledger.end();
  return await_while_held(env, ledger, [&] { return ledger.is_committed_below(end); });
}

}  // namespace reprise
