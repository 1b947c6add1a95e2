#pragma once

#include "core/group/group_settings.hpp"
#include "core/txn/transactions.hpp"

namespace reprise {

// The groups that one broker coordinates, and their offsets.
class Groups {
 public:
  Groups(const CoordinatorHost& host, const GroupSettings& settings, Transactions& transactions);

  void on_metadata(bool topics_changed);
};

}  // namespace reprise
