#pragma once

#include <vector>

#include "core/log/doubt.hpp"
#include "core/log/leader_epochs.hpp"
#include "core/log/producers.hpp"
#include "core/log/segment.hpp"

namespace reprise {

// Drawn when a log's folder is made, so that nothing recorded of an earlier log in the same place
// is taken for this one's.
enum class LogId : std::uint64_t {};

// A log as it stood at one offset, below which its segments and indexes are whole and synced.
struct SavedLog {
  LogId id{};
  TopicId topic;
  std::string name;  // Of the topic.
  std::int32_t partition = 0;
  Offset start{0};
  // Records below this were reported as synced. To find fewer is damage, not a torn write.
  Offset synced{0};
  Offset committed{0};
  std::vector<SegmentSummary> segments;
  LeaderEpochs epochs;  // Up to `synced`.
  ProducerSnapshot producers;
  UnstableTransactions unstable;
  CompactionMarks marks;
  SavedDoubt doubt;
  // Its files were about to be cut back to here, and may have been, without a sync.
  bool truncating = false;
  // Whatever they hold beyond here was found damaged, and must not pass for new records.
  bool tail_is_void = false;
  // It is empty, and any segment in its folder is left from before it started afresh.
  bool files_are_void = false;
  // It was found with no checkpoint, so any of its bytes may have been reported as synced.
  bool unvouched = false;
  // What the journal held for it when it was found damaged or absent, in case it is restored.
  std::vector<Bytes> unreplayed;

  Offset end() const { return segments.back().end; }

  void fields(auto& f) {
    f(id);
    f(topic);
    f(name);
    f(partition);
    f(start);
    f(synced);
    f(committed);
    f(segments);
    f(epochs);
    f(producers);
    f(unstable);
    f(marks);
    f(doubt);
    f(truncating);
    f(tail_is_void);
    f(files_are_void);
    f(unvouched);
    f(unreplayed);
  }
};

// The one file from which recovery starts. It reads nothing that this describes.
struct Checkpoint {
  static constexpr Format format{"RPCP", 1};
  static constexpr std::string_view file_name = "checkpoint";

  // Whatever earlier generations of the journal held is in the segments.
  std::uint64_t journal_generation = 0;
  std::vector<SavedLog> logs;

  void fields(auto& f) {
    f(journal_generation);
    f(logs);
  }
};

}  // namespace reprise
