// Recovery believes the checkpoint, reads the segments from where it ends, and takes from the
// journal what they lack. A tail that is torn is cut off. But a log that ends below an offset once
// reported as synced is damaged: cutting it would turn one bad sector into the silent loss of all
// that follows, so it is left exactly as it was found.
#pragma once

#include <optional>
#include <vector>

#include "core/log/log.hpp"

namespace reprise {

// What the data folder's own files say of one log.
struct Evidence {
  std::optional<SavedLog> saved;
  std::vector<JournalEntry> journal;
  bool checkpoint_exists = true;
  // The checkpoint knows another log of this partition, whose folder is gone.
  bool replaces_absent = false;
};

struct Recovered {
  LogContents contents;
  // From the journal, to be appended.
  std::vector<Batch> missing;
};

// Of a log whose folder has just been made.
LogContents empty_contents(OpenFiles& open_files, const std::string& folder, const LogIdentity& log,
                           bool replaces_absent);

// All that is known of a log whose folder is absent. The evidence must have a saved state.
SavedLog remember_absent(const Evidence& evidence);

Result<Recovered> recover_log(OpenFiles& open_files, const std::string& folder,
                              const LogIdentity& log, const Evidence& evidence);

}  // namespace reprise
