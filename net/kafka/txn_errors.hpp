#pragma once

#include "net/kafka/context.hpp"

namespace reprise::kafka {

// A client that does not know producer_fenced takes the older code to mean the same.
template <class Request>
ErrorCode txn_error_for(const Context& context, ErrorCode code) {
  const bool is_too_new =
      code == ErrorCode::producer_fenced && context.version < Request::producer_fenced_from;
  return is_too_new ? ErrorCode::invalid_producer_epoch : code;
}

}  // namespace reprise::kafka
