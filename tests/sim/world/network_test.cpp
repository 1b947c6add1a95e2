#include <set>

#include <gmock/gmock.h>

#include "sim/world/world.hpp"
#include "tests/sim/world/streams.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

void serve_echoes(const Env& env) {
  const auto listener = await(env, env.network.listen({"", 7})).value();
  while (true) {
    const auto connection = await(env, listener->accept()).value();
    while (const Result<Bytes> received = await(env, connection->receive(1, 1 << 20))) {
      if (!await(env, connection->send({*received}))) break;
    }
  }
}

Result<Bytes> ping(const Env& env, Connection& connection, Duration patience = 1min) {
  TRY(await(env, connection.send({bytes("ping")})));
  return await_until(env, connection.receive(4, 4), env.clock.now() + patience);
}

using Story = std::function<void(World&, const Env&, Connection&)>;

// Tells the story on the machine "client", connected to "server", which echoes.
void with_echo_server(const Story& story) {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    SCOPED_TRACE(seed);
    World world{{.seed = seed}};
    world.machine("server").boot(serve_echoes);
    world.machine("bystander");
    world.run(world.machine("client"), [&](const Env& env) {
      const auto connection = await(env, env.network.connect({"server", 7})).value();
      ping(env, *connection).value();
      story(world, env, *connection);
    });
  }
}

TEST(Network, DelaysAndSplitsStreams) {
  std::set<std::size_t> first_pieces;
  with_echo_server([&](World& world, const Env& env, Connection& connection) {
    const Duration start = world.now();
    await(env, connection.send({pattern(100)})).value();
    first_pieces.insert(await(env, connection.receive(1, 100))->size());
    EXPECT_GT(world.now(), start);
  });
  EXPECT_GT(first_pieces.size(), 3);
  EXPECT_TRUE(first_pieces.contains(100));
}

TEST(Network, AStallHoldsEverythingBackAndLosesNothing) {
  with_echo_server([](World& world, const Env& env, Connection& connection) {
    world.network().stall("server", "bystander", 1h);
    world.network().stall("server", "client", 5s);
    EXPECT_EQ(ping(env, connection)->view(), "ping");
    EXPECT_GT(world.now(), 5s);
    world.network().stall("server", 5s);
    EXPECT_TRUE(await(env, env.network.connect({"server", 7})));
    EXPECT_GT(world.now(), 10s);
    EXPECT_LT(world.now(), 11s);
  });
}

TEST(Network, AResetBreaksOnlyTheConnectionsThatItNames) {
  with_echo_server([](World& world, const Env& env, Connection& connection) {
    world.network().reset("server", "bystander");
    world.network().reset("bystander");
    EXPECT_TRUE(ping(env, connection));
    world.network().reset("server", "client");
    EXPECT_THAT(ping(env, connection).error().message, HasSubstr("reset by peer"));

    const auto second = await(env, env.network.connect({"server", 7})).value();
    EXPECT_TRUE(ping(env, *second));
    world.network().reset("server");
    EXPECT_THAT(ping(env, *second).error().message, HasSubstr("reset by peer"));
  });
}

TEST(Network, ACrashResetsConnectionsAndRefusesNewOnes) {
  with_echo_server([](World& world, const Env& env, Connection& connection) {
    world.machine("server").crash();
    EXPECT_THAT(await(env, connection.receive(1, 1)).error().message, HasSubstr("reset by peer"));
    EXPECT_THAT(await(env, env.network.connect({"server", 7})).error().message,
                HasSubstr("Connection refused"));
  });
}

TEST(Network, APowerLossLeavesPeersInSilenceUntilTheMachineIsBack) {
  with_echo_server([](World& world, const Env& env, Connection& connection) {
    world.machine("server").power_loss();
    EXPECT_TRUE(await(env, connection.send({bytes("hello?")})));
    Future<Bytes> answer = connection.receive(1, 1);
    auto second = env.network.connect({"server", 7});
    sleep_for(env, 10min);
    EXPECT_FALSE(answer.ready());
    EXPECT_FALSE(second.ready());

    world.machine("server").boot(serve_echoes);
    EXPECT_THAT(await(env, std::move(answer)).error().message, HasSubstr("reset by peer"));
    EXPECT_TRUE(ping(env, *await(env, std::move(second)).value()));
  });
}

TEST(Network, ARangeIsReadAtDelivery) {
  with_echo_server([](World&, const Env& env, Connection& connection) {
    const auto file = create_file(env, "f", bytes("old"));
    ASSERT_TRUE(connection.send({FileRange{file, 0, 3}}).ready());
    // A write that completes at once overtakes the network.
    Future<void> written = file->write(0, {bytes("new")});
    const bool overtook = written.ready();
    const Bytes echoed = receive_exactly(env, connection, 3);
    EXPECT_TRUE(!overtook || echoed.view() == "new");
  });
}

TEST(Network, UnknownNamesAndOtherMachinesLoopbacksAreOutOfReach) {
  World world;
  world.machine("server").boot([](const Env& env) {
    const auto listener = await(env, env.network.listen({"localhost", 7})).value();
    sleep_for(env, 1h);
  });
  world.run([](const Env& env) {
    EXPECT_THAT(await(env, env.network.connect({"server", 7})).error().message,
                HasSubstr("refused"));
    EXPECT_THAT(await(env, env.network.connect({"nowhere", 7})).error().message,
                HasSubstr("not known"));
    EXPECT_FALSE(await(env, env.network.listen({"server", 8})));
  });
}

}  // namespace
}  // namespace reprise::sim
