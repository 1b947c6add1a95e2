#include "core/log/listing.hpp"

#include "core/log/segment_files.hpp"

namespace reprise {
namespace {

template <class Note>
std::uint64_t size_of_notes(NoteTally tally) {
  return tally.count == 0 ? 0 : tally.count * NoteFile<Note>::note_size();
}

}  // namespace

Listing::Listing(const std::vector<DirectoryEntry>& entries) {
  for (const DirectoryEntry& entry : entries) {
    if (is_staged(entry.name)) staged_.push_back(entry.name);
    const std::optional<Offset> base = base_of_segment_file(entry.name);
    if (!base) continue;
    const std::string_view suffix = suffix_of_segment_file(entry.name);
    sizes_.emplace_hint(sizes_.end(), std::pair{*base, std::string{suffix}}, entry.size);
    if (suffix == records_suffix) bases_.insert(*base);
  }
}

std::uint64_t Listing::size_of(Offset base, std::string_view suffix) const {
  const auto found = sizes_.find({base, std::string{suffix}});
  return found == sizes_.end() ? 0 : found->second;
}

bool Listing::has_indexes_of(const SegmentSummary& segment) const {
  return size_of(segment.base, offset_index_suffix) >=
             segment.offset_entries * SparseIndex::offset_entry_size &&
         size_of(segment.base, time_index_suffix) >=
             segment.time_entries * SparseIndex::time_entry_size;
}

bool Listing::has_gaps_of(const SegmentSummary& segment) const {
  return size_of(segment.base, gaps_suffix) >= size_of_notes<Gap>(segment.gaps);
}

bool Listing::has_aborts_of(const SegmentSummary& segment) const {
  return size_of(segment.base, aborts_suffix) >= size_of_notes<AbortNote>(segment.aborts);
}

bool Listing::has_stale_notes_of(const SegmentSummary& segment) const {
  return size_of(segment.base, gaps_suffix) > size_of_notes<Gap>(segment.gaps) ||
         size_of(segment.base, aborts_suffix) > size_of_notes<AbortNote>(segment.aborts);
}

std::vector<std::string> Listing::files_besides(const std::set<Offset>& bases) const {
  std::vector<std::string> names = staged_;
  for (const auto& [file, size] : sizes_) {
    const auto& [base, suffix] = file;
    if (!bases.contains(base)) names.push_back(segment_file_name(base, suffix));
  }
  return names;
}

}  // namespace reprise
