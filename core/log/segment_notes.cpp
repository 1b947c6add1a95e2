// What a Segment notes beside its batches: its gaps, and its aborted transactions.
#include <algorithm>

#include "core/log/segment.hpp"

namespace reprise {

void Segment::skip_to(Offset offset) {
  invariant(!finished_ && offset > end(), "a gap is left at the end of an open segment");
  gaps_.add({end(), offset});
  summary_.end = offset;
  if (empty()) summary_.first_append = summary_.last_append = env_.clock.wall();
  count_notes();
}

void Segment::note_abort(const AbortNote& note) {
  const bool is_first = aborts_.tally().count == 0;
  summary_.oldest_aborted = is_first ? note.first : std::min(summary_.oldest_aborted, note.first);
  aborts_.add(note);
  count_notes();
}

void Segment::count_notes() {
  summary_.gaps = gaps_.tally();
  summary_.aborts = aborts_.tally();
}

Result<std::vector<Gap>> Segment::gaps_between(Offset from, Offset to) {
  std::vector<Gap> found;
  while (from < to) {
    const std::vector<Gap> few = TRY(noting_damage(gaps_.from(from)));
    if (few.empty()) break;
    found.insert(found.end(), few.begin(), std::ranges::lower_bound(few, to, {}, &Gap::from));
    from = few.back().to;
  }
  return found;
}

Result<std::vector<AbortNote>> Segment::aborts_from(Offset offset) {
  return noting_damage(aborts_.from(offset));
}

void Segment::believe_gaps(std::uint64_t file_size) {
  gaps_.believe(file_size);
  count_notes();
}

Result<void> Segment::settle_notes(Offset limit) {
  summary_.end = TRY(noting_damage(GapCursor{gaps_}.past(end(), limit)));
  written_end_ = end();
  TRY(noting_damage(gaps_.forget_from(end())));
  TRY(noting_damage(aborts_.forget_from(end())));
  count_notes();
  return {};
}

void Segment::forget_notes() {
  gaps_.clear();
  forget_aborts();
}

void Segment::forget_aborts() {
  aborts_.clear();
  count_notes();
}

Result<void> Segment::drop_stale_notes() {
  TRY(gaps_.drop_stale());
  return aborts_.drop_stale();
}

}  // namespace reprise
