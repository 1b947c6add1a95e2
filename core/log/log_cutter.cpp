#include "core/log/log_cutter.hpp"

#include <algorithm>

#include "core/env/wait.hpp"
#include "core/log/committer.hpp"
#include "core/log/segment_files.hpp"

namespace reprise {

Result<void> LogCutter::run(Log& log, Job job) {
  wait(log.env_, log.idle_, [&] { return !log.cutting_; });
  TRY(log.writable_);
  log.cutting_ = true;
  const Promise<void> done;
  log.committer_.spawn([kept = log.shared_from_this(), job = std::move(job), done] {
    wait(kept->env_, kept->idle_, [&] { return !kept->swapping_; });
    LogCutter cutter{*kept};
    done.complete(cutter.conclude(job(cutter)));
  });
  return await(log.env_, done.future());
}

Result<void> LogCutter::conclude(const Result<void>& outcome) {
  log_.cutting_ = false;
  log_.idle_.notify();
  if (log_.trim_to_ > log_.start_) log_.save_soon();
  log_.notify();
  TRY(log_.writable_);
  if (outcome || outcome.code() == ErrorCode::offset_out_of_range) return outcome;
  if (outcome.code() != ErrorCode::corrupt_message) log_.committer_.fail(outcome.error());
  return as_storage_error(outcome.error());
}

Result<void> LogCutter::truncate(Offset offset) {
  if (log_.closed_as_damaged_) return Error{ErrorCode::corrupt_message, log_.damage_->message};
  if (offset >= log_.end()) return {};
  if (offset < log_.floor()) return log_.out_of_range(offset);

  wait(env_, log_.progress_, [&] { return log_.written_ == log_.end() || !log_.writable_; });
  TRY(log_.writable_);
  const std::shared_ptr<Segment> holder = *log_.segment_holding(offset);
  Result<Stump> stump = stump_below(offset);
  log_.notice_damage(*holder);
  return cut_to(TRY(std::move(stump)));
}

Result<void> LogCutter::restart_at(const LogOrigin& origin) {
  if (log_.damage_) log_.doubt_.raise();
  TRY(start_afresh(origin));
  reopen();
  return {};
}

// The doubt is for a crash on the way, after which the log would look sound and merely short.
Result<void> LogCutter::salvage() {
  if (log_.damage_) {
    env_.probes.reached("a log is salvaged");
    log_.doubt_.raise();
    TRY(drop_damage());
    env_.log.warning("{} is sound again, and ends at offset {}", log_.folder_, log_.end());
    reopen();
  }
  if (!log_.damage_) log_.doubt_.settle();
  return save();
}

Result<void> LogCutter::drop_damage() {
  if (log_.condemned_) return start_afresh({});
  const Segments segments = log_.segments_;
  const auto bad = std::ranges::find_if(segments, [](auto& each) { return !!each->damage(); });
  if (bad == segments.end()) {
    // It has been trimmed or cut away.
    log_.tell({.kind = Fact::Kind::cut, .offset = log_.end()});
    return {};
  }
  for (auto dropped = std::reverse_iterator{bad + 1}; dropped != segments.rend(); ++dropped) {
    Result<Stump> stump = stump_at_base(**dropped);
    if (stump.code() == ErrorCode::corrupt_message) continue;
    if (!stump) return stump.error();
    stump->segment->forget_notes();
    log_.tail_is_void_ = true;
    Result<void> outcome = cut_to(std::move(stump).value());
    log_.tail_is_void_ = !outcome;
    return outcome;
  }
  return start_afresh({});
}

void LogCutter::reopen() {
  log_.damage_.reset();
  log_.closed_as_damaged_ = log_.condemned_ = false;
  for (const auto& segment : log_.segments_) log_.notice_damage(*segment);
}

Result<LogCutter::Stump> LogCutter::stump_at_base(Segment& segment) {
  const ProducerSnapshot at_base = TRY(segment.producers_at_base());
  return Stump{segment.as_it_was(segment.summary().emptied()), {env_.safeguards, at_base}};
}

// Replays the segment that holds `offset`: from the checkpoint if that lies before, or else all.
Result<LogCutter::Stump> LogCutter::stump_below(Offset offset) {
  const std::shared_ptr<Segment> old = *log_.segment_holding(offset);
  const std::vector<Gap> gaps = TRY(old->gaps_between(offset, offset + 1));
  if (!gaps.empty()) offset = gaps.front().from;
  const SavedLog& saved = log_.saved_;
  const bool resumes =
      saved.segments.back().base == old->base() && saved.end() <= offset && !old->damage();
  Stump stump =
      resumes ? Stump{old->as_it_was(saved.segments.back()), {env_.safeguards, saved.producers}}
              : TRY(stump_at_base(*old));

  bool arrived = false;
  const auto replay = [&](const Batch& batch) {
    arrived = batch.header.next_offset() > offset;
    if (arrived || !log_.epochs_.agree_with(batch.header)) return false;
    stump.producers.record(batch, env_.clock.wall());
    return true;
  };
  if (stump.segment->end() < offset && !old->empty()) {
    TRY(old->noting_damage(stump.segment->scan(log_.settings_.index_interval, replay)));
  }
  TRY(old->noting_damage(stump.segment->settle_notes(offset)));
  if (arrived || stump.segment->end() == offset) return stump;
  return old->bad_batch_at(stump.segment->summary().size);
}

Result<void> LogCutter::cut_to(Stump stump) {
  TRY(wait_for_committer());
  const std::shared_ptr<Segment> last = stump.segment;
  log_.tell({.kind = Fact::Kind::cut, .offset = last->end()});
  replace_tail(last, last->base());
  log_.epochs_.forget_from(last->end());
  log_.unstable_.on_cut(last->end());
  log_.marks_.compacted_below = std::min(log_.marks_.compacted_below, last->end());
  if (env_.safeguards.guard_against(Safeguard::snapshot_outlives_truncation)) {
    log_.producers_ = std::move(stump.producers);
  }
  TRY(save());

  const auto cut_files = [&]() -> Result<void> {
    TRY(remove_segments_outside(env_, log_.folder_, log_.floor(), last->base()));
    TRY(last->cut());
    return await(env_, env_.disk.sync_directory(log_.folder_));
  };
  TRY(change_files(cut_files));
  // Only now, since a crash could have brought back some of a compacted tail.
  log_.marks_.lower_to(last->end());
  if (log_.marks_ != log_.saved_.marks) log_.save_soon();
  log_.roll();
  log_.must_save_ = true;
  return {};
}

Result<void> LogCutter::start_afresh(const LogOrigin& origin) {
  TRY(wait_for_committer());
  log_.tell({.kind = Fact::Kind::restarted, .offset = origin.offset, .epoch = origin.epoch_before});
  const SegmentSummary empty = SegmentSummary::empty_at(origin.offset);
  const auto only = std::make_shared<Segment>(log_.open_files_, log_.folder_, empty);
  only->set_producers_at_base(origin.producers);
  replace_tail(only, log_.floor());
  log_.start_ = log_.trim_to_ = log_.synced_in_place_ = origin.offset;
  log_.producers_ = {env_.safeguards, origin.producers};
  log_.epochs_ = {};
  log_.unstable_ = {};
  log_.marks_ = {};
  log_.unsynced_markers_.clear();
  log_.unsaved_gap_.reset();
  if (origin.offset.value > 0 && origin.epoch_before.known()) {
    log_.epochs_.record(origin.epoch_before, origin.offset - 1);
  }

  log_.files_are_void_ = true;
  TRY(save());
  TRY(change_files([&] { return remove_all_segments(env_, log_.folder_); }));
  log_.files_are_void_ = false;
  return save();
}

Result<void> LogCutter::wait_for_committer() {
  wait(env_, log_.idle_, [&] { return log_.leases_ == 0; });
  return log_.writable_;
}

// In memory: `last` takes the place of the segments whose bases are `from` or above.
void LogCutter::replace_tail(std::shared_ptr<Segment> last, Offset from) {
  Segments& segments = log_.segments_;
  for (; !segments.empty() && segments.back()->base() >= from; segments.pop_back()) {
    segments.back()->retire();
  }
  const Offset end = last->end();
  segments.push_back(std::move(last));

  for (Offset* offset : {&log_.start_, &log_.trim_to_, &log_.committed_, &log_.held_, &log_.synced_,
                         &log_.synced_in_place_}) {
    *offset = std::min(*offset, end);
  }
  std::erase_if(log_.unsynced_markers_, [&](Offset marker) { return marker >= end; });
  ++log_.cuts_;
  log_.written_ = end;
  log_.for_journal_ = JournalEntry{log_.identity_.id};
  log_.claimed_end_.reset();
  log_.stays_as_saved_ = false;
}

Result<void> LogCutter::save() {
  log_.must_save_ = true;
  TRY(log_.committer_.checkpoint());
  return log_.writable_;
}

// Keeps checkpoints away from the files meanwhile. The last one has all that the log holds.
Result<void> LogCutter::change_files(const std::function<Result<void>()>& change) {
  log_.stays_as_saved_ = true;
  TRY(wait_for_committer());
  TRY(change());
  log_.stays_as_saved_ = false;
  log_.listed_ = {};
  if (log_.must_save_) log_.save_soon();
  return {};
}

}  // namespace reprise
