// Decides what stays of each batch in one run of segments. It does no I/O, and runs on workers.
//
// A record goes if a later one has its key, or if its transaction was aborted. A tombstone, and a
// marker whose transaction has no record left, go in two steps: one round gives the batch a delete
// horizon, and a round after that time purges it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "core/cleaner/open_batch.hpp"
#include "core/env/safeguards.hpp"

namespace reprise {

struct SieveRules {
  Safeguards safeguards;
  // The key map has all that counts up to here. Nothing at or above is touched.
  Offset mapped_below;
  Offset purgeable_below;
  Timestamp now;
  Timestamp horizon;  // For the batches that get one now.
  // The base offsets of the batches from which a copy of the log learns of its live producers.
  std::set<Offset> last_words;
  // Whose transactions began before the run.
  std::set<ProducerId> open_at_base;
};

struct Findings {
  bool has_changed = false;
  // Just above the last tombstone or marker that was purged; none if none was.
  Offset purged_below;
  // When all that it has left for later may be purged; none if there is nothing.
  Timestamp purge_due;
};

class Sieve {
 public:
  Sieve(SieveRules rules, const KeySecret& secret, std::shared_ptr<const KeyMap> keys);

  // For each batch of the run, in order. Nothing if the whole batch goes.
  Result<std::optional<Batch>> sift(const Batch& batch, bool is_aborted);
  const Findings& findings() const { return findings_; }

 private:
  // What becomes of a transaction's batches in this run.
  enum class Remains { none, dropped, kept };

  Result<std::optional<Batch>> sift_marker(const Batch& batch);
  Result<std::optional<Batch>> sift_records(const Batch& batch);
  std::optional<Batch> without_records(const Batch& batch);
  bool must_leave_header(const BatchHeader& header) const;
  bool may_purge(const BatchHeader& header) const;
  bool is_current(const KeyedRecord& record) const;
  void note_purged(Offset offset);
  std::optional<Timestamp> leave_for_later(const BatchHeader& header);

  const SieveRules rules_;
  KeyHasher hasher_;
  const std::shared_ptr<const KeyMap> keys_;
  std::map<ProducerId, Remains> open_;
  Findings findings_;
};

}  // namespace reprise
