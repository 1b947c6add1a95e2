#include "core/controller/leases.hpp"

#include <gtest/gtest.h>

namespace reprise {
namespace {

using namespace std::chrono_literals;

class Lease : public testing::Test {
 protected:
  Lease() { leases.grant(broker, now); }

  // Looks punctually until there is something to do.
  Leases::Findings watch_for(auto member) {
    for (;; now = leases.next_look()) {
      Leases::Findings findings = leases.look(now);
      if (!(findings.*member).empty()) return findings;
    }
  }
  Leases::Probe next_probe() { return watch_for(&Leases::Findings::probes).probes.front(); }
  void watch_until_expiry() { watch_for(&Leases::Findings::expired); }

  const NodeId broker{1};
  const Instant start{1h};
  Instant now = start;
  Leases leases{500ms, 6s};
};

TEST_F(Lease, OutlastsSilenceForTheWholeSession) {
  watch_until_expiry();
  EXPECT_EQ(now - start, 6s);
}

TEST_F(Lease, IsProbedOnceAHeartbeatIsOverdueAndAgainAfterThat) {
  EXPECT_TRUE(leases.is_ended_by_refusal(next_probe()));
  EXPECT_EQ(now - start, 625ms);
  next_probe();
  EXPECT_EQ(now - start, 875ms);
}

TEST_F(Lease, FromAnEarlierControllerIsProbedAtOnce) {
  leases.inherit(broker, now);
  next_probe();
  EXPECT_EQ(now, start);
}

TEST_F(Lease, IsNotEndedByARefusalOlderThanItsRenewal) {
  const Leases::Probe probe = next_probe();
  leases.grant(broker, now);
  EXPECT_FALSE(leases.is_ended_by_refusal(probe));
  leases.revoke(broker);
  EXPECT_FALSE(leases.is_ended_by_refusal(probe));
}

TEST_F(Lease, DoesNotRunWhileTheControllerIsPaused) {
  leases.look(now);
  now = leases.next_look() + 1min;
  watch_until_expiry();
  EXPECT_EQ(now - start, 1min + 6s);
}

TEST(LeaseProbe, TrustsALoopbackAddressOnlyOnTheSameMachine) {
  const auto broker_at = [](const char* host) {
    return BrokerImage{
        {.endpoints = {{"PEERS", host, 1}}, .peer_listener = "PEERS", .machine = "a"}};
  };
  for (const char* host : {"localhost", "LocalHost", "127.0.1.1", "::1", "0.0.0.0", "::", ""}) {
    EXPECT_TRUE(can_be_probed_from("a", broker_at(host))) << host;
    EXPECT_FALSE(can_be_probed_from("b", broker_at(host))) << host;
  }
  EXPECT_TRUE(can_be_probed_from("b", broker_at("10.0.0.1")));
  EXPECT_FALSE(can_be_probed_from("a", BrokerImage{}));
}

}  // namespace
}  // namespace reprise
