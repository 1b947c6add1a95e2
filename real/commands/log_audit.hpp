// Reads one log's files whole, and holds them against what its broker had vouched for.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/log/journal.hpp"

namespace reprise::cli {

struct LogClaims {
  // Kafka's folders have no notes of their gaps, and no sealed files.
  bool is_ours = true;
  // Without one, any bad batch may have been reported as synced.
  bool has_checkpoint = false;
  std::optional<SavedLog> saved;
  std::vector<JournalEntry> journal;
};

struct LogAudit {
  std::int64_t records = 0;
  Offset end;  // Of what is sound.
  std::optional<Error> damage;
  std::optional<Error> torn_tail;  // Bad bytes that were never synced, or that the journal has.
};

LogAudit audit_log(const std::filesystem::path& folder, const LogClaims& claims);

// Of a file that is one sealed value, of any kind.
Result<void> check_sealed_file(const std::filesystem::path& path);

}  // namespace reprise::cli
