#include <gmock/gmock.h>

#include "net/peer/dialer.hpp"
#include "sim/world/world.hpp"
#include "tests/net/peer/serve_peers.hpp"

namespace reprise::peer {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

// Is answered with itself, after a while.
template <Version sent>
struct EchoIn {
  static constexpr PeerApi api{10'999, "Echo", sent};
  using Response = EchoIn;

  std::int32_t after_ms = 0;

  void fields(auto& f) { f(after_ms); }
};
using Echo = EchoIn<0>;

class TwoNodes : public testing::Test {
 protected:
  TwoNodes() { boot_server(); }

  void boot_server() {
    server.boot([this](const Env& env) {
      Peers peers{env, {2}, dialer(env)};
      peers.join_cluster(cluster);
      peers.serve<Echo>([&](const Echo& echo) -> Result<Echo> {
        if (echo.after_ms < 0) return Error{ErrorCode::invalid_request, "no time travel"};
        sleep_for(env, std::chrono::milliseconds{echo.after_ms});
        return echo;
      });
      serve_peers(env, peers, *await(env, env.network.listen({"", address.port})).value());
    });
    world.run_for(1s);
  }

  void as_client(const std::function<void(const Env&, Peers&)>& story) {
    world.run([&](const Env& env) {
      Peers peers{env, {1}, dialer(env)};
      story(env, peers);
    });
  }

  const Uuid cluster{{7}};
  const Address address{"server", 9093};
  sim::World world;
  sim::Machine& server = world.machine("server");
};

TEST_F(TwoNodes, ARequestThatWaitsHoldsBackNoOther) {
  std::vector<std::int32_t> answers;
  as_client([&](const Env& env, Peers& peers) {
    const PeerLink link = peers.link_to({{2}, address});
    Scope callers{env};
    for (const std::int32_t delay : {3000, 0, 1000}) {
      callers.spawn([&, delay] {
        answers.push_back(link.call(Echo{delay}, env.clock.after(10s))->after_ms);
      });
    }
    callers.join();
  });
  EXPECT_THAT(answers, ElementsAre(0, 1000, 3000));
}

TEST_F(TwoNodes, ALinkWorksAgainAfterATimeoutAndAfterAnError) {
  as_client([&](const Env& env, Peers& peers) {
    const PeerLink link = peers.link_to({{2}, address});
    EXPECT_EQ(link.call(Echo{5000}, env.clock.after(1s)).code(), ErrorCode::request_timed_out);
    EXPECT_EQ(link.call(Echo{-1}, env.clock.after(1s)).error().message, "no time travel");
    EXPECT_EQ(link.call(Echo{1}, env.clock.after(1s))->after_ms, 1);
  });
}

TEST_F(TwoNodes, OnlyADeadProcessIsRefused) {
  const auto is_refused = [&] {
    bool refused = false;
    as_client([&](const Env& env, Peers& peers) {
      refused = peers.is_refused_at(address, env.clock.after(1s));
    });
    return refused;
  };
  EXPECT_FALSE(is_refused());
  server.crash();
  EXPECT_TRUE(is_refused());
  server.power_loss();
  EXPECT_FALSE(is_refused());
}

TEST_F(TwoNodes, RefuseEachOtherByNameIfTheirClustersDiffer) {
  as_client([&](const Env& env, Peers& peers) {
    peers.join_cluster({{8}});
    const Result<Echo> answer = peers.link_to({{2}, address}).call(Echo{}, env.clock.after(1s));
    EXPECT_EQ(answer.code(), ErrorCode::inconsistent_cluster_id);
    EXPECT_THAT(answer.error().message, HasSubstr(to_string(cluster)));
  });
}

TEST_F(TwoNodes, RefuseWhatIsMeantForAnotherNodeOrALaterRelease) {
  as_client([&](const Env& env, Peers& peers) {
    EXPECT_EQ(peers.link_to({{3}, address}).call(Echo{}, env.clock.after(1s)).code(),
              ErrorCode::broker_not_available);
    EXPECT_EQ(peers.link_to({{2}, address}).call(EchoIn<1>{}, env.clock.after(1s)).code(),
              ErrorCode::unsupported_version);
  });
}

}  // namespace
}  // namespace reprise::peer
