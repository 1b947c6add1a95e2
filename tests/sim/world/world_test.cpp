#include "sim/world/world.hpp"

#include <set>

#include <gmock/gmock.h>

#include "core/env/scope.hpp"
#include "tests/sim/world/streams.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

// Stores what arrives, and sends it back from the file.
void store_and_echo(const Env& env) {
  const auto file = create_file(env, "log");
  const auto listener = await(env, env.network.listen({"", 7})).value();
  std::uint64_t end = await(env, file->size()).value();
  Scope connections{env};
  while (true) {
    connections.spawn([&, connection = await(env, listener->accept()).value()] {
      while (const Result<Bytes> received = await(env, connection->receive(1, 4096))) {
        const FileRange range{file, std::exchange(end, end + received->size()), received->size()};
        env.log.info("storing {} bytes", range.size);
        await(env, file->write(range.position, {*received})).value();
        if (!env.probes.takes("skip-sync")) await(env, file->sync()).value();
        if (!await(env, connection->send({range}))) return;
      }
    });
  }
}

void chatter(const Env& env) {
  while (true) {
    sleep_for(env, 20ms);
    const auto connection = await(env, env.network.connect({"server", 7}));
    while (connection) {
      const std::size_t size = 1 + env.random.below(300);
      const Bytes message = offload(env, [size] { return pattern(size); });
      if (!await(env, (*connection)->send({message}))) break;
      if (!await(env, (*connection)->receive(size, size))) break;
    }
  }
}

std::uint64_t hash_of_stormy_run(WorldOptions options) {
  World world{std::move(options)};
  Machine& server = world.machine("server");
  world.machine("client-1").boot(chatter);
  world.machine("client-2").boot(chatter);
  for (int round = 0; round < 4; ++round) {
    server.boot(store_and_echo);
    world.after(40ms, [&] { world.network().reset("client-1"); });
    world.run_for(100ms);
    round % 2 == 0 ? server.crash() : server.power_loss();
  }
  return world.trace_hash();
}

Failure failure_of(World& world, const Program& program) {
  try {
    world.run(program);
  } catch (const Failure& failure) {
    return failure;
  }
  throw std::logic_error{"the world did not fail"};
}

TEST(Determinism, ASeedRepeatsItsHistoryAndNoOtherSeeds) {
  std::set<std::uint64_t> hashes;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const std::uint64_t hash = hash_of_stormy_run({.seed = seed});
    EXPECT_EQ(hash_of_stormy_run({.seed = seed}), hash);
    hashes.insert(hash);
  }
  EXPECT_EQ(hashes.size(), 20);
}

TEST(Determinism, LoggingChangesNothing) {
  std::vector<std::string> lines;
  const auto log = [&](const LogLine& line) { lines.push_back(to_string(line)); };
  EXPECT_EQ(hash_of_stormy_run({.log = log}), hash_of_stormy_run({}));
  EXPECT_THAT(lines.at(0), testing::MatchesRegex(" +0\\.0[0-9]+s  server  info  storing .* bytes"));
}

TEST(Determinism, TheHashCoversDeliveredBytesAndTheCallersEvents) {
  const auto hash_of = [](const char* message, int event) {
    World world;
    world.run([&](const Env& env) {
      const Loopback ends{env};
      await(env, ends.client->send({bytes(message)})).value();
      receive_exactly(env, *ends.server, 1);
    });
    world.record("event", event);
    return world.trace_hash();
  };
  EXPECT_NE(hash_of("a", 1), hash_of("b", 1));
  EXPECT_NE(hash_of("a", 1), hash_of("a", 2));
}

TEST(Determinism, AMachineIsNotDisturbedByAStranger) {
  const auto story = [](bool with_stranger) {
    World world;
    if (with_stranger) world.machine("stranger").boot(chatter);
    std::uint64_t drawn = 0;
    world.run([&](const Env& env) {
      for (int i = 0; i < 50; ++i) await(env, create_file(env, "f", bytes("x"))->sync()).value();
      drawn = env.random.next();
    });
    return std::pair{drawn, world.now()};
  };
  EXPECT_EQ(story(true), story(false));
}

TEST(World, SeedsTryEveryOrderOfReadyTasks) {
  std::set<std::string> orders;
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    World{{.seed = seed}}.run([&](const Env& env) {
      std::string order;
      Scope scope{env};
      for (const char name : {'a', 'b', 'c'}) scope.spawn([&, name] { order += name; });
      scope.join();
      orders.insert(order);
    });
  }
  EXPECT_EQ(orders.size(), 6);
}

TEST(World, RunsForADurationOrUntilACondition) {
  int ticks = 0;
  World world;
  world.machine("a").boot([&](const Env& env) {
    for (;; ++ticks) sleep_for(env, 1s);
  });
  world.run_for(2500ms);
  EXPECT_EQ(ticks, 2);
  world.run_until([&] { return ticks == 5; });
  EXPECT_EQ(world.now(), 5s);
  EXPECT_FALSE(world.run_until([&] { return ticks == 9; }, 1500ms));
  EXPECT_EQ(world.now(), 6500ms);
}

TEST(World, ACrashCancelsEveryTaskAtOnceAndFreesLocks) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    std::shared_ptr<DirectoryLock> lock;
    Signal signal;
    bool crashed = false;
    World world{{.seed = seed}};
    Machine& machine = world.machine("a");
    machine.boot([&](const Env& env) {
      lock = await(env, env.disk.lock(".")).value();
      Scope scope{env};
      scope.spawn([&] {
        wait(env, signal, [&] { return crashed; });
        ADD_FAILURE() << "a task ran on after the crash";
      });
      scope.join();
    });
    world.run_for(1s);
    crashed = true;
    signal.notify();
    machine.crash();
    EXPECT_FALSE(machine.running());
    world.run(machine, [](const Env& env) { EXPECT_TRUE(await(env, env.disk.lock("."))); });
  }
}

TEST(World, UnwindsItsTasksWhenItGoes) {
  const auto held = std::make_shared<int>();
  {
    World world;
    world.machine("a").boot([&](const Env& env) {
      const std::vector<std::shared_ptr<int>> holders{held};
      offload(env, [held] { return *held; });
    });
    world.run_for(0s);
    EXPECT_GT(held.use_count(), 1);
  }
  EXPECT_EQ(held.use_count(), 1);
}

TEST(Failure, ADeadlockIsReported) {
  World world;
  const Failure failure = failure_of(world, [](const Env& env) { env.tasks.park(); });
  EXPECT_EQ(failure.kind, Failure::Kind::deadlock);
  EXPECT_FALSE(world.machine("main").running());
}

TEST(Failure, SoIsADeadlockAmongTimersThatKeepTicking) {
  World world{{.patience = 1min}};
  const Failure failure = failure_of(world, [](const Env& env) {
    while (true) sleep_for(env, 1s);
  });
  EXPECT_THAT(failure.what(), HasSubstr("at 60.000s: deadlock"));
}

TEST(Failure, ALivelockIsTooManyStepsInOneInstant) {
  World world{{.most_steps_per_instant = 1000}};
  const Failure failure = failure_of(world, [](const Env& env) {
    while (true) yield(env);
  });
  EXPECT_EQ(failure.kind, Failure::Kind::livelock);
}

TEST(Failure, AFailedInvariantAbandonsTheWorldWithoutUnwinding) {
  const auto held = std::make_shared<int>();
  {
    World world{{.seed = 7}};
    world.machine("server").boot(store_and_echo);
    world.machine("client").boot(chatter);
    const Failure failure = failure_of(world, [&](const Env& env) {
      const std::vector<std::shared_ptr<int>> holders{held};
      sleep_for(env, 100ms);
      env.tasks.spawn([unstarted = pattern(100)] {});
      invariant(false, "pigs walk");
    });
    EXPECT_EQ(failure.kind, Failure::Kind::invariant);
    EXPECT_THAT(failure.what(), testing::MatchesRegex("seed 7, at 0.100s: main: .*pigs walk"));
    EXPECT_THROW(world.run_for(1s), Failure);
  }
  EXPECT_EQ(held.use_count(), 2);
  EXPECT_EQ(hash_of_stormy_run({}), hash_of_stormy_run({}));
}

TEST(Failure, AnExceptionOrAnInvariantInAWorkerIsOneToo) {
  World first;
  EXPECT_THAT(failure_of(first, [](const Env&) { throw std::range_error{"thrown"}; }).what(),
              HasSubstr("a task threw: thrown"));
  World second;
  const auto bad_job = [] { return Bytes{}.slice(0, 1); };
  EXPECT_EQ(failure_of(second, [&](const Env& env) { offload(env, bad_job); }).kind,
            Failure::Kind::invariant);
}

TEST(Probes, SomeSeedsTakeATurnNowAndThenAndOthersNever) {
  std::set<bool> taken_at_all;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    SeededProbes on{seed, true};
    SeededProbes off{seed, false};
    for (int i = 0; i < 1000; ++i) {
      on.takes("turn");
      ASSERT_FALSE(off.takes("turn"));
    }
    EXPECT_LT(on.count("turn"), 500);
    taken_at_all.insert(on.count("turn") > 0);
  }
  EXPECT_THAT(taken_at_all, ElementsAre(false, true));
}

TEST(Probes, ATurnThatIsOfferedOnceIsTakenByManySeeds) {
  int takers = 0;
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    if (SeededProbes{seed, true}.takes("turn")) ++takers;
  }
  EXPECT_GT(takers, 30);
  EXPECT_LT(takers, 70);
}

TEST(Probes, AndSafeguardsReachTheEnv) {
  World world{{.safeguards = Safeguards{}.without(Safeguard::dir_not_synced)}};
  world.probes().always_take("turn");
  world.run([](const Env& env) {
    env.probes.reached("branch");
    EXPECT_TRUE(env.probes.takes("turn"));
    EXPECT_FALSE(env.safeguards.guard_against(Safeguard::dir_not_synced));
  });
  EXPECT_THAT(world.probes().counts(),
              ElementsAre(testing::Pair("branch", 1), testing::Pair("turn", 1)));
}

TEST(Drive, LetsATestPlantCountAndFailThings) {
  World world;
  Drive& drive = world.machine("main").drive();
  drive.write("/data/topic/f", "planted");
  drive.overwrite("data/topic/f", 0, "P");
  drive.lose_power();
  drive.fails = [](DiskOperation operation, std::string_view) {
    return operation == DiskOperation::write;
  };
  world.run([&](const Env& env) {
    const auto file = await(env, env.disk.open("data/topic/f", Open::existing)).value();
    EXPECT_EQ(await(env, file->write(0, {bytes("x")})).error().message,
              "cannot write data/topic/f: Input/output error");
    EXPECT_EQ(await(env, file->read(0, 100))->view(), "Planted");
    await(env, file->sync()).value();
    EXPECT_EQ(drive.open_files(), 1);
  });
  EXPECT_EQ(drive.open_files(), 0);
  EXPECT_EQ(drive.counters.bytes_read, 7);
  EXPECT_EQ(drive.counters.syncs, 1);
  drive.remove("data/topic/f");
  EXPECT_THROW(drive.read("data/topic/f"), std::runtime_error);
}

TEST(Drive, OverlappingWritesTakeEffectInEitherOrder) {
  std::set<std::string> seen;
  for (std::uint64_t seed = 1; seed <= 50; ++seed) {
    World world{{.seed = seed}};
    world.run([](const Env& env) {
      const auto file = create_file(env, "f");
      Future<void> first = file->write(0, {bytes("1")});
      await(env, file->write(0, {bytes("2")})).value();
      await(env, std::move(first)).value();
    });
    seen.insert(world.machine("main").drive().read("f"));
  }
  EXPECT_THAT(seen, ElementsAre("1", "2"));
}

}  // namespace
}  // namespace reprise::sim
