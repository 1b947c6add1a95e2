// A coordinator's partition, as its leader holds it for one epoch.
//
// A coordinator changes its state and appends the records that say so in one step, and tells nobody
// until they are committed. Nothing is ever rolled back: what has been appended is either committed
// in the end, or the epoch ends and the whole state goes with it.
#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "core/replica/replica.hpp"

namespace reprise {

// Every error is one that sends a client to find its coordinator again, but for a producer's own.
class Ledger {
 public:
  Ledger(const Env& env, std::shared_ptr<Replica> replica,
         std::chrono::milliseconds commit_timeout);

  Replica& replica() const { return *replica_; }
  LeaderEpoch epoch() const { return epoch_; }
  // The offset of the next record.
  Offset end() const { return replica_->log()->end(); }

  // Once it is over, it stays so.
  bool is_held() const;
  void close();
  // Notified when that may have changed, and when more is committed.
  Signal& changed() const { return replica_->changed(); }

  // Whether a write could be committed now. Ask before a client's request changes any state.
  Result<void> check_writable() const;

  // As one batch, stamped with the time. Never waits, and does nothing once the epoch is over.
  void append(std::vector<Record> records);
  // The same, within a producer's transaction. After an error nothing was appended.
  Result<void> append(std::vector<Record> records, ProducerId producer, ProducerEpoch epoch,
                      const std::optional<Voucher>& voucher);

  bool is_committed_below(Offset offset) const;
  // Waits until all that has been appended so far is committed. After a timeout it may yet be.
  Result<void> await_commit() const { return await_commit(end()); }
  Result<void> await_commit(Offset below) const;
  // The same, and proves that no other broker had taken over when it was called. It costs a write.
  Result<void> await_confirmation();

 private:
  Batch batch_of(std::vector<Record> records, ProducerSequence producer) const;
  void append_or_close(Batch batch);
  Error not_held() const;

  const Env& env_;
  const std::shared_ptr<Replica> replica_;
  const LeaderEpoch epoch_;
  const std::chrono::milliseconds commit_timeout_;
  bool is_closed_ = false;
};

}  // namespace reprise
