#pragma once

#include <map>
#include <set>

#include "core/record/marker.hpp"

namespace reprise::client {

// Tells which batches of one fetch were aborted. The broker says where each aborted transaction
// begins; it lasts until its producer's next abort marker.
class AbortFilter {
 public:
  void add(ProducerId producer, Offset first_offset) { ahead_.emplace(first_offset, producer); }

  // It must be shown every batch, in order.
  bool lets_through(const Batch& batch) {
    const BatchHeader& header = batch.header;
    while (!ahead_.empty() && ahead_.begin()->first <= header.last_offset()) {
      aborting_.insert(ahead_.extract(ahead_.begin()).mapped());
    }
    if (!header.is_control()) {
      return !header.is_transactional() || !aborting_.contains(header.producer_id);
    }
    const std::optional<Marker> marker = read_marker(batch);
    if (marker && !marker->commits) aborting_.erase(header.producer_id);
    return false;
  }

 private:
  std::multimap<Offset, ProducerId> ahead_;
  std::set<ProducerId> aborting_;
};

}  // namespace reprise::client
