#include "core/log/note_file.hpp"

#include <algorithm>
#include <span>

#include "core/env/wait.hpp"
#include "core/log/ended_transactions.hpp"
#include "core/log/file_read.hpp"
#include "core/log/file_sync.hpp"

namespace reprise {
namespace {

constexpr std::uint32_t notes_read_at_once = 128;
constexpr std::size_t notes_kept_for_the_tail = 64;

template <class Note>
std::uint32_t count_among(const std::vector<Note>& notes, Offset offset) {
  const auto later = std::ranges::lower_bound(notes, offset, {}, &Note::last_offset);
  return static_cast<std::uint32_t>(later - notes.begin());
}

}  // namespace

template <class Note>
std::size_t NoteFile<Note>::note_size() {
  return total_size(seal(Note{}));
}

template <class Note>
std::uint32_t NoteFile<Note>::only_in_file() const {
  return tally_.count - static_cast<std::uint32_t>(recent_.size());
}

template <class Note>
void NoteFile<Note>::add(const Note& note) {
  invariant(note.last_offset() >= tally_.below, "notes come in the order of their offsets");
  recent_.push_back(note);
  tally_ = {tally_.count + 1, note.last_offset() + 1};
}

template <class Note>
void NoteFile<Note>::take_over(const NoteFile& other) {
  tally_ = other.tally_;
  stored_ = other.stored_;
  recent_ = other.recent_;
}

template <class Note>
void NoteFile<Note>::believe(std::uint64_t file_size) {
  clear();
  stored_ = static_cast<std::uint32_t>(file_size / note_size());
  if (stored_ > 0) tally_ = {stored_, GapCursor::no_limit};
}

template <class Note>
Result<std::vector<Note>> NoteFile<Note>::from(Offset offset) {
  if (offset >= tally_.below) return std::vector<Note>{};
  const std::uint32_t first = TRY(count_below(offset));
  const std::uint32_t most = env_.probes.takes("few notes at once") ? 1 : notes_read_at_once;
  std::vector<Note> notes;
  if (first < only_in_file()) {
    notes = TRY(read(first, std::min(most, only_in_file() - first)));
  } else {
    const auto rest = std::span{recent_}.subspan(first - only_in_file());
    const auto few = rest.first(std::min<std::size_t>(most, rest.size()));
    notes.assign(few.begin(), few.end());
  }
  return notes;
}

template <class Note>
Result<std::uint32_t> NoteFile<Note>::count_below(Offset offset) {
  if (offset >= tally_.below) return tally_.count;
  const std::uint32_t among_recent = count_among(recent_, offset);
  if (among_recent > 0 || only_in_file() == 0) return only_in_file() + among_recent;

  std::uint32_t low = 0;
  std::uint32_t high = only_in_file();
  const std::uint32_t window = env_.probes.takes("few notes at once") ? 1 : notes_read_at_once;
  while (high - low > window) {
    const std::uint32_t middle = low + (high - low) / 2;
    const std::vector<Note> probe = TRY(read(middle, 1));
    (probe.front().last_offset() < offset ? low : high) = middle;
  }
  return low + count_among(TRY(read(low, high - low)), offset);
}

template <class Note>
Result<std::vector<Note>> NoteFile<Note>::read(std::uint32_t first, std::uint32_t count) {
  const std::size_t size = note_size();
  const auto file = TRY(file_.open());
  const Bytes bytes = TRY(read_file(env_, *file, first * size, count * size));
  if (bytes.size() < count * size) {
    return fail(ErrorCode::corrupt_message, "{} ends early", file_.path());
  }
  std::vector<Note> notes;
  notes.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const Result<Note> note = unseal<Note>(bytes.slice(i * size, size));
    if (!note) return fail(note.code(), "{} {}", file_.path(), note.error().message);
    notes.push_back(*note);
  }
  return notes;
}

template <class Note>
Result<void> NoteFile<Note>::scrub() {
  for (std::uint32_t first = 0; first < stored_;) {
    const std::uint32_t count = std::min(notes_read_at_once, stored_ - first);
    TRY(read(first, count));
    first += count;
  }
  return {};
}

template <class Note>
Result<void> NoteFile<Note>::forget_from(Offset offset) {
  const std::uint32_t count = TRY(count_below(offset));
  recent_.resize(count - std::min(count, only_in_file()));
  tally_ = {count, count == 0 ? Offset{0} : std::min(tally_.below, offset)};
  stored_ = std::min(stored_, count);
  return {};
}

template <class Note>
void NoteFile<Note>::clear() {
  tally_ = {};
  stored_ = 0;
  recent_.clear();
}

template <class Note>
Result<void> NoteFile<Note>::flush(bool will_grow) {
  if (unstored() > 0) {
    const std::uint32_t count = tally_.count;
    std::string sealed;
    for (const Note& note : std::span{recent_}.last(unstored())) sealed += join(seal(note)).view();
    const auto file = TRY(file_.open(Open::or_create));
    TRY(await(env_, file->write(stored_ * note_size(), {Bytes{std::move(sealed)}})));
    TRY(sync_file(env_, *file));
    stored_ = count;
  }

  const std::size_t kept = unstored() + (will_grow ? notes_kept_for_the_tail : 0);
  if (recent_.size() > kept) {
    recent_ = std::vector(recent_.end() - static_cast<std::ptrdiff_t>(kept), recent_.end());
  }
  return {};
}

template <class Note>
Result<void> NoteFile<Note>::drop_stale() {
  if (stored_ == 0) {
    file_.close();
    return await(env_, env_.disk.remove(file_.path()));
  }
  const auto file = TRY(file_.open());
  TRY(await(env_, file->truncate(stored_ * note_size())));
  return sync_file(env_, *file);
}

template class NoteFile<Gap>;
template class NoteFile<AbortNote>;

Result<Offset> GapCursor::past(Offset offset, Offset limit) {
  while (offset < std::min(limit, gaps_.tally().below)) {
    while (next_ < ahead_.size() && ahead_[next_].to <= offset) ++next_;
    if (next_ == ahead_.size()) {
      ahead_ = TRY(gaps_.from(offset));
      next_ = 0;
    }
    if (ahead_.empty() || ahead_[next_].from != offset || ahead_[next_].to > limit) break;
    offset = ahead_[next_].to;
  }
  return offset;
}

}  // namespace reprise
