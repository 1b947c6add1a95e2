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

const Machines the_client{{"client"}};
const Machines the_server{{"server"}};

Result<std::shared_ptr<Connection>> dial(const Env& env, std::uint16_t port, Duration patience) {
  return await_until(env, env.network.connect({"server", port}), env.clock.now() + patience);
}

TEST(Network, AfterAShortCutBytesAndHandshakesGoOn) {
  with_echo_server([](World& world, const Env& env, Connection& connection) {
    world.after(
        2s, world.network().hinder({.from = the_server, .to = the_server.others(), .cuts = true}));
    EXPECT_FALSE(world.network().is_clear("client", "server"));
    EXPECT_TRUE(world.network().is_clear("client", "bystander"));
    auto handshake = env.network.connect({"server", 7});
    EXPECT_EQ(ping(env, connection)->view(), "ping");
    EXPECT_GT(world.now(), 2s);
    EXPECT_TRUE(await(env, std::move(handshake)));
    EXPECT_LT(world.now(), 5s);
    EXPECT_TRUE(world.network().is_clear("client", "server"));
  });
}

TEST(Network, ALongCutEndsSomeConnectionsAndAnEndlessOneAll) {
  std::set<ErrorCode> outcomes;
  with_echo_server([&](World& world, const Env& env, Connection& connection) {
    world.after(40s, world.network().hinder({.from = the_client, .to = the_server, .cuts = true}));
    outcomes.insert(ping(env, connection, 2min).code());
    world.network().hinder({.from = the_client, .to = the_server, .cuts = true});
    EXPECT_THAT(ping(env, connection, 20min).error().message, HasSubstr("Connection timed out"));
    EXPECT_EQ(dial(env, 7, 5min).code(), ErrorCode::network_exception);
  });
  EXPECT_EQ(outcomes, (std::set{ErrorCode::none, ErrorCode::network_exception}));
}

TEST(Network, OnlyAMachineThatIsUpAndInReachRefuses) {
  with_echo_server([](World& world, const Env& env, Connection& /*connection*/) {
    const Remedy heal = world.network().hinder(
        {.from = the_server, .to = the_client, .one_way = true, .cuts = true});
    EXPECT_EQ(dial(env, 8, 5s).code(), ErrorCode::request_timed_out);
    heal();
    EXPECT_EQ(dial(env, 8, 5s).code(), ErrorCode::broker_not_available);
    world.machine("server").power_loss();
    EXPECT_EQ(dial(env, 8, 5s).code(), ErrorCode::request_timed_out);
    EXPECT_EQ(await(env, env.network.connect({"nobody", 8})).code(), ErrorCode::network_exception);
  });
}

TEST(Network, AOneWayCutLetsTheOtherWayThrough) {
  with_echo_server([](World& world, const Env& env, Connection& /*connection*/) {
    const auto listener = await(env, env.network.listen({"", 9})).value();
    std::string heard;
    world.machine("bystander").boot([&](const Env& other) {
      const auto line = await(other, other.network.connect({"client", 9})).value();
      sleep_for(other, 1s);
      await(other, line->send({bytes("lost")})).value();
      heard = receive_exactly(other, *line, 5).view();
    });
    const auto line = await(env, listener->accept()).value();
    world.network().hinder(
        {.from = {{"bystander"}}, .to = the_client, .one_way = true, .cuts = true});
    await(env, line->send({bytes("heard")})).value();
    EXPECT_EQ(await_until(env, line->receive(1, 1), env.clock.after(3s)).code(),
              ErrorCode::request_timed_out);
    EXPECT_EQ(heard, "heard");
  });
}

TEST(Network, ACutMayBeOfOnePort) {
  with_echo_server([](World& world, const Env& env, Connection& connection) {
    world.network().hinder({.from = the_client, .to = the_server, .port = 8, .cuts = true});
    world.network().hinder({.from = the_server, .to = the_client, .port = 7, .cuts = true});
    EXPECT_TRUE(ping(env, connection, 1s));
    EXPECT_EQ(dial(env, 8, 1s).code(), ErrorCode::request_timed_out);
    world.network().hinder({.from = the_client, .to = the_server, .port = 7, .cuts = true});
    EXPECT_EQ(ping(env, connection, 1s).code(), ErrorCode::request_timed_out);
  });
}

TEST(Network, ALinkMayBeSlowOrNarrow) {
  with_echo_server([](World& world, const Env& env, Connection& connection) {
    const Remedy hasten =
        world.network().hinder({.from = the_client, .to = the_server, .delay = 1s});
    EXPECT_TRUE(ping(env, connection));
    EXPECT_GT(world.now(), 2s);
    hasten();

    const Duration start = world.now();
    world.network().hinder({.from = the_client, .to = the_server, .bandwidth = 5000});
    await(env, connection.send({pattern(10'000)})).value();
    EXPECT_TRUE(receive_exactly(env, connection, 10'000) == pattern(10'000));
    EXPECT_GT(world.now() - start, 1900ms);
    EXPECT_LT(world.now() - start, 3s);
  });
}

TEST(Network, TheKernelOfAPausedMachineStillAccepts) {
  with_echo_server([](World& world, const Env& env, Connection& connection) {
    world.after(10s, world.machine("server").pause());
    EXPECT_TRUE(dial(env, 7, 1s));
    EXPECT_EQ(ping(env, connection)->view(), "ping");
    EXPECT_GT(world.now(), 10s);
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
