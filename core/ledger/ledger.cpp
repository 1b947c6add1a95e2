#include "core/ledger/ledger.hpp"

#include "core/env/wait.hpp"

namespace reprise {

Ledger::Ledger(const Env& env, std::shared_ptr<Replica> replica,
               std::chrono::milliseconds commit_timeout)
    : env_(env),
      replica_(std::move(replica)),
      epoch_(replica_->leader_epoch()),
      commit_timeout_(commit_timeout) {}

bool Ledger::is_held() const {
  return !is_closed_ && replica_->leads() && replica_->leader_epoch() == epoch_ &&
         replica_->log()->writable();
}

void Ledger::close() {
  is_closed_ = true;
  changed().notify();
}

Error Ledger::not_held() const {
  return fail(ErrorCode::not_coordinator, "this broker no longer leads {}",
              to_string(replica_->log()->identity().name));
}

Result<void> Ledger::check_writable() const {
  if (!is_held()) return not_held();
  const PartitionState& state = replica_->state();
  if (std::ssize(state.isr) >= state.min_isr) return {};
  return fail(ErrorCode::coordinator_not_available, "{} has {} replica(s) in sync, and needs {}",
              to_string(replica_->log()->identity().name), state.isr.size(), state.min_isr);
}

Batch Ledger::batch_of(std::vector<Record> records, ProducerSequence producer) const {
  const Timestamp now = env_.clock.wall();
  for (Record& record : records) record.timestamp = now;
  return build_batch(records, Compression::none, producer);
}

// The state has changed already, so without these records it must go.
void Ledger::append_or_close(Batch batch) {
  if (is_held() && !replica_->append_own(std::move(batch))) close();
}

void Ledger::append(std::vector<Record> records) {
  if (!records.empty()) append_or_close(batch_of(std::move(records), {}));
}

Result<void> Ledger::append(std::vector<Record> records, ProducerId producer, ProducerEpoch epoch,
                            const std::optional<Voucher>& voucher) {
  if (!is_held()) return not_held();
  if (records.empty()) return {};
  Batch batch = batch_of(std::move(records), {producer, epoch});
  batch.header.attributes |= BatchHeader::transactional_bit;
  batch.header.crc = batch.checksum();
  TRY(replica_->append_own(std::move(batch), voucher));
  return {};
}

// In another epoch, the watermark may pass these offsets over other records.
bool Ledger::is_committed_below(Offset offset) const {
  return is_held() && replica_->high_watermark() >= offset;
}

Result<void> Ledger::await_commit(Offset below) const {
  wait_until(env_, changed(), env_.clock.after(commit_timeout_),
             [&] { return is_committed_below(below) || !check_writable(); });
  if (is_committed_below(below)) return {};
  TRY(check_writable());
  env_.probes.reached("a coordinator's write times out");
  return fail(ErrorCode::coordinator_not_available, "the replicas of {} do not answer",
              to_string(replica_->log()->identity().name));
}

// A successor comes from the ISR, and has stopped fetching from this broker by then.
Result<void> Ledger::await_confirmation() {
  TRY(check_writable());
  const Timestamp now = env_.clock.wall();
  Batch empty{{.length = BatchHeader::encoded_size - BatchHeader::prefix_size,
               .base_timestamp = now,
               .max_timestamp = now}};
  empty.header.crc = empty.checksum();
  append_or_close(std::move(empty));
  return await_commit();
}

}  // namespace reprise
