#include <gmock/gmock.h>

#include "core/env/wait.hpp"
#include "sim/world/world.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

// Sleeps for a second again and again, and notes the world's time after each.
Program ticker(World& world, std::vector<Duration>& ticks) {
  return [&](const Env& env) {
    while (true) {
      sleep_for(env, 1s);
      ticks.push_back(world.now());
    }
  };
}

TEST(Pause, HoldsTasksUntilTheLastOneEnds) {
  std::vector<Duration> ticks;
  World world;
  Machine& machine = world.machine("a");
  machine.boot(ticker(world, ticks));
  world.run_for(1500ms);
  world.after(2s, machine.pause());
  world.after(4s, machine.pause());
  world.run_for(5s);
  EXPECT_THAT(ticks, ElementsAre(1s, 5500ms, 6500ms));
}

TEST(Pause, DoesNotKeepAProcessFromBeingKilled) {
  std::vector<Duration> ticks;
  World world;
  Machine& machine = world.machine("a");
  machine.boot(ticker(world, ticks));
  world.run_for(1ms);
  machine.pause();
  machine.crash();
  EXPECT_FALSE(machine.running());
}

TEST(Skew, ChangesThePaceOfTimersThatAreAlreadySet) {
  std::vector<Duration> ticks;
  World world;
  Machine& machine = world.machine("a");
  machine.boot(ticker(world, ticks));
  world.run_for(500ms);
  world.after(1s, machine.clock().skew({.rate = 2}));
  world.run_for(2600ms);
  EXPECT_THAT(ticks, ElementsAre(750ms, 1250ms, 2s, 3s));
}

TEST(Skew, NeverWakesASleeperEarlyByItsOwnClock) {
  for (const double rate : {0.1, 0.333333, 0.999, 1.07, 10.0}) {
    World world;
    world.machine("main").clock().skew({.rate = rate});
    world.run([](const Env& env) {
      for (int i = 0; i < 50; ++i) {
        const Instant due = env.clock.now() + Duration{env.random.between(1, 1'000'000'000)};
        const Alarm alarm{env, due};
        env.tasks.park();
        EXPECT_GE(env.clock.now(), due);
        EXPECT_LE(env.clock.now(), due + 10ns);
      }
    });
  }
}

TEST(Skew, MovesTheWallClockOfOneMachineAndBack) {
  World world;
  MachineClock& clock = world.machine("main").clock();
  const MachineClock& other = world.machine("other").clock();
  world.run([&](const Env& env) {
    const Instant start = env.clock.now();
    const Remedy set_right = clock.skew({.rate = 0.5, .offset = -1h});
    EXPECT_EQ(env.clock.now(), start);
    sleep_for(env, 1s);
    EXPECT_EQ(other.wall().value - env.clock.wall().value, 3'601'000);
    set_right();
    EXPECT_EQ(env.clock.wall(), other.wall());
    EXPECT_EQ(env.clock.now(), start + 1s);
  });
}

TEST(Witness, HearsOnlyTheLiving) {
  std::vector<std::string> heard;
  World world{{.witness = [&](std::string_view machine, const Fact& fact) {
    heard.push_back(std::string{machine} + std::to_string(fact.offset.value));
  }}};
  Machine& machine = world.machine("a");
  world.run(machine, [&](const Env& env) {
    env.probes.witness({.offset = Offset{1}});
    machine.crash();
    env.probes.witness({.offset = Offset{2}});
  });
  EXPECT_THAT(heard, ElementsAre("a1"));
}

}  // namespace
}  // namespace reprise::sim
