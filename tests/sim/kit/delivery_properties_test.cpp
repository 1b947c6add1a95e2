// What Reprise and its client promise together, under any faults that the cluster can survive.
#include "tests/sim/kit/programs.hpp"

namespace reprise::testkit {
namespace {

Plan two_copiers() {
  Plan plan = copying_plan();
  plan.apps = 2;
  return plan;
}

RC_GTEST_PROP(DeliveryProperties, CommittingAfterTheWorkLosesNothing, ()) {
  require(run(*under_faults(two_copiers()), copier(false)), delivers_at_least_once("in", "out"));
}

RC_GTEST_PROP(DeliveryProperties, TransactionsCopyEachRecordOnceAndInOrder, ()) {
  const Outcome copied = run(*under_faults(two_copiers()), transactional_copier);
  require(copied, delivers_exactly_once("in", "out"));
  require(copied, delivers_in_order("in", "out"));
}

RC_GTEST_PROP(DeliveryProperties, AnIdempotentProducerLosesAndDoublesNothing, ()) {
  const Choices choices{{"compression.type", {"gzip", "snappy", "lz4", "zstd"}},
                        {"linger.ms", {"0", "200"}},
                        {"batch.size", {"0", "500"}},
                        {"max.in.flight.requests.per.connection", {"1", "2"}}};
  const Feed feed{.topic = "in", .config = *any_settings(choices)};
  const Plan plan = *under_faults({.topics = {{"in", 2}}, .feeds = {feed}, .apps = 0});
  if (const auto failure = run(plan).check()) RC_FAIL(*failure);
}

// Shrinking takes too many runs for the sanitizers.
#ifndef REPRISE_SANITIZE
TEST(DeliveryProperties, CommittingBeforeTheWorkIsCaughtAndShrunkToOneFault) {
  std::size_t faults = 0;
  std::string complaint;
  const auto property = [&] {
    const Plan plan = *under_faults(copying_plan(), {"crash"});
    const Outcome copied = run(plan, copier(true));
    if (const auto failure = copied.check("at-least-once", "in", "out")) {
      faults = plan.faults.size();
      complaint = *failure;
    }
    require(copied, delivers_at_least_once("in", "out"));
  };
  EXPECT_FALSE(rc::check(property));
  EXPECT_THAT(complaint, testing::HasSubstr("(crash: app), out lacks the key"));
  EXPECT_EQ(faults, 1);
}
#endif

}  // namespace
}  // namespace reprise::testkit
