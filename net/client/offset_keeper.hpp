#pragma once

#include <functional>

#include "core/env/scope.hpp"
#include "net/client/coordinator.hpp"
#include "net/client/fetcher.hpp"

namespace reprise::client {

// Carries a consumer's positions to its group's coordinator, and back. Commits go one at a time,
// so that none overtakes another.
class OffsetKeeper {
 public:
  // `member` says who we are at the moment.
  OffsetKeeper(const Env& env, const ConsumerSettings& settings, Brokers& brokers,
               Coordinator& coordinator, Fetcher& fetcher, Signal& changed,
               std::function<GroupMember()> member);

  void observe(OffsetObserver observer) { observer_ = std::move(observer); }

  CommitOutcome commit(const GroupOffsets& offsets);
  // Before partitions are given up. It does not wait for topics that seem to be gone.
  void commit_positions();
  Result<GroupOffsets> committed(const std::vector<TopicPartition>& partitions);

  // Starts an automatic commit if one is due, and asks for the offsets that cursors wait for.
  // Returns when to call again, unless `changed` is notified first.
  Instant start_requests();
  std::optional<Error> take_error() { return std::exchange(error_, std::nullopt); }

 private:
  using Retries = bool (*)(ErrorCode);

  Instant start_auto_commit();
  CommitOutcome send_commit(const GroupOffsets& offsets, GroupMember member, Retries retries);
  Result<void> place_cursors();

  const Env& env_;
  const ConsumerSettings& settings_;
  Brokers& brokers_;
  Coordinator& coordinator_;
  Fetcher& fetcher_;
  Signal& changed_;
  std::function<GroupMember()> member_;
  OffsetObserver observer_;

  Instant auto_commit_at_;
  bool is_auto_committing_ = false;
  bool is_placing_ = false;
  std::int64_t placing_failures_ = 0;  // In a row.
  std::optional<Error> error_;
  Scope tasks_{env_};
};

}  // namespace reprise::client
