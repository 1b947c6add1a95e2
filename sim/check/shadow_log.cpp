#include "sim/check/shadow_log.hpp"

#include <algorithm>

namespace reprise::sim {

void ShadowLog::apply(const Fact& fact, Offset compacted_below) {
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
      append(fact, compacted_below);
      break;
    case Fact::Kind::synced:
      synced_ = std::max(synced_, fact.offset);
      break;
    case Fact::Kind::cut:
      floor_ = std::min(floor_, fact.offset);
      end_ = fact.offset;
      synced_ = std::min(synced_, fact.offset);
      break;
    case Fact::Kind::compacted:
      if (crosses_gap(fact)) go_on_at(fact.end, compacted_below);
      break;
    case Fact::Kind::leads:
    case Fact::Kind::committed:
      break;
  }
}

void ShadowLog::append(const Fact& fact, Offset compacted_below) {
  go_on_at(fact.offset, compacted_below);
  batches_.push_back(
      {fact.offset, fact.end, fact.epoch, fact.checksum, fact.offset < compacted_below});
  end_ = fact.end;
}

void ShadowLog::go_on_at(Offset offset, Offset compacted_below) {
  if (end_ == floor_) batches_.clear();
  const Offset kept = std::min(end_, offset);
  while (!batches_.empty() && batches_.back().end > kept) batches_.pop_back();
  if (offset > end_) sparse_below_ = std::max(sparse_below_, std::min(offset, compacted_below));
  end_ = offset;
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
  if (there.empty()) return batch.end <= std::min(sparse_below_, end_);
  return there.size() == 1 && there.front().matches(batch);
}

}  // namespace reprise::sim
