#include "core/group/group_offsets.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace reprise {
namespace {

// What the offsets topic holds about one partition. Each commit is of its own position.
struct OffsetEvent {
  enum Kind { commit, tombstone, commit_marker, abort_marker };

  Kind kind = commit;
  ProducerId producer;
  std::int64_t position = 0;
};

// The settled offset, or -1, and whether one is pending.
std::pair<std::int64_t, bool> outcome_of(const std::vector<OffsetEvent>& log) {
  const TopicPartition partition{"orders", 0};
  GroupOffsets offsets;
  for (const auto& [kind, producer, position] : log) {
    if (kind == OffsetEvent::commit) {
      offsets.put(partition, {{.offset = {position}}, {position}}, producer);
    } else if (kind == OffsetEvent::tombstone) {
      offsets.erase(partition);
    } else {
      offsets.end_transaction(producer, kind == OffsetEvent::commit_marker);
    }
  }
  const OffsetValue* settled = offsets.settled(partition);
  return {settled != nullptr ? settled->offset.value : -1, offsets.is_pending(partition)};
}

// Null while its transaction is open.
const OffsetEvent* marker_of(const std::vector<OffsetEvent>& log, const OffsetEvent& commit) {
  const auto found = std::ranges::find_if(log, [&](const OffsetEvent& later) {
    return later.position > commit.position && later.producer == commit.producer &&
           later.kind != OffsetEvent::commit;
  });
  return found == log.end() ? nullptr : &*found;
}

// Below `limit` and the first open transaction, only markers and the last valid record stay.
std::vector<OffsetEvent> compacted(std::vector<OffsetEvent> log, std::int64_t limit) {
  std::int64_t last_valid = -1;
  for (const OffsetEvent& event : log) {
    if (event.position >= limit || event.kind > OffsetEvent::tombstone) continue;
    const OffsetEvent* marker = marker_of(log, event);
    if (event.producer.known() && marker == nullptr) {
      limit = event.position;
    } else if (!event.producer.known() || marker->kind == OffsetEvent::commit_marker) {
      last_valid = event.position;
    }
  }
  std::erase_if(log, [&](const OffsetEvent& event) {
    return event.kind <= OffsetEvent::tombstone && event.position < limit &&
           event.position != last_valid;
  });
  return log;
}

TEST(GroupOffsets, AnOlderPendingCommitDoesNotBeatALaterPlainOne) {
  std::vector<OffsetEvent> log{{OffsetEvent::commit, {7}, 0}, {OffsetEvent::commit, {}, 1}};
  EXPECT_EQ(outcome_of(log), std::pair(1L, true));
  log.push_back({OffsetEvent::commit_marker, {7}, 2});
  EXPECT_EQ(outcome_of(log), std::pair(1L, false));
}

TEST(GroupOffsets, ADeletedOffsetDoesNotComeBackWithItsTransaction) {
  EXPECT_EQ(outcome_of({{OffsetEvent::commit, {7}, 0},
                        {OffsetEvent::tombstone, {}, 1},
                        {OffsetEvent::commit_marker, {7}, 2}}),
            std::pair(-1L, false));
}

RC_GTEST_PROP(GroupOffsets, ReplayTheSameAfterCompaction, ()) {
  constexpr OffsetEvent repertoire[] = {{OffsetEvent::commit},
                                        {OffsetEvent::tombstone},
                                        {OffsetEvent::commit, {1}},
                                        {OffsetEvent::commit, {2}},
                                        {OffsetEvent::commit_marker, {1}},
                                        {OffsetEvent::commit_marker, {2}},
                                        {OffsetEvent::abort_marker, {1}},
                                        {OffsetEvent::abort_marker, {2}}};
  std::vector<OffsetEvent> log;
  for (int left = *rc::gen::inRange(0, 20); left > 0; --left) {
    log.push_back(repertoire[*rc::gen::resize(100, rc::gen::inRange(0, 8))]);
    log.back().position = std::ssize(log) - 1;
  }
  for (std::int64_t limit = 0; limit <= std::ssize(log); ++limit) {
    RC_ASSERT(outcome_of(compacted(log, limit)) == outcome_of(log));
  }
}

}  // namespace
}  // namespace reprise
