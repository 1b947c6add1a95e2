#pragma once

#include <optional>

#include "core/base/error.hpp"

namespace reprise::client {

enum class TransactionState {
  uninitialised,  // Call init_transactions(), again if it ran out of time.
  ready,          // For begin_transaction().
  open,
  must_abort,  // It will never commit. Call abort_transaction(), again if it ran out of time.
  in_doubt,    // A commit ran out of time. Only commit_transaction() can tell what became of it.
  // Nothing more can be done with the producer in these two. A new one settles what it left.
  fenced,  // By a producer with the same transactional.id, or by transaction.timeout.ms.
  broken,
};

enum class Fate {
  committed,
  not_committed,  // And it never will be.
  unknown,
};

// The answer to a commit or an abort.
struct TransactionEnd {
  Fate fate = Fate::unknown;
  TransactionState state = TransactionState::broken;  // Of the producer, afterwards.
  std::optional<Error> error;                         // Unless the call did all that it was asked.

  bool is_fenced() const { return state == TransactionState::fenced; }
};

}  // namespace reprise::client
