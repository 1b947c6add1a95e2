#include <stdexcept>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "core/env/scope.hpp"
#include "core/env/wait.hpp"
#include "sim/world/world.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

// Runs the program under enough seeds to try the orders in which a few tasks can run.
void in_every_order(const sim::Program& program) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(seed);
    sim::World world{{.seed = seed}};
    EXPECT_TRUE(world.run(program));
  }
}

struct OnExit {
  std::function<void()> action;
  ~OnExit() { action(); }
};

TEST(Scope, JoinWaitsForEveryTask) {
  in_every_order([](const Env& env) {
    std::vector<int> ended;
    Scope scope{env};
    for (const int delay : {3, 1, 2}) {
      scope.spawn([&, delay] {
        sleep_for(env, delay * 1s);
        ended.push_back(delay);
      });
    }
    scope.join();
    EXPECT_THAT(ended, ElementsAre(1, 2, 3));
    EXPECT_EQ(scope.size(), 0);
  });
}

TEST(Scope, UnwindsGrandchildrenBeforeItIsGone) {
  in_every_order([](const Env& env) {
    std::vector<std::string> unwound;
    {
      Scope scope{env};
      scope.spawn([&] {
        const OnExit child{[&] { unwound.emplace_back("child"); }};
        Scope inner{env};
        inner.spawn([&] {
          const OnExit grandchild{[&] { unwound.emplace_back("grandchild"); }};
          sleep_for(env, 24h);
        });
        inner.join();
      });
      sleep_for(env, 1s);
    }
    EXPECT_THAT(unwound, ElementsAre("grandchild", "child"));
  });
}

TEST(Scope, ATaskCancelledBeforeItStartsNeverRunsButIsReleased) {
  in_every_order([](const Env& env) {
    const auto runs = std::make_shared<int>(0);
    Scope scope{env};
    scope.spawn([runs] { ++*runs; });
    scope.stop();
    EXPECT_EQ(*runs, 0);
    EXPECT_EQ(runs.use_count(), 1);
  });
}

TEST(Scope, CancelsATaskThatIsSpawnedWhileItStops) {
  in_every_order([](const Env& env) {
    bool ran = false;
    Scope scope{env};
    scope.spawn([&] {
      const OnExit respawn{[&] { scope.spawn([&] { ran = true; }); }};
      sleep_for(env, 24h);
    });
    sleep_for(env, 1s);
    scope.stop();
    EXPECT_FALSE(ran);

    scope.spawn([&] { ran = true; });
    scope.join();
    EXPECT_TRUE(ran);
  });
}

TEST(Cancellation, IsForGoodAndIsNoStdException) {
  in_every_order([](const Env& env) {
    int refusals = 0;
    Scope scope{env};
    scope.spawn([&] {
      for (int attempt = 0; attempt < 3; ++attempt) {
        try {
          sleep_for(env, 24h);
        } catch (const std::exception&) {
          ADD_FAILURE();
        } catch (const Cancelled&) {
          ++refusals;
        }
      }
    });
    sleep_for(env, 1s);
    scope.stop();
    EXPECT_EQ(refusals, 3);
  });
}

TEST(Exceptions, TasksThatWaitInCatchBlocksRethrowTheirOwn) {
  in_every_order([](const Env& env) {
    std::vector<std::string> rethrown;
    const auto throw_wait_and_rethrow = [&](const char* name, Duration before, Duration within) {
      sleep_for(env, before);
      try {
        try {
          throw std::runtime_error{name};
        } catch (...) {
          sleep_for(env, within);
          throw;
        }
      } catch (const std::runtime_error& error) {
        rethrown.emplace_back(error.what());
      }
    };
    Scope scope{env};
    scope.spawn([&] { throw_wait_and_rethrow("first", 1s, 2s); });
    scope.spawn([&] { throw_wait_and_rethrow("second", 2s, 2s); });
    scope.join();
    EXPECT_THAT(rethrown, ElementsAre("first", "second"));
  });
}

TEST(Exceptions, OneTaskUnwindingIsNoneOfAnothersBusiness) {
  in_every_order([](const Env& env) {
    int seen_by_child = -1;
    try {
      Scope scope{env};
      scope.spawn([&] {
        try {
          sleep_for(env, 24h);
        } catch (const Cancelled&) {
          seen_by_child = std::uncaught_exceptions();
        }
      });
      sleep_for(env, 1s);
      throw std::runtime_error{"the scope's destructor waits while this is in flight"};
    } catch (const std::runtime_error&) {
      EXPECT_EQ(seen_by_child, 0);
    }
  });
}

TEST(Wait, LooksAtItsConditionAgainAfterEveryNotice) {
  in_every_order([](const Env& env) {
    Signal changed;
    int count = 0;
    Scope scope{env};
    scope.spawn([&] {
      while (true) {
        sleep_for(env, 1s);
        ++count;
        changed.notify();
      }
    });
    const Instant start = env.clock.now();
    wait(env, changed, [&] { return count == 3; });
    EXPECT_EQ(env.clock.now() - start, 3s);
    EXPECT_FALSE(wait_until(env, changed, start + 5500ms, [&] { return count == 9; }));
    EXPECT_EQ(env.clock.now() - start, 5500ms);
  });
}

TEST(Wait, AnOperationOutlivesTheWaitThatGaveUpOnIt) {
  in_every_order([](const Env& env) {
    const Promise<int> promise;
    EXPECT_EQ(await_until(env, promise.future(), env.clock.after(1s)).code(),
              ErrorCode::request_timed_out);
    promise.complete(7);
    EXPECT_EQ(await(env, promise.future()).value(), 7);
  });
}

TEST(RunConcurrently, RunsEveryJobAndABoundedNumberAtOnce) {
  in_every_order([](const Env& env) {
    std::vector<int> runs(100);
    int running = 0;
    int most_running = 0;
    EXPECT_TRUE(run_concurrently(env, runs.size(), [&](std::size_t job) {
      most_running = std::max(most_running, ++running);
      sleep_for(env, 1ms);
      --running;
      ++runs[job];
      return Result<void>{};
    }));
    EXPECT_THAT(runs, testing::Each(1));
    EXPECT_EQ(most_running, 16);
  });
}

TEST(RunConcurrently, StartsNoMoreAfterAnError) {
  in_every_order([](const Env& env) {
    std::size_t started = 0;
    const Result<void> outcome = run_concurrently(env, 100, [&](std::size_t job) -> Result<void> {
      ++started;
      sleep_for(env, job == 3 ? 1ms : 2ms);
      if (job == 3) return Error{ErrorCode::kafka_storage_error, "job 3"};
      return {};
    });
    EXPECT_EQ(outcome.code(), ErrorCode::kafka_storage_error);
    EXPECT_EQ(started, 16);
  });
}

}  // namespace
}  // namespace reprise
