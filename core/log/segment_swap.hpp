// How a rewritten segment takes the place of its originals:
//
//   1. its files are synced under names of their own, and so is the folder
//   2. the log changes in memory, and a checkpoint records that
//   3. its files are renamed over the first original's, and the other originals are removed
//
// The checkpoint names the rewrite, so recovery knows which staged files to rename, and which to
// discard. Appends and reads go on throughout. Cuts and trims wait.
#pragma once

#include <memory>
#include <vector>

#include "core/log/log.hpp"

namespace reprise {

class SegmentSwap {
 public:
  // Whether these are the log's segments, and nothing is about to take them away.
  static bool is_possible(const Log& log, const Segments& originals);
  static Error overtaken(const Log& log);

  // Steps 2 and 3, in a task of the Committer's. If it does not get that far, it discards the
  // files.
  static Result<void> run(Log& log, Segments originals, std::shared_ptr<Segment> replacement,
                          const CompactionMarks& marks);
  // Removes the files of one that will not be swapped in, soon.
  static void discard(Log& log, Segment& replacement);

 private:
  SegmentSwap(Log& log, Segments originals, std::shared_ptr<Segment> replacement)
      : env_(log.env_),
        log_(log.shared_from_this()),
        originals_(std::move(originals)),
        replacement_(std::move(replacement)) {}

  Result<void> carry_out(const CompactionMarks& marks);
  Result<void> prepare();
  void replace_in_memory(const CompactionMarks& marks);
  Result<void> replace_files();
  Result<void> save();

  const Env& env_;
  std::shared_ptr<Log> log_;
  Segments originals_;
  std::shared_ptr<Segment> replacement_;
};

// Recovery's part. Returns whether it renamed anything.
Result<bool> finish_swaps(const Env& env, const std::string& folder, const SavedLog& saved,
                          const std::vector<DirectoryEntry>& entries);

}  // namespace reprise
