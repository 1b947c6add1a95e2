#include "sim/cluster/wiretap.hpp"

#include <gmock/gmock.h>

#include "core/base/big_endian.hpp"
#include "core/env/scope.hpp"
#include "tests/sim/world/streams.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

constexpr std::int16_t produce_key = 0;
constexpr std::int16_t metadata_key = 3;
constexpr std::int16_t replica_fetch_key = 10'200;

using Ids = std::vector<std::int32_t>;

// A tapped node that answers each request with its id, under many ways to cut up the stream.
class Tapped : public testing::TestWithParam<std::uint64_t> {
 protected:
  ~Tapped() override { world_.stop(); }

  void lay(Snare snare) {
    snare.catches_left = 1;
    snare.on_catch = [](auto&&...) {};
    node_.snares().push_back(std::make_shared<Snare>(std::move(snare)));
  }

  // Sends a request for each key, numbered on from the last. Returns the answers of one second.
  Ids ask(const std::vector<std::int16_t>& keys) {
    Ids answered;
    world_.run([&](const Env& env) {
      const auto connection = await(env, env.network.connect({"node", 9092})).value();
      std::string frames;
      for (const std::int16_t key : keys) {
        append_big_endian(frames, std::int32_t{28});
        append_big_endian(frames, key);
        append_big_endian(frames, std::int16_t{0});
        append_big_endian(frames, ++last_id_);
        frames += pattern(20).view();
      }
      await(env, connection->send({bytes(frames)})).value();
      Result<Bytes> answer = Bytes{};
      while ((answer = await_until(env, connection->receive(8, 8), env.clock.after(1s)))) {
        answered.push_back(load_big_endian<std::int32_t>(answer->data() + 4));
      }
      was_hung_up_on_ = answer.code() == ErrorCode::network_exception;
    });
    return answered;
  }

  Result<void> answer_one(const Env& env, Connection& connection) {
    const Bytes size = TRY(await(env, connection.receive(4, 4)));
    EXPECT_EQ(load_big_endian<std::int32_t>(size.data()), 28);
    const Bytes request = TRY(await(env, connection.receive(28, 28)));
    EXPECT_EQ(request.from(8), pattern(20));
    handled_.push_back(load_big_endian<std::int32_t>(request.data() + 4));
    return await(env, connection.send({bytes({"\0\0\0\4", 4}), request.slice(4, 4)}));
  }

  void serve(const Env& untapped, Actor& self) {
    Wiretap tap{untapped, triggers_, self};
    const Env& env = tap.env();
    const auto listener = await(env, env.network.listen({"", 9092})).value();
    Scope scope{env};
    while (true) {
      scope.spawn([&, connection = await(env, listener->accept()).value()] {
        while (answer_one(env, *connection)) continue;
      });
    }
  }

  Triggers triggers_;
  Ids handled_;
  std::int32_t last_id_ = 0;
  bool was_hung_up_on_ = false;
  World world_{{.seed = GetParam()}};
  Actor node_{world_, "node", [this](const Env& env, Actor& self) { serve(env, self); }};
};

INSTANTIATE_TEST_SUITE_P(Seeds, Tapped, testing::Range<std::uint64_t>(1, 6));

TEST_P(Tapped, AnnouncesRequestsAndResponsesByName) {
  int fired = 0;
  const auto count = [&](Actor& /*node*/) { ++fired; };
  triggers_.arm({EventKind::response, "ReplicaFetch", 2}, count);
  triggers_.arm({EventKind::request, "Produce"}, count);
  triggers_.arm({EventKind::request}, count, [](const Actor& /*node*/) { return false; });
  EXPECT_THAT(ask({replica_fetch_key, metadata_key}), ElementsAre(1, 2));
  EXPECT_EQ(fired, 0);
  EXPECT_THAT(ask({replica_fetch_key, produce_key}), ElementsAre(3, 4));
  EXPECT_EQ(fired, 2);
}

TEST_P(Tapped, AClientsRequestIsLostWithItsConnection) {
  lay({.kind = FaultKind::drop_request, .api = "Produce"});
  ask({metadata_key, produce_key, produce_key});
  EXPECT_TRUE(was_hung_up_on_);
  EXPECT_THAT(ask({produce_key}), ElementsAre(4));
  EXPECT_THAT(handled_, ElementsAre(1, 4));
}

TEST_P(Tapped, AClientsAnswerIsLostAfterItsRequestWasHandled) {
  lay({.kind = FaultKind::drop_response, .api = "Produce"});
  EXPECT_THAT(ask({produce_key}), ElementsAre());
  EXPECT_TRUE(was_hung_up_on_);
  EXPECT_THAT(handled_, ElementsAre(1));
}

TEST_P(Tapped, BetweenNodesOneMessageIsLostAlone) {
  lay({.kind = FaultKind::drop_request});
  lay({.kind = FaultKind::drop_response});
  EXPECT_THAT(ask({replica_fetch_key, replica_fetch_key, replica_fetch_key}), ElementsAre(3));
  EXPECT_FALSE(was_hung_up_on_);
  EXPECT_THAT(handled_, ElementsAre(2, 3));
}

TEST_P(Tapped, ADelayedRequestIsOvertakenOnlyBetweenNodes) {
  lay({.kind = FaultKind::delay_request, .delay = 500ms});
  EXPECT_THAT(ask({replica_fetch_key, replica_fetch_key}), ElementsAre(2, 1));
  lay({.kind = FaultKind::delay_request, .delay = 500ms});
  EXPECT_THAT(ask({produce_key, metadata_key}), ElementsAre(3, 4));
}

TEST_P(Tapped, ADelayedRequestLandsAfterItsRetryAndItsSendersEnd) {
  lay({.kind = FaultKind::delay_request, .delay = 10s});
  lay({.kind = FaultKind::delay_request, .delay = 1h, .latest_release = 5s, .hangs_up = true});
  ask({produce_key});
  EXPECT_FALSE(was_hung_up_on_);
  ask({produce_key});
  EXPECT_TRUE(was_hung_up_on_);
  EXPECT_THAT(ask({produce_key}), ElementsAre(3));
  world_.run_for(10s);
  EXPECT_THAT(handled_, ElementsAre(3, 2, 1));
}

TEST_P(Tapped, ASnareSparesOtherSenders) {
  lay({.kind = FaultKind::drop_request, .senders = {{"somebody-else"}}});
  EXPECT_THAT(ask({produce_key}), ElementsAre(1));
}

}  // namespace
}  // namespace reprise::sim
