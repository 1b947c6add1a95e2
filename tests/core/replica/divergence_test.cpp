#include "core/replica/divergence.hpp"

#include <algorithm>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace reprise {
namespace {

// The epoch of each record.
using EpochLog = std::vector<std::int32_t>;

LeaderEpochs epochs_of(const EpochLog& log, std::int64_t floor) {
  LeaderEpochs epochs;
  for (auto offset = std::max<std::int64_t>(floor - 1, 0); offset < std::ssize(log); ++offset) {
    epochs.record({log[offset]}, {offset});
  }
  return epochs;
}

// How many of its records the follower keeps; -1 if it has to start again.
std::int64_t reconciled(const EpochLog& leader, EpochLog follower, std::int64_t floor = 0,
                        Safeguards safeguards = {}) {
  const LeaderEpochs leaders = epochs_of(leader, floor);
  for (;;) {
    const LeaderEpochs followers = epochs_of(follower, 0);
    const Offset end{std::ssize(follower)};
    const Comparison found = compare_logs({leaders, {floor}, {std::ssize(leader)}}, end,
                                          followers.latest().epoch, safeguards);
    if (std::holds_alternative<Agreement>(found)) return end.value;
    if (std::holds_alternative<OutOfReach>(found)) return -1;
    const Offset cut = cut_for(std::get<Divergence>(found), {followers, {0}, end}, safeguards);
    invariant(cut < end, "each round cuts something");
    follower.resize(cut.value);
  }
}

TEST(Divergence, AFollowerKeepsWhatTheLeaderAlsoHas) {
  EXPECT_EQ(reconciled({0, 0, 1, 1}, {0, 0, 1}), 3);
  EXPECT_EQ(reconciled({0, 0, 1, 1}, {0, 0, 0}), 2);
  EXPECT_EQ(reconciled({}, {0, 0}), 0);
}

TEST(Divergence, ABareOffsetMissesAnEpochThatTheLeaderNeverSaw) {
  const Safeguards bare = Safeguards{}.without(Safeguard::fast_failover_divergence);
  EXPECT_EQ(reconciled({1, 1, 1, 3}, {1, 2, 2}), 1);
  EXPECT_EQ(reconciled({1, 1, 1, 3}, {1, 2, 2}, 0, bare), 3);
}

TEST(Divergence, AFollowerStartsAgainOnlyIfTheLeaderCannotVouchForIt) {
  EXPECT_EQ(reconciled({0, 0, 1, 1}, {0, 0}, 3), -1);
  EXPECT_EQ(reconciled({0, 0, 1, 1}, {0, 0, 0}, 3), -1);
  EXPECT_EQ(reconciled({0, 0, 1, 1}, {0, 0, 1}, 3), 3);
}

// In each epoch one of three replicas leads and writes, and some of the others copy a part.
RC_GTEST_PROP(Divergence, EndsAtTheLongestCommonPrefix, ()) {
  std::array<EpochLog, 3> logs;
  const std::int32_t epochs = *rc::gen::inRange(1, 12);
  for (std::int32_t epoch = 0; epoch < epochs; ++epoch) {
    EpochLog& leader = logs[*rc::gen::inRange<std::size_t>(0, logs.size())];
    leader.insert(leader.end(), *rc::gen::inRange<std::size_t>(0, 4), epoch);
    for (EpochLog& follower : logs) {
      const auto common = std::ranges::mismatch(leader, follower).in1 - leader.begin();
      RC_ASSERT(reconciled(leader, follower) == common);
      if (&follower == &leader || *rc::gen::arbitrary<bool>()) continue;
      const auto copied = *rc::gen::inRange(common, std::ssize(leader) + 1);
      follower.assign(leader.begin(), leader.begin() + copied);
    }
  }
}

}  // namespace
}  // namespace reprise
