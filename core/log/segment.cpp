#include "core/log/segment.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/env/wait.hpp"
#include "core/log/batch_reader.hpp"
#include "core/log/file_sync.hpp"
#include "core/log/segment_files.hpp"

namespace reprise {

Segment::Segment(OpenFiles& open_files, const std::string& folder, const SegmentSummary& summary,
                 std::string_view staging)
    : env_(open_files.env()),
      open_files_(open_files),
      folder_(folder),
      summary_(summary),
      file_(open_files, segment_path(folder, base(), records_suffix, staging)),
      offset_index_(open_files, segment_path(folder, base(), offset_index_suffix, staging),
                    SparseIndex::offset_entry_size, summary.offset_entries),
      time_index_(open_files, segment_path(folder, base(), time_index_suffix, staging),
                  SparseIndex::time_entry_size, summary.time_entries),
      gaps_(open_files, segment_path(folder, base(), gaps_suffix, staging), summary.gaps),
      aborts_(open_files, segment_path(folder, base(), aborts_suffix, staging), summary.aborts),
      producers_path_(segment_path(folder, base(), producers_suffix)),
      written_size_(summary.size),
      written_end_(summary.end) {
  trusted_.add(summary.size, std::numeric_limits<std::uint64_t>::max());
}

std::shared_ptr<Segment> Segment::successor(const Producers& producers) {
  finish();
  auto next = std::make_shared<Segment>(open_files_, folder_, SegmentSummary::empty_at(end()));
  next->set_producers_at_base(producers.snapshot());
  if (fresh_.is_read()) next->fresh_.on_reader();
  return next;
}

std::shared_ptr<Segment> Segment::as_it_was(const SegmentSummary& earlier) const {
  auto other = std::make_shared<Segment>(open_files_, folder_, earlier);
  other->unflushed_producers_ = unflushed_producers_;
  other->gaps_.take_over(gaps_);
  other->aborts_.take_over(aborts_);
  other->summary_.oldest_aborted = summary_.oldest_aborted;
  other->count_notes();
  return other;
}

void Segment::set_producers_at_base(const ProducerSnapshot& snapshot) {
  summary_.has_producers_file = !snapshot.empty();
  if (summary_.has_producers_file) unflushed_producers_ = seal(snapshot);
}

Result<ProducerSnapshot> Segment::producers_at_base() {
  if (!summary_.has_producers_file) return ProducerSnapshot{};
  if (!unflushed_producers_.empty()) return unseal<ProducerSnapshot>(join(unflushed_producers_));
  auto found = read_sealed_file<ProducerSnapshot>(env_, producers_path_);
  if (found.code() == ErrorCode::corrupt_message) return mark_damaged(found.error().message);
  std::optional<ProducerSnapshot> snapshot = TRY(std::move(found));
  if (!snapshot) return mark_damaged(fmt::format("{} is missing", producers_path_));
  return std::move(*snapshot);
}

void Segment::append(const Batch& batch, std::int64_t index_interval) {
  invariant(!finished_, "a finished segment takes no batch");
  account_for(batch.header, index_interval);
  unwritten_.push_back(encode_header(batch.header));
  unwritten_.push_back(batch.records);
}

void Segment::append_fresh(const Batch& batch, std::int64_t index_interval, FreshCopies& copies) {
  fresh_.add(batch, summary_.size, copies);
  append(batch, index_interval);
}

void Segment::account_for(const BatchHeader& header, std::int64_t index_interval) {
  invariant(header.base_offset == summary_.end, "a segment's offsets are in sequence");
  summary_.last_append = env_.clock.wall();
  if (empty()) {
    summary_.first_append = summary_.last_append;
    summary_.first_timestamp = header.max_timestamp;
  }
  if (header.record_count > 0 && header.max_timestamp > summary_.max_timestamp) {
    summary_.max_timestamp = header.max_timestamp;
    summary_.max_timestamp_offset = header.last_offset();
  }
  if (summary_.size - summary_.last_indexed_position > index_interval) {
    offset_index_.add({relative(header.last_offset()), summary_.size});
    summary_.offset_entries = offset_index_.count();
    summary_.last_indexed_position = summary_.size;
    index_max_timestamp();
  }
  summary_.size += header.size();
  summary_.end = header.next_offset();
}

void Segment::index_max_timestamp() {
  if (summary_.max_timestamp <= summary_.last_indexed_timestamp) return;
  time_index_.add({summary_.max_timestamp.value, relative(summary_.max_timestamp_offset)});
  summary_.time_entries = time_index_.count();
  summary_.last_indexed_timestamp = summary_.max_timestamp;
}

std::uint32_t Segment::relative(Offset offset) const {
  invariant(offset >= base() && offset - base() <= std::numeric_limits<std::int32_t>::max(),
            "an index entry can hold every offset of its segment");
  return static_cast<std::uint32_t>(offset - base());
}

void Segment::finish() {
  index_max_timestamp();
  finished_ = true;
  fresh_.clear();
}

Segment::Unwritten Segment::take_unwritten() {
  return {written_size_, std::exchange(unwritten_, {}), summary_.end};
}

Result<void> Segment::write(const Unwritten& unwritten) {
  invariant(unwritten.position == written_size_, "a segment has one write under way");
  const std::size_t size = total_size(unwritten.pieces);
  if (size > 0) {
    const auto file = TRY(file_.open(written_size_ == 0 ? Open::or_create : Open::existing));
    TRY(await(env_, file->write(unwritten.position, unwritten.pieces)));
  }
  written_size_ += size;
  written_end_ = unwritten.end;
  return {};
}

// One at a time: of two that overlap, only one might be told of a failure that concerns both.
Result<void> Segment::sync() {
  const auto file = TRY(file_.open(written_size_ == 0 ? Open::or_create : Open::existing));
  wait(env_, sync_ended_, [&] { return !syncing_; });
  TRY(sync_outcome_);
  syncing_ = true;
  sync_outcome_ = sync_file(env_, *file);
  syncing_ = false;
  sync_ended_.notify();
  return sync_outcome_;
}

Result<void> Segment::distrust_cache() {
  const auto file = TRY(file_.open());
  return reprise::distrust_cache(env_, *file);
}

Result<void> Segment::flush_companions() {
  TRY(offset_index_.flush(!finished_));
  TRY(time_index_.flush(!finished_));
  TRY(gaps_.flush(!finished_));
  TRY(aborts_.flush(!finished_));
  if (unflushed_producers_.empty()) return {};
  TRY(write_whole_file(env_, producers_path_, unflushed_producers_));
  unflushed_producers_ = {};
  return {};
}

void Segment::inherit_times(const SegmentSummary& first, const SegmentSummary& last) {
  summary_.first_append = first.first_append;
  summary_.last_append = last.last_append;
}

Result<void> Segment::unstage() {
  const auto lasting = [&](std::string_view suffix) {
    return segment_path(folder_, base(), suffix);
  };
  const auto unstage_notes = [&](auto& notes, std::string_view suffix) {
    if (notes.tally().count > 0) return notes.file().rename(lasting(suffix));
    return await(env_, env_.disk.remove(lasting(suffix)));
  };
  TRY(file_.rename(lasting(records_suffix)));
  TRY(offset_index_.file().rename(lasting(offset_index_suffix)));
  TRY(time_index_.file().rename(lasting(time_index_suffix)));
  TRY(unstage_notes(gaps_, gaps_suffix));
  return unstage_notes(aborts_, aborts_suffix);
}

Result<std::uint64_t> Segment::scan(std::int64_t index_interval,
                                    const std::function<bool(const Batch&)>& accept) {
  const auto file = TRY(file_.open());
  const std::uint64_t file_size = TRY(await(env_, file->size()));
  const std::uint64_t unknown = file_size - std::min<std::uint64_t>(file_size, summary_.size);
  BatchReader reader{env_, {file, summary_.size, unknown}, summary_.end, gaps_};
  for (bool goes_on = true; goes_on;) {
    const std::vector<Batch> batches = TRY(noting_damage(reader.next()));
    goes_on = !batches.empty();
    for (const Batch& batch : batches) {
      goes_on = accept(batch);
      if (!goes_on) break;
      summary_.end = batch.header.base_offset;
      account_for(batch.header, index_interval);
    }
  }
  written_size_ = summary_.size;
  written_end_ = summary_.end;
  return file_size - std::min<std::uint64_t>(file_size, summary_.size);
}

Result<void> Segment::cut() {
  TRY(drop_stale_notes());
  if (empty()) {
    file_.close();
    return await(env_, env_.disk.remove(path()));
  }
  finish();
  const auto file = TRY(file_.open());
  TRY(await(env_, file->truncate(summary_.size)));
  return sync();
}

void Segment::retire() {
  file_.retire();
  offset_index_.file().retire();
  time_index_.file().retire();
  gaps_.file().retire();
  aborts_.file().retire();
}

}  // namespace reprise
