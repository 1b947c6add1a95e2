#pragma once

#include <vector>

#include "sim/check/history.hpp"

namespace reprise::sim {

enum class Fate {
  aborted,
  committed,
  unknown,  // Its commit got no answer, and the logs no longer tell.
};

// How each transaction ended. Where its producer never learned that, the readers decide: it is
// committed if a read_committed reader was given any of it.
class Fates {
 public:
  explicit Fates(const History& history);

  // What is part of no transaction counts as committed.
  Fate of(TransactionId transaction) const;
  Fate of(RecordId record) const;

 private:
  void decide(const std::vector<Entry>& entries, Fate fate);
  void find_committed(const LogHistory& log);
  void find_aborted(const LogHistory& log);

  const History& history_;
  std::vector<Fate> fates_;
};

}  // namespace reprise::sim
