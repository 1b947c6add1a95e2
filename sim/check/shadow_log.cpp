#include "sim/check/shadow_log.hpp"

#include <algorithm>

namespace reprise::sim {

void ShadowLog::apply(const Fact& fact) {
  switch (fact.kind) {
    case Fact::Kind::recovered:
      if (fact.offset != end_ && !batches_.empty()) floor_ = batches_.front().offset;
      floor_ = std::min(floor_, fact.offset);
      end_ = synced_ = fact.offset;
      break;
    case Fact::Kind::damaged:
      synced_ = Offset{0};
      break;
    case Fact::Kind::created:
    case Fact::Kind::removed:
      restart_at(Offset{0});
      break;
    case Fact::Kind::restarted:
      restart_at(fact.offset);
      break;
    case Fact::Kind::appended:
      if (end_ == floor_) batches_.clear();
      while (!batches_.empty() && batches_.back().end > fact.offset) batches_.pop_back();
      batches_.push_back({fact.offset, fact.end, fact.epoch, fact.checksum});
      end_ = fact.end;
      break;
    case Fact::Kind::synced:
      synced_ = std::max(synced_, fact.offset);
      break;
    case Fact::Kind::cut:
      floor_ = std::min(floor_, fact.offset);
      end_ = fact.offset;
      synced_ = std::min(synced_, fact.offset);
      break;
    case Fact::Kind::leads:
    case Fact::Kind::committed:
      break;
  }
}

void ShadowLog::restart_at(Offset offset) {
  floor_ = end_ = offset;
  synced_ = Offset{0};
}

std::span<const ShadowBatch> ShadowLog::between(Offset from, Offset until) const {
  const auto first =
      std::ranges::upper_bound(batches_, std::max(from, floor_), {}, &ShadowBatch::end);
  return {first, std::ranges::upper_bound(first, batches_.end(), std::min(until, end_), {},
                                          &ShadowBatch::end)};
}

bool ShadowLog::holds(const ShadowBatch& batch) const {
  const auto there = between(batch.offset, batch.end);
  return there.size() == 1 && there.front() == batch;
}

}  // namespace reprise::sim
