#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/log/segment.hpp"

namespace reprise {

// A log's folder, as recovery found it.
class Listing {
 public:
  explicit Listing(const std::vector<DirectoryEntry>& entries);

  const std::set<Offset>& bases() const { return bases_; }
  // 0 if there is no such file.
  std::uint64_t size_of(Offset base, std::string_view suffix) const;

  bool has_indexes_of(const SegmentSummary& segment) const;
  bool has_gaps_of(const SegmentSummary& segment) const;
  bool has_aborts_of(const SegmentSummary& segment) const;
  bool has_stale_notes_of(const SegmentSummary& segment) const;

  // The names of the staged files, and of those whose segments have none of these bases.
  std::vector<std::string> files_besides(const std::set<Offset>& bases) const;

 private:
  std::set<Offset> bases_;
  std::map<std::pair<Offset, std::string>, std::uint64_t> sizes_;  // By base and suffix.
  std::vector<std::string> staged_;
};

}  // namespace reprise
