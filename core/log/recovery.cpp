#include "core/log/recovery.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "core/env/wait.hpp"
#include "core/log/listing.hpp"
#include "core/log/segment_files.hpp"
#include "core/log/segment_swap.hpp"

namespace reprise {
namespace {

// The metadata, and so the topic's own interval, is not known yet.
constexpr std::int64_t recovered_index_interval = LogSettings{}.index_interval;

SavedLog empty_log_at(const LogIdentity& log, Offset base) {
  return {.id = log.id,
          .topic = log.topic,
          .name = log.name.topic,
          .partition = log.name.partition,
          .start = base,
          .synced = base,
          .segments = {SegmentSummary::empty_at(base)}};
}

// Whether the log was cut between two entries. Earlier ones have held batches up to `journaled`.
bool contradicts(const JournalEntry& later, const JournalEntry& earlier, Offset journaled) {
  if (later.end < earlier.end) return true;
  for (const EpochStart& start : later.epochs) {
    const auto is_same = [&](const EpochStart& known) {
      return known.epoch == start.epoch && known.offset == start.offset;
    };
    if (start.offset < earlier.end && std::ranges::none_of(earlier.epochs, is_same)) return true;
  }
  if (later.batches.empty()) return false;
  const Result<Batch> first = parse_batch(join(later.batches));
  return first && first->header.base_offset < journaled;
}

// With no checkpoint to retire them, the journal may have entries from before a cut. None of them
// is needed, because the cut synced all that it kept.
std::span<const JournalEntry> since_last_cut(std::span<const JournalEntry> journal) {
  std::size_t first = 0;
  Offset journaled{0};
  for (std::size_t i = 1; i < journal.size(); ++i) {
    const JournalEntry& earlier = journal[i - 1];
    if (!earlier.batches.empty()) journaled = earlier.end;
    if (!contradicts(journal[i], earlier, journaled)) continue;
    first = i;
    journaled = Offset{0};
  }
  return journal.subspan(first);
}

SavedLog with_journal(SavedLog saved, std::span<const JournalEntry> journal) {
  for (const JournalEntry& entry : journal) {
    saved.synced = std::max(saved.synced, entry.end);
    saved.epochs.extend(entry.epochs);
    if (entry.end > saved.end() && !entry.batches.empty()) {
      saved.unreplayed.push_back(join(entry.batches));
    }
  }
  return saved;
}

LogContents contents_as_saved(OpenFiles& open_files, const std::string& folder,
                              const SavedLog& saved) {
  LogContents contents{.saved = saved,
                       .epochs = saved.epochs,
                       .producers = {open_files.env().safeguards, saved.producers},
                       .unstable = saved.unstable,
                       .marks = saved.marks,
                       .differs_from_saved = saved.truncating || saved.unvouched ||
                                             saved.doubt.runs_cached || saved.doubt.stands ||
                                             saved.synced != saved.end() ||
                                             !saved.unreplayed.empty()};
  contents.epochs.forget_from(saved.end());
  contents.epochs.forget_before(saved.segments.front().base - 1);
  for (const SegmentSummary& summary : saved.segments) {
    contents.segments.push_back(std::make_shared<Segment>(open_files, folder, summary));
  }
  return contents;
}

SavedLog starting_point(const LogIdentity& log, const Evidence& evidence, const Listing& listing) {
  const std::set<Offset>& bases = listing.bases();
  SavedLog saved =
      evidence.saved.value_or(empty_log_at(log, bases.empty() ? Offset{0} : *bases.begin()));
  if (!evidence.checkpoint_exists) {
    saved.unvouched = true;
    SegmentSummary& first = saved.segments.front();
    first.has_producers_file = listing.size_of(first.base, producers_suffix) > 0;
  }
  if (saved.unvouched || (evidence.replaces_absent && !evidence.saved)) saved.doubt.stands = true;
  if (evidence.checkpoint_exists) return with_journal(std::move(saved), evidence.journal);
  return with_journal(std::move(saved), since_last_cut(evidence.journal));
}

class Recovery {
 public:
  Recovery(OpenFiles& open_files, const std::string& folder, const Listing& listing,
           const SavedLog& saved)
      : env_(open_files.env()),
        folder_(folder),
        listing_(listing),
        found_{contents_as_saved(open_files, folder, saved)} {}

  Result<Recovered> run() {
    const Result<void> outcome = saved().files_are_void ? finish_restart() : examine_and_mend();
    LogContents& contents = found_.contents;
    if (outcome.code() == ErrorCode::corrupt_message) {
      env_.probes.reached("recovery finds damage");
      contents.damaged = true;
      contents.epochs.extend(saved().epochs.between(saved().end(), saved().synced));
      return Recovered{std::move(contents)};
    }
    TRY(outcome);
    contents.saved.committed = std::min(saved().committed, end());
    return std::move(found_);
  }

 private:
  Result<void> finish_restart() {
    env_.probes.reached("recovery finishes a restart");
    segments().back()->set_producers_at_base(saved().producers);
    found_.contents.differs_from_saved = true;
    return remove_all_segments(env_, folder_);
  }

  // Damage is corrupt_message, and is found before any segment is changed.
  Result<void> examine_and_mend() {
    unpack_journal();
    if (saved().unvouched) TRY(take_producers_from_first_segment());
    for (auto& segment : segments()) TRY(verify_saved(segment));
    const std::uint64_t left_over = TRY(scan_unsaved());
    take_from_journal();
    TRY(check_against_claim());
    if (saved().unvouched) TRY(check_nothing_is_cut(left_over));
    TRY(remove_other_segments());
    for (const auto& segment : segments()) {
      if (listing_.has_stale_notes_of(segment->summary())) TRY(segment->drop_stale_notes());
    }
    if (left_over > 0) TRY(cut_tail(left_over));
    if (segments().back()->end() != saved().end()) found_.contents.differs_from_saved = true;
    return {};
  }

  Segments& segments() { return found_.contents.segments; }
  const SavedLog& saved() const { return found_.contents.saved; }

  Offset end() {
    return found_.missing.empty() ? segments().back()->end()
                                  : found_.missing.back().header.next_offset();
  }

  // Without a checkpoint, all is read from there on.
  Result<void> take_producers_from_first_segment() {
    found_.contents.producers = {env_.safeguards, TRY(segments().front()->producers_at_base())};
    return {};
  }

  Result<void> verify_saved(std::shared_ptr<Segment>& segment) {
    const SegmentSummary summary = segment->summary();
    const std::uint64_t size = listing_.size_of(summary.base, records_suffix);
    if (size < summary.size) {
      return segment->mark_damaged(fmt::format("{} has {} of the {} bytes that were synced",
                                               segment->path(), size, summary.size));
    }
    if (summary.rewrite != 0 && size > summary.size && segment != segments().back()) {
      return segment->mark_damaged(fmt::format("{} is from before a compaction", segment->path()));
    }
    if (!listing_.has_gaps_of(summary)) {
      return segment->mark_damaged(fmt::format("{} lacks the notes of its gaps", segment->path()));
    }
    if (listing_.has_indexes_of(summary) && listing_.has_aborts_of(summary)) return {};

    segment = TRY(segment->noting_damage(rebuild_companions(*segment)));
    if (segment != segments().back()) segment->finish();
    found_.contents.differs_from_saved = true;
    return segment->flush_companions();
  }

  Result<std::shared_ptr<Segment>> rebuild_companions(Segment& segment) {
    env_.log.info("rebuilding the indexes of {}", segment.path());
    const SegmentSummary& summary = segment.summary();
    std::shared_ptr<Segment> rebuilt = segment.as_it_was(summary.emptied());
    std::optional<Producers> producers;
    if (!listing_.has_aborts_of(summary)) {
      producers.emplace(env_.safeguards, TRY(segment.producers_at_base()));
      rebuilt->forget_aborts();
    }

    TRY(rebuilt->scan(recovered_index_interval, [&](const Batch& batch) {
      const BatchHeader& header = batch.header;
      if (header.base_offset >= summary.end || !saved().epochs.agree_with(header)) return false;
      const auto ended = producers ? producers->record(batch, Timestamp{}) : std::nullopt;
      if (ended && ended->abort) rebuilt->note_abort(*ended->abort);
      return true;
    }));
    TRY(rebuilt->settle_notes(summary.end));
    if (rebuilt->end() != summary.end) return segment.bad_batch_at(rebuilt->summary().size);
    return rebuilt;
  }

  // Returns the bytes after the last good batch, in that batch's segment.
  Result<std::uint64_t> scan_unsaved() {
    if (saved().tail_is_void) {
      const SegmentSummary& last = segments().back()->summary();
      return listing_.size_of(last.base, records_suffix) - last.size;
    }
    for (;;) {
      Segment& last = *segments().back();
      if (saved().unvouched) last.believe_gaps(listing_.size_of(last.base(), gaps_suffix));
      std::uint64_t left_over = 0;
      if (listing_.size_of(last.base(), records_suffix) > last.summary().size) {
        TRY(last.distrust_cache());
        left_over = TRY(last.scan(recovered_index_interval,
                                  [&](const Batch& batch) { return take_in(batch); }));
      }
      if (saved().unvouched) TRY(take_in_gaps(last));
      if (left_over > 0 || last.blank() || !listing_.bases().contains(last.end())) return left_over;
      add_segment();
    }
  }

  // Whatever else compaction dropped is not on record, so this assumes the worst.
  Result<void> take_in_gaps(Segment& segment) {
    TRY(segment.settle_notes(GapCursor::no_limit));
    if (segment.summary().gaps.count == 0) return {};
    found_.contents.marks.raise_to({.sparse_below = segment.end(), .purged_below = segment.end()});
    return {};
  }

  // A batch's checksum covers neither its epoch nor its being the batch that was last written here.
  bool take_in(const Batch& batch) {
    const BatchHeader& header = batch.header;
    LogContents& contents = found_.contents;
    const auto copy = journaled_.find(header.base_offset);
    if (copy != journaled_.end() && copy->second.header != header) return false;
    const bool epoch_is_known = header.base_offset < saved().synced && !saved().unvouched;
    if (epoch_is_known && !saved().epochs.agree_with(header)) return false;
    if (header.leader_epoch < contents.epochs.latest().epoch) return false;
    contents.epochs.record(header.leader_epoch, header.base_offset);
    if (const auto ended = contents.producers.record(batch, env_.clock.wall())) {
      contents.unstable.add(*ended);
      if (ended->abort) segments().back()->note_abort(*ended->abort);
    }
    return true;
  }

  void add_segment() {
    segments().push_back(segments().back()->successor(found_.contents.producers));
    found_.contents.differs_from_saved = true;
  }

  void unpack_journal() {
    for (Bytes rest : saved().unreplayed) {
      while (!rest.empty()) {
        const Result<Batch> parsed = parse_batch(rest);
        // Whoever appended it had not verified it. The log is damaged, unless it is not needed.
        if (!parsed) break;
        const Batch& batch = *parsed;
        rest = rest.from(batch.header.size());
        journaled_[batch.header.base_offset] = batch;
      }
    }
  }

  void take_from_journal() {
    LeaderEpoch epoch = found_.contents.epochs.latest().epoch;
    while (journaled_.contains(end())) {
      const Batch& batch = journaled_.at(end());
      if (batch.header.leader_epoch < epoch) break;
      epoch = batch.header.leader_epoch;
      found_.missing.push_back(batch);
    }
    if (!found_.missing.empty()) env_.probes.reached("the journal restores lost batches");
  }

  Result<void> check_against_claim() {
    if (end() >= saved().synced) return {};
    if (!env_.safeguards.guard_against(Safeguard::rot_as_torn_tail)) return {};
    Segment& last = *segments().back();
    return last.mark_damaged(
        fmt::format("{} is good up to offset {}, but offsets up to {} were synced", last.path(),
                    end(), saved().synced));
  }

  Result<void> check_nothing_is_cut(std::uint64_t left_over) {
    Segment& last = *segments().back();
    const bool is_the_last = listing_.bases().upper_bound(last.base()) == listing_.bases().end();
    if (left_over == 0 && is_the_last) return {};
    return last.mark_damaged(fmt::format(
        "{} is good up to byte {}, and no checkpoint says whether what follows was synced",
        last.path(), last.summary().size));
  }

  // Those that a trim had let go or a swap has replaced, those beyond a hole, and unused rewrites.
  Result<void> remove_other_segments() {
    std::set<Offset> bases;
    for (const auto& segment : segments()) bases.insert(segment->base());
    const std::vector<std::string> others = listing_.files_besides(bases);
    if (others.empty()) return {};
    env_.probes.reached("recovery removes a segment");
    for (const std::string& name : others) {
      TRY(await(env_, env_.disk.remove(path_in(folder_, name))));
    }
    return await(env_, env_.disk.sync_directory(folder_));
  }

  Result<void> cut_tail(std::uint64_t left_over) {
    Segment& last = *segments().back();
    env_.probes.reached("recovery cuts a torn tail");
    env_.log.warning("{}: dropping {} bytes of an unfinished write at offset {}", last.path(),
                     left_over, last.end());
    TRY(last.cut());
    found_.contents.differs_from_saved = true;
    if (!last.empty()) add_segment();
    return await(env_, env_.disk.sync_directory(folder_));
  }

  const Env& env_;
  const std::string& folder_;
  const Listing& listing_;
  std::map<Offset, Batch> journaled_;
  Recovered found_;
};

}  // namespace

LogContents empty_contents(OpenFiles& open_files, const std::string& folder, const LogIdentity& log,
                           bool replaces_absent) {
  SavedLog saved = empty_log_at(log, Offset{0});
  saved.doubt.stands = replaces_absent;
  return contents_as_saved(open_files, folder, saved);
}

// Should it come back, another log may have stood in for it meanwhile.
SavedLog remember_absent(const Evidence& evidence) {
  SavedLog saved = with_journal(*evidence.saved, evidence.journal);
  saved.doubt.stands = true;
  return saved;
}

Result<Recovered> recover_log(OpenFiles& open_files, const std::string& folder,
                              const LogIdentity& log, const Evidence& evidence) {
  const Env& env = open_files.env();
  std::vector<DirectoryEntry> entries = TRY(await(env, env.disk.list(folder)));
  const bool renamed = evidence.saved && TRY(finish_swaps(env, folder, *evidence.saved, entries));
  if (renamed) entries = TRY(await(env, env.disk.list(folder)));
  const Listing listing{entries};
  const SavedLog saved = starting_point(log, evidence, listing);
  return Recovery{open_files, folder, listing, saved}.run();
}

}  // namespace reprise
