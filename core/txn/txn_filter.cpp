#include "core/txn/txn_filter.hpp"

#include <re2/re2.h>

namespace reprise {
namespace {

constexpr std::size_t longest_id_pattern = 4 * 1024;
// This bounds the size of a compiled pattern, and with it the time that a match takes.
constexpr std::int64_t most_bytes_for_id_pattern = 64 * 1024;

bool names_a_state(std::string_view name) {
  for (int phase = 0; phase <= static_cast<int>(TxnPhase::complete_abort); ++phase) {
    if (name == name_of(static_cast<TxnPhase>(phase))) return true;
  }
  // Kafka passes through these two on its way to others.
  return name == "PrepareEpochFence" || name == "Dead";
}

}  // namespace

Result<void> TxnFilter::match_ids(const std::string& pattern) {
  if (pattern.empty()) return {};
  if (pattern.size() > longest_id_pattern) {
    return fail(ErrorCode::invalid_regular_expression, "the pattern is over {} bytes long",
                longest_id_pattern);
  }
  re2::RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(most_bytes_for_id_pattern);
  id_pattern = std::make_shared<const re2::RE2>(pattern, options);
  if (id_pattern->ok()) return {};
  return Error{ErrorCode::invalid_regular_expression, id_pattern->error()};
}

bool TxnFilter::admits(const std::string& transactional_id, const Transaction& transaction) const {
  if (!states.empty() && !states.contains(name_of(transaction.phase))) return false;
  if (!producers.empty() && !producers.contains(transaction.producer.id)) return false;
  const std::chrono::milliseconds age{now.value - transaction.started.value};
  if (older_than.count() >= 0 && age <= older_than) return false;
  return id_pattern == nullptr || re2::RE2::FullMatch(transactional_id, *id_pattern);
}

std::vector<std::string> TxnFilter::unknown_states() const {
  std::vector<std::string> unknown;
  for (const std::string& state : states) {
    if (!names_a_state(state)) unknown.push_back(state);
  }
  return unknown;
}

}  // namespace reprise
