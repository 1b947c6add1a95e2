#include "core/log/rewrite.hpp"

#include <algorithm>
#include <limits>

#include "core/env/wait.hpp"
#include "core/log/committer.hpp"
#include "core/log/segment_files.hpp"
#include "core/log/segment_swap.hpp"

namespace reprise {
namespace {

// An index entry has 31 bits for an offset, and as many for a position.
constexpr std::int64_t most_in_one_index = std::numeric_limits<std::int32_t>::max();

constexpr std::size_t rewritten_bytes_per_write = 1024 * 1024;
// Bounds the index entries and notes in memory, and the dirty pages that other syncs may wait for.
constexpr std::size_t rewritten_bytes_per_sync = 16 * 1024 * 1024;

Batch without_records(const BatchHeader& header) {
  Batch batch{header};
  batch.header.length = BatchHeader::encoded_size - BatchHeader::prefix_size;
  batch.header.attributes = BatchHeader::transactional_bit | BatchHeader::control_bit;
  batch.header.record_count = 0;
  batch.header.crc = batch.checksum();
  return batch;
}

}  // namespace

Result<std::unique_ptr<Rewrite>> Rewrite::begin(Log& log, Offset from, Offset below,
                                                std::uint64_t max_bytes) {
  TRY(log.writable());
  below = std::min(below, log.written());
  max_bytes = std::min<std::uint64_t>(max_bytes, most_in_one_index);
  Segments run;
  std::uint64_t bytes = 0;
  for (auto next = log.segment_holding(from); *next != log.segments().back(); ++next) {
    const SegmentSummary& summary = (*next)->summary();
    bytes += summary.size;
    const bool fits = run.empty() || (bytes <= max_bytes &&
                                      summary.end - run.front()->base() <= most_in_one_index);
    if (!fits || summary.end > below) break;
    run.push_back(*next);
  }
  if (run.empty()) return std::unique_ptr<Rewrite>{};

  std::unique_ptr<Rewrite> rewrite{new Rewrite{log, std::move(run)}};
  Segment& first = *rewrite->originals_.front();
  const ProducerSnapshot at_base = TRY(rewrite->from_original(first, first.producers_at_base()));
  for (const ProducerState& producer : at_base.producers) {
    if (producer.transaction_start.known()) rewrite->open_at_base_.insert(producer.id);
  }
  return rewrite;
}

Rewrite::Rewrite(Log& log, Segments originals)
    : env_(log.env_),
      log_(log.shared_from_this()),
      originals_(std::move(originals)),
      read_to_(base()) {
  SegmentSummary summary = SegmentSummary::empty_at(base());
  summary.has_producers_file = originals_.front()->summary().has_producers_file;
  summary.rewrite = env_.random.next() | 1;
  replacement_ =
      std::make_shared<Segment>(log.open_files_, log.folder_, summary, staging_of(summary.rewrite));
}

Rewrite::~Rewrite() {
  if (replacement_) SegmentSwap::discard(*log_, *replacement_);
}

bool Rewrite::overtaken() const {
  return !SegmentSwap::is_possible(*log_, originals_);
}

Result<void> Rewrite::check_standing() const {
  invariant(replacement_ != nullptr, "a rewrite is committed once");
  if (overtaken()) return SegmentSwap::overtaken(*log_);
  return {};
}

template <class T>
Result<T> Rewrite::from_original(const Segment& original, Result<T> outcome) {
  log_->notice_damage(original);
  TRY(check_standing());
  if (!outcome) return as_storage_error(outcome.error());
  return outcome;
}

Result<std::vector<Batch>> Rewrite::read(std::uint64_t max_bytes) {
  TRY(check_standing());
  TRY(leave_endings_below(read_to_));
  aborts_.clear();

  std::vector<Batch> batches;
  while (batches.empty() && read_to_ < end()) {
    Segment& original = **std::ranges::upper_bound(originals_, read_to_, {}, &Segment::end);
    const Segment::Selection selection{read_to_, original.end(), max_bytes, true};
    const Segment::Run run =
        TRY(from_original(original, original.read_batches(selection, log_->epochs(), batches)));
    invariant(run.next > read_to_, "a rewrite gets on");
    const Offset from = std::exchange(read_to_, run.next);
    TRY(from_original(original, load_aborts(original, from)));
  }

  for (const Batch& batch : batches) {
    if (batch.header.is_control() && open_at_base_.erase(batch.header.producer_id) > 0) {
      endings_.push_back(batch.header);
    }
  }
  return batches;
}

Result<void> Rewrite::load_aborts(Segment& original, Offset from) {
  while (from < read_to_) {
    const std::vector<AbortNote> notes = TRY(original.aborts_from(from));
    if (notes.empty()) break;
    aborts_.insert(aborts_.end(), notes.begin(), notes.end());
    from = notes.back().marker + 1;
  }
  return {};
}

Result<void> Rewrite::keep(const Batch& batch) {
  const BatchHeader& header = batch.header;
  invariant(header.next_offset() <= read_to_, "a rewrite keeps only what it has read");
  TRY(leave_endings_below(header.base_offset));
  if (!endings_.empty() && endings_.front().base_offset == header.base_offset) endings_.pop_front();

  while (!aborts_.empty() && aborts_.front().marker < header.base_offset) aborts_.pop_front();
  const bool aborts = !aborts_.empty() && aborts_.front().marker == header.base_offset;
  if (aborts && header.record_count > 0) replacement_->note_abort(aborts_.front());
  return add(batch);
}

Result<void> Rewrite::leave_endings_below(Offset offset) {
  for (; !endings_.empty() && endings_.front().base_offset < offset; endings_.pop_front()) {
    env_.probes.reached("a marker leaves its header");
    TRY(add(without_records(endings_.front())));
  }
  return {};
}

Result<void> Rewrite::add(const Batch& batch) {
  const BatchHeader& header = batch.header;
  if (std::cmp_greater(replacement_->summary().size + header.size(), most_in_one_index)) {
    return fail(ErrorCode::kafka_storage_error, "{} would grow too large", replacement_->path());
  }
  if (header.base_offset > replacement_->end()) replacement_->skip_to(header.base_offset);
  replacement_->append(batch, log_->settings_.index_interval);
  unwritten_bytes_ += header.size();
  unsynced_bytes_ += header.size();

  const bool is_early = env_.probes.takes("early sync of a rewrite");
  if (unwritten_bytes_ < rewritten_bytes_per_write && !is_early) return {};
  return write_out(is_early || unsynced_bytes_ >= rewritten_bytes_per_sync);
}

// A failure here concerns only files that nothing depends on. The lease keeps the folder in place.
Result<void> Rewrite::write_out(bool durably) {
  TRY(check_standing());
  const Log::Lease lease{*log_};
  unwritten_bytes_ = 0;
  TRY(replacement_->write(replacement_->take_unwritten()));
  if (!durably) return {};
  unsynced_bytes_ = 0;
  TRY(replacement_->sync());
  return replacement_->flush_companions();
}

Result<void> Rewrite::commit(const CompactionMarks& marks) {
  invariant(read_to_ == end(), "a rewrite reads all that it replaces");
  TRY(leave_endings_below(end()));
  if (replacement_->end() < end()) replacement_->skip_to(end());
  replacement_->finish();
  replacement_->inherit_times(originals_.front()->summary(), originals_.back()->summary());
  TRY(write_out(true));
  TRY(sync_names());
  return SegmentSwap::run(*log_, originals_, std::exchange(replacement_, nullptr), marks);
}

// The folder has other names too, so this failure is final.
Result<void> Rewrite::sync_names() {
  TRY(check_standing());
  const Log::Lease lease{*log_};
  Result<void> outcome = await(env_, env_.disk.sync_directory(log_->folder_));
  if (!outcome) log_->committer_.fail(outcome.error());
  return outcome;
}

}  // namespace reprise
