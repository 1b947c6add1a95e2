#pragma once

#include <limits>
#include <vector>

#include "core/log/compaction.hpp"
#include "core/log/lazy_file.hpp"

namespace reprise {

// All that a checkpoint keeps of a NoteFile.
struct NoteTally {
  std::uint32_t count = 0;
  Offset below{0};  // Every note ends below this.

  void fields(auto& f) {
    f(count);
    f(below);
  }
};

// A segment's gaps, or its aborted transactions: notes of one size, each sealed by itself, in the
// order of their last offsets. Like an index it grows in memory and is searched in place. Unlike an
// index it is believed, so a bad note is corrupt_message, and a flush never takes a note away.
template <class Note>
class NoteFile {
 public:
  static std::size_t note_size();

  // The file begins with the notes that `stored` counts. It may hold stale ones after them.
  NoteFile(OpenFiles& open_files, std::string path, NoteTally stored)
      : env_(open_files.env()),
        file_(open_files, std::move(path)),
        tally_(stored),
        stored_(stored.count) {}

  NoteTally tally() const { return tally_; }
  std::uint32_t unstored() const { return tally_.count - stored_; }
  LazyFile& file() { return file_; }

  void add(const Note& note);
  // Takes the place of another over the same file.
  void take_over(const NoteFile& other);
  // Counts all that a file of this size holds as stored.
  void believe(std::uint64_t file_size);

  // The first few of those that end at or after `offset`. None only if there are none.
  Result<std::vector<Note>> from(Offset offset);

  // Reads all that are stored.
  Result<void> scrub();

  // In memory only. clear() reads nothing.
  Result<void> forget_from(Offset offset);
  void clear();

  // Stores the new notes, durably. The newest stay in memory if it will grow.
  Result<void> flush(bool will_grow);
  // Cuts off what follows the stored notes. No checkpoint may count on it.
  Result<void> drop_stale();

 private:
  Result<std::uint32_t> count_below(Offset offset);
  Result<std::vector<Note>> read(std::uint32_t first, std::uint32_t count);
  std::uint32_t only_in_file() const;

  const Env& env_;
  LazyFile file_;
  NoteTally tally_;
  std::uint32_t stored_;
  // The last notes: all that are not stored, and some that readers at the tail will want.
  std::vector<Note> recent_;
};

// Follows a reader through a segment's gaps.
class GapCursor {
 public:
  static constexpr Offset no_limit{std::numeric_limits<std::int64_t>::max()};

  explicit GapCursor(NoteFile<Gap>& gaps) : gaps_(gaps) {}

  // Where the gaps that begin at `offset` lead, without passing `limit`; else `offset` itself.
  // Offsets must not fall from call to call.
  Result<Offset> past(Offset offset, Offset limit = no_limit);

 private:
  NoteFile<Gap>& gaps_;
  std::vector<Gap> ahead_;
  std::size_t next_ = 0;
};

}  // namespace reprise
