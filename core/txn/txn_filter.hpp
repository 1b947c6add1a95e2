#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/txn/transaction.hpp"

namespace re2 {
class RE2;
}

namespace reprise {

// Which transactional ids an operator wants listed. What is empty or negative lets all through.
struct TxnFilter {
  std::set<std::string, std::less<>> states;
  std::set<ProducerId> producers;
  std::chrono::milliseconds older_than{-1};
  Timestamp now;
  std::shared_ptr<const re2::RE2> id_pattern;

  // Against the whole id, in RE2's syntax. Fails with invalid_regular_expression.
  Result<void> match_ids(const std::string& pattern);

  bool admits(const std::string& transactional_id, const Transaction& transaction) const;
  std::vector<std::string> unknown_states() const;
};

}  // namespace reprise
