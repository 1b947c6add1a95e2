#include "real/commands/log_audit.hpp"

#include "core/log/segment_files.hpp"
#include "real/commands/log_files.hpp"

namespace reprise::cli {
namespace {

namespace fs = std::filesystem;

// The file may hold stale notes after those that count. With no count, all do.
template <class Note>
Result<std::vector<Note>> read_notes(const fs::path& path, std::optional<std::size_t> count) {
  std::vector<Note> notes;
  if (count ? *count == 0 : !exists(path)) return notes;
  const Bytes bytes = TRY(content_of(path));
  const std::size_t size = NoteFile<Note>::note_size();
  for (std::size_t i = 0; i < count.value_or(bytes.size() / size); ++i) {
    if (bytes.size() < (i + 1) * size) {
      return fail(ErrorCode::corrupt_message, "{} ends early", path.native());
    }
    const Result<Note> note = unseal<Note>(bytes.slice(i * size, size));
    if (!note) return fail(note.code(), "{} {}", path.native(), note.error().message);
    notes.push_back(*note);
  }
  return notes;
}

class Auditor {
 public:
  Auditor(fs::path folder, const LogClaims& claims)
      : folder_(std::move(folder)), claims_(claims), saved_(claims.saved.value_or(SavedLog{})) {
    for (const JournalEntry& entry : claims.journal) {
      saved_.synced = std::max(saved_.synced, entry.end);
      saved_.epochs.extend(entry.epochs);
    }
  }

  LogAudit run() {
    if (saved_.files_are_void) return {.end = saved_.end()};
    const Result<void> outcome = examine();
    if (!outcome) audit_.damage = outcome.error();
    return audit_;
  }

 private:
  Result<void> examine() {
    for (const SegmentSummary& summary : saved_.segments) TRY(examine_saved(summary));
    Result<void> tail = saved_.tail_is_void || saved_.truncating ? Result<void>{} : examine_tail();
    const bool may_be_torn = claims_.has_checkpoint && !saved_.unvouched;
    if (!tail && (!may_be_torn || tail.code() != ErrorCode::corrupt_message)) return tail;
    if (end_with_journal() < saved_.synced) {
      if (!tail) return tail;
      return fail(ErrorCode::corrupt_message, "{} ends at offset {}, but all before {} was synced",
                  folder_.native(), audit_.end, saved_.synced);
    }
    if (!tail) audit_.torn_tail = tail.error();
    return claims_.is_ours ? examine_sealed_files() : Result<void>{};
  }

  // A compaction that the checkpoint lists may not have been renamed yet.
  fs::path file_of(const SegmentSummary& summary, std::string_view suffix) const {
    fs::path staged =
        segment_path(folder_.native(), summary.base, suffix, staging_of(summary.rewrite));
    if (summary.rewrite != 0 && exists(staged)) return staged;
    return segment_path(folder_.native(), summary.base, suffix);
  }

  Result<void> examine_saved(const SegmentSummary& summary) {
    audit_.end = summary.base;
    TRY(load_gaps(file_of(summary, gaps_suffix), summary.gaps.count));
    if (summary.aborts.count > 0) {
      TRY(read_notes<AbortNote>(file_of(summary, aborts_suffix), summary.aborts.count));
    }
    if (summary.has_producers_file) TRY(check_sealed_file(file_of(summary, producers_suffix)));
    path_ = file_of(summary, records_suffix);
    scan_.reset();
    if (summary.size == 0 && !exists(path_)) return {};
    scan_ = TRY(SegmentScan::open(path_));
    TRY(read_up_to(summary.size));
    if (scan_->position() == summary.size && audit_.end == summary.end) return {};
    return fail(ErrorCode::corrupt_message, "{} has {} of the {} bytes that were synced",
                path_.native(), scan_->position(), summary.size);
  }

  // All that was written since the checkpoint.
  Result<void> examine_tail() {
    constexpr std::uint64_t everything = std::numeric_limits<std::uint64_t>::max();
    if (scan_) TRY(read_up_to(everything));
    const bool believes_notes = !claims_.has_checkpoint || saved_.unvouched;
    for (const auto& [base, path] : segments_in(folder_)) {
      if (!saved_.segments.empty() && (base < saved_.end() || path == path_)) continue;
      path_ = path;
      TRY(go_on_at(base));
      const auto count = believes_notes ? std::nullopt : std::optional<std::size_t>{0};
      TRY(load_gaps(segment_path(folder_.native(), base, gaps_suffix), count));
      scan_ = TRY(SegmentScan::open(path));
      TRY(read_up_to(everything));
    }
    return {};
  }

  Result<void> load_gaps(const fs::path& path, std::optional<std::size_t> count) {
    gaps_.clear();
    for (const Gap& gap : TRY(read_notes<Gap>(path, count))) gaps_[gap.from] = gap.to;
    skip_gaps();
    return {};
  }

  void skip_gaps() {
    while (const auto gap = gaps_.extract(audit_.end)) audit_.end = gap.mapped();
  }

  // No checksum covers an offset.
  Result<void> go_on_at(Offset offset) {
    const bool follows = claims_.is_ours ? offset == audit_.end : offset >= audit_.end;
    if (audit_.end.known() && !follows) {
      return fail(ErrorCode::corrupt_message, "{} has offset {} where {} is due", path_.native(),
                  offset, audit_.end);
    }
    audit_.end = offset;
    return {};
  }

  Result<void> read_up_to(std::uint64_t size) {
    while (scan_->position() < size) {
      const std::optional<Batch> batch = TRY(scan_->next());
      if (!batch) break;
      TRY(take_in(*batch));
    }
    return {};
  }

  Result<void> take_in(const Batch& batch) {
    const BatchHeader& header = batch.header;
    TRY(go_on_at(header.base_offset));
    const bool is_epoch_known = header.base_offset < saved_.synced && !saved_.unvouched;
    if (is_epoch_known && !saved_.epochs.agree_with(header)) {
      return fail(ErrorCode::corrupt_message, "{} has the wrong leader epoch at offset {}",
                  path_.native(), header.base_offset);
    }
    const Result<std::vector<Record>> records = read_records(batch);
    if (!records) {
      return fail(ErrorCode::corrupt_message, "{} has unreadable records at offset {}: {}",
                  path_.native(), header.base_offset, records.error().message);
    }
    if (!header.is_control()) audit_.records += std::ssize(*records);
    audit_.end = header.next_offset();
    skip_gaps();
    return {};
  }

  // Recovery appends what the segments lack.
  Offset end_with_journal() const {
    std::vector<Bytes> runs = saved_.unreplayed;
    for (const JournalEntry& entry : claims_.journal) runs.push_back(join(entry.batches));
    Offset end = std::max(audit_.end, Offset{0});
    for (Bytes rest : runs) {
      while (const Result<Batch> batch = parse_batch(rest)) {
        if (batch->header.base_offset == end) end = batch->header.next_offset();
        rest = rest.from(batch->header.size());
      }
    }
    return end;
  }

  // The log's identity and, beside the metadata log, the quorum's files.
  Result<void> examine_sealed_files() const {
    for (const fs::directory_entry& entry : fs::directory_iterator{folder_}) {
      const std::string name = entry.path().filename();
      const bool is_passing = is_staged(name) || name.ends_with(unfinished_suffix);
      if (!is_passing && !base_of_segment_file(name)) TRY(check_sealed_file(entry.path()));
    }
    return {};
  }

  const fs::path folder_;
  const LogClaims& claims_;
  SavedLog saved_;
  LogAudit audit_;
  // Of the segment that is being read.
  fs::path path_;
  std::optional<SegmentScan> scan_;
  std::map<Offset, Offset> gaps_;
};

}  // namespace

LogAudit audit_log(const fs::path& folder, const LogClaims& claims) {
  return Auditor{folder, claims}.run();
}

// The checksum covers the letters that name the kind, so the file's own will do.
Result<void> check_sealed_file(const fs::path& path) {
  constexpr std::size_t magic_start = 4;
  constexpr std::size_t magic_size = 4;
  const Bytes bytes = TRY(content_of(path));
  const ByteView magic = bytes.view().substr(std::min(magic_start, bytes.size()), magic_size);
  const Result<Decoder> opened = open_seal({magic, std::numeric_limits<Version>::max()}, bytes);
  if (opened) return {};
  return fail(opened.code(), "{} {}", path.native(), opened.error().message);
}

}  // namespace reprise::cli
