#include "core/log/segment_swap.hpp"

#include <algorithm>

#include "core/env/wait.hpp"
#include "core/log/committer.hpp"
#include "core/log/segment_files.hpp"

namespace reprise {

bool SegmentSwap::is_possible(const Log& log, const Segments& originals) {
  const auto is_gone = [](const auto& segment) { return segment->retired(); };
  return log.writable() && !log.damage_ && !log.cutting_ &&
         log.trim_to_ < originals.front()->end() && std::ranges::none_of(originals, is_gone);
}

Error SegmentSwap::overtaken(const Log& log) {
  if (!log.writable()) return log.writable().error();
  if (log.damage_) return *log.damage_;
  return fail(ErrorCode::not_leader_or_follower, "{} has changed while it was being compacted",
              to_string(log.identity_.name));
}

Result<void> SegmentSwap::run(Log& log, Segments originals, std::shared_ptr<Segment> replacement,
                              const CompactionMarks& marks) {
  const Promise<void> done;
  SegmentSwap swap{log, std::move(originals), std::move(replacement)};
  log.committer_.spawn([swap, marks, done]() mutable { done.complete(swap.carry_out(marks)); });
  return await(log.env_, done.future());
}

// What a failure leaves behind goes at the next start.
void SegmentSwap::discard(Log& log, Segment& replacement) {
  replacement.retire();
  log.committer_.spawn([kept = log.shared_from_this(), summary = replacement.summary()] {
    if (!kept->writable_) return;
    const Log::Lease lease{*kept};
    const Env& env = kept->env_;
    env.probes.reached("a rewrite is given up");
    const auto outcome =
        remove_segment(env, kept->folder_, summary.base, staging_of(summary.rewrite));
    if (!outcome) env.log.warning("{}", outcome.error().message);
  });
}

Result<void> SegmentSwap::carry_out(const CompactionMarks& marks) {
  Log& log = *log_;
  Result<void> outcome = prepare();
  if (!outcome) {
    discard(log, *replacement_);
    return outcome;
  }

  log.swapping_ = true;
  replace_in_memory(marks);
  outcome = save();
  if (outcome) outcome = replace_files();
  // The staged files may be all that there is now, so only recovery can go on from here.
  if (!outcome && log.writable_) log.committer_.fail(outcome.error());
  log.swapping_ = false;
  log.idle_.notify();
  if (log.trim_to_ > log.start_ || log.saved_.segments.front().base > log.floor()) log.save_soon();
  return outcome;
}

// The originals must lie before the segment from which syncs and recovery go on.
Result<void> SegmentSwap::prepare() {
  Log& log = *log_;
  const auto is_settled = [&] { return log.saved_.segments.back().base >= replacement_->end(); };
  if (!is_settled() && is_possible(log, originals_)) TRY(save());
  wait(env_, log.idle_, [&] { return !log.swapping_; });
  if (!is_settled() || !is_possible(log, originals_)) return overtaken(log);
  return {};
}

void SegmentSwap::replace_in_memory(const CompactionMarks& marks) {
  Log& log = *log_;
  env_.probes.reached("a rewritten segment is swapped in");
  log.tell(
      {.kind = Fact::Kind::compacted, .offset = replacement_->base(), .end = replacement_->end()});
  for (const auto& original : originals_) original->retire();
  const auto first = log.segment_holding(replacement_->base());
  const auto after = log.segments_.erase(first, first + std::ssize(originals_));
  log.segments_.insert(after, replacement_);
  log.marks_.raise_to(marks);
  log.marks_.raise_to({.sparse_below = replacement_->end()});
}

Result<void> SegmentSwap::replace_files() {
  TRY(replacement_->unstage());
  for (const auto& original : originals_) {
    if (original != originals_.front()) TRY(remove_segment(env_, log_->folder_, original->base()));
  }
  return await(env_, env_.disk.sync_directory(log_->folder_));
}

Result<void> SegmentSwap::save() {
  log_->must_save_ = true;
  TRY(log_->committer_.checkpoint());
  return log_->writable_;
}

Result<bool> finish_swaps(const Env& env, const std::string& folder, const SavedLog& saved,
                          const std::vector<DirectoryEntry>& entries) {
  bool renamed = false;
  for (const DirectoryEntry& entry : entries) {
    if (!is_staged(entry.name)) continue;
    const std::string lasting = lasting_name_of(entry.name);
    const Offset base = *base_of_segment_file(lasting);
    const auto segment = std::ranges::find(saved.segments, base, &SegmentSummary::base);
    if (segment == saved.segments.end() || entry.name != lasting + staging_of(segment->rewrite)) {
      continue;
    }
    env.probes.reached("recovery finishes a swap");
    TRY(await(env, env.disk.rename(path_in(folder, entry.name), path_in(folder, lasting))));
    renamed = true;
  }
  if (renamed) TRY(await(env, env.disk.sync_directory(folder)));
  return renamed;
}

}  // namespace reprise
