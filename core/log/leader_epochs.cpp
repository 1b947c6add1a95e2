#include "core/log/leader_epochs.hpp"

#include <algorithm>

#include "core/base/invariant.hpp"

namespace reprise {

void LeaderEpochs::record(LeaderEpoch epoch, Offset offset) {
  invariant(epoch >= latest().epoch, "the epochs in a log never fall");
  if (epoch > latest().epoch) starts_.push_back({epoch, offset});
}

LeaderEpoch LeaderEpochs::at(Offset offset) const {
  const auto later = std::ranges::upper_bound(starts_, offset, {}, &EpochStart::offset);
  return later == starts_.begin() ? LeaderEpoch{} : std::prev(later)->epoch;
}

EpochEnd LeaderEpochs::end_of(LeaderEpoch epoch, Offset log_end) const {
  const auto later = std::ranges::upper_bound(starts_, epoch, {}, &EpochStart::epoch);
  return {.epoch = later == starts_.begin() ? epoch : std::prev(later)->epoch,
          .end_offset = later == starts_.end() ? log_end : later->offset};
}

std::vector<EpochStart> LeaderEpochs::between(Offset from, Offset to) const {
  return {std::ranges::lower_bound(starts_, from, {}, &EpochStart::offset),
          std::ranges::lower_bound(starts_, std::max(from, to), {}, &EpochStart::offset)};
}

void LeaderEpochs::extend(const std::vector<EpochStart>& starts) {
  for (const EpochStart& start : starts) {
    if (start.epoch > latest().epoch && start.offset > latest().offset) starts_.push_back(start);
  }
}

void LeaderEpochs::forget_before(Offset start) {
  const auto later = std::ranges::upper_bound(starts_, start, {}, &EpochStart::offset);
  if (later == starts_.begin()) return;
  starts_.erase(starts_.begin(), std::prev(later));
  starts_.front().offset = start;
}

void LeaderEpochs::forget_from(Offset end) {
  std::erase_if(starts_, [&](const EpochStart& start) { return start.offset >= end; });
}

}  // namespace reprise
