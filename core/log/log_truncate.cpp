// How a Log loses its tail. The checkpoint is lowered before any file is cut: it must never promise
// more than the files hold, and the journal must forget the tail, or recovery would put it back. A
// crash in between leaves some of the tail in place, as if the truncation had been to a later
// offset.
#include <algorithm>

#include "core/env/wait.hpp"
#include "core/log/committer.hpp"

namespace reprise {

Result<void> Log::truncate(Offset offset) {
  TRY(writable_);
  invariant(!truncating_, "a log has one truncation under way");
  if (offset >= end()) return {};

  truncating_ = true;
  const Result<void> outcome = cut_back(offset);
  truncating_ = false;
  if (!outcome && readable_) committer_.fail(outcome.error());
  return writable_;
}

Result<void> Log::cut_back(Offset offset) {
  must_save_ = true;
  TRY(committer_.checkpoint());
  wait_until_idle();
  TRY(writable_);

  const Lease lease{*this};
  const Segments dropped = TRY(forget_from(std::max(offset, start_)));
  must_save_ = true;
  TRY(committer_.checkpoint());

  TRY(remove_files(dropped));
  TRY(await(env_, env_.disk.sync_directory(folder_)));
  TRY(segments_.back()->cut());
  TRY(await(env_, env_.disk.sync_directory(folder_)));
  listed_ = {};
  roll();
  must_save_ = true;
  return {};
}

// Rebuilds the segment that holds `offset`, and the producers' state, from that segment's base.
// Returns the later segments.
Result<Segments> Log::forget_from(Offset offset) {
  const std::shared_ptr<Segment> old = *segment_holding(offset);
  const ProducerSnapshot at_base = TRY(old->producers_at_base());
  Producers producers{env_.safeguards, at_base};
  auto kept = std::make_shared<Segment>(open_files_, folder_, old->summary().emptied());
  TRY(kept->scan(settings_.index_interval, [&](const BatchHeader& header) {
    if (header.next_offset() > offset) return false;
    producers.record(header, env_.clock.wall());
    return true;
  }));
  TRY(writable_);

  const auto place = segment_holding(offset);
  Segments later(place + 1, segments_.cend());
  segments_.erase(place, segments_.end());
  segments_.push_back(kept);
  old->retire();

  producers_ = std::move(producers);
  epochs_.forget_from(end());
  start_ = trim_to_ = std::min(start_, end());
  synced_ = synced_in_place_ = written_ = end();
  for_journal_ = JournalEntry{identity_.id};
  return later;
}

}  // namespace reprise
