// What only the real world has: signals, threads, the page cache and the limits of a process.
#include "real/runtime/runtime.hpp"

#include <csignal>
#include <filesystem>
#include <set>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include "core/env/scope.hpp"
#include "real/runtime/descriptor.hpp"
#include "real/runtime/inbox.hpp"
#include "real/runtime/page_cache.hpp"
#include "tests/real/runtime/scratch_folder.hpp"
#include "tests/sim/world/streams.hpp"

namespace reprise::real {
namespace {

using namespace std::chrono_literals;

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {});
}

// Returns whether the file system let go of it, as tmpfs does not.
bool evict(const std::string& path) {
  const Descriptor file{::open(path.c_str(), O_RDONLY)};
  ::posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
  return !mincore_finds_all(file.get(), 0, 1);
}

TEST(Runtime, KeepsAStopSignalUntilATaskAsks) {
  Runtime runtime{{.catch_stop_signals = true}};
  std::raise(SIGINT);
  runtime.run([&](const Env&) {
    EXPECT_EQ(runtime.wait_for_stop_signal(), "SIGINT");
    EXPECT_EQ(runtime.wait_for_stop_signal(), "SIGINT");
  });
}

TEST(RuntimeDeathTest, TheSecondStopSignalEndsTheProgram) {
  const auto signal_twice = [] {
    Runtime runtime{{.catch_stop_signals = true}};
    runtime.run([&](const Env& env) {
      std::raise(SIGTERM);
      env.log.info("got {}", runtime.wait_for_stop_signal());
      std::raise(SIGTERM);
    });
  };
  EXPECT_EXIT(signal_twice(), testing::KilledBySignal(SIGTERM), "got SIGTERM");
}

TEST(RuntimeDeathTest, AFailedInvariantAborts) {
  EXPECT_DEATH(Runtime{}.run([](const Env&) { invariant(false, "pigs walk"); }), "pigs walk");
}

TEST(Runtime, RethrowsWhatLeavesMain) {
  EXPECT_THROW(Runtime{}.run([](const Env&) { throw std::range_error{"no"}; }), std::range_error);
}

TEST(Runtime, LogsOnePlainLineWithLevelAndNode) {
  testing::internal::CaptureStderr();
  Runtime runtime;
  runtime.set_node({3});
  runtime.run([](const Env& env) {
    env.log.debug("hidden");
    env.log.warning("{}", "100%v {}\n");
  });
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::MatchesRegex("[-+0-9T:.]+ warning node 3: 100%v \\{\\}\\\\x0[aA]\n"));
}

TEST(Runtime, LogsJsonWithUsersTextKeptInside) {
  testing::internal::CaptureStderr();
  Runtime runtime{{.logs_json = true}};
  runtime.set_node({3});
  runtime.env().log.warning("{}", "a\",\"b\\\n");
  const std::string line = testing::internal::GetCapturedStderr();
  EXPECT_THAT(line, testing::StartsWith(R"({"time":"2)"));
  EXPECT_THAT(line, testing::EndsWith(R"(","level":"warning","node":3,"message":"a\",\"b\\\\x0a"})"
                                      "\n"));
}

TEST(Runtime, AFloodOfOneKindOfLineIsCountedAndSilencesNoOther) {
  testing::internal::CaptureStderr();
  Runtime{}.run([](const Env& env) {
    for (int i = 0; i < 1000; ++i) env.log.warning("client {} is wrong", i);
    env.log.info("something else");
  });
  const std::string log = testing::internal::GetCapturedStderr();
  EXPECT_EQ(std::ranges::count(log, '\n'), 102);
  EXPECT_THAT(log, testing::HasSubstr("something else"));
  EXPECT_THAT(log, testing::HasSubstr(R"(dropped 900 more line(s) like "client {} is wrong")"));
}

TEST(Runtime, StartsNoThreadForSocketsOrTimers) {
  const std::ptrdiff_t before = thread_count();
  Runtime{}.run([&](const Env& env) {
    const Loopback ends{env};
    EXPECT_TRUE(ends.client->send({bytes("ping")}).ready());
    receive_exactly(env, *ends.server, 4);
    sleep_for(env, 1ms);
    EXPECT_LE(thread_count(), before);
  });
}

TEST(Runtime, ATaskThatOnlyYieldsDoesNotStarveTimers) {
  Runtime{}.run([](const Env& env) {
    std::uint64_t turns = 0;
    Scope scope{env};
    scope.spawn([&] {
      for (;; ++turns) yield(env);
    });
    while (turns == 0) sleep_for(env, 5ms);
    EXPECT_EQ(scope.size(), 1);
  });
}

TEST(Runtime, AConnectionThatAlwaysHasDataLetsOtherTasksRun) {
  const Bytes block = pattern(16 * 1024);
  Runtime{}.run([&](const Env& env) {
    const Loopback ends{env};
    bool other_ran = false;
    Scope scope{env};
    scope.spawn([&] { other_ran = true; });
    for (int i = 0; i < 1000 && !other_ran; ++i) await(env, ends.client->send({block})).value();
    EXPECT_TRUE(other_ran);
  });
}

TEST(Runtime, PipelinedRequestsAreSlicesOfOneBuffer) {
  Runtime{}.run([](const Env& env) {
    const Loopback ends{env};
    await(env, ends.client->send({pattern(1000)})).value();
    const Bytes first = receive_exactly(env, *ends.server, 100);
    Future<Bytes> second = ends.server->receive(100, 100);
    ASSERT_TRUE(second.ready());
    EXPECT_EQ(second.take()->data(), first.data() + 100);
  });
}

TEST(Runtime, AnEmptyHostListensOnBothFamilies) {
  Runtime{}.run([](const Env& env) {
    const auto listener = await(env, env.network.listen({"", 0})).value();
    std::vector<std::string> hosts{"127.0.0.1"};
    if (await(env, env.network.listen({"::1", 0}))) hosts.emplace_back("::1");
    for (const std::string& host : hosts) {
      const auto client = await(env, env.network.connect({host, listener->address().port})).value();
      EXPECT_EQ(await(env, listener->accept()).value()->peer().host, host);
    }
  });
}

TEST(Runtime, ColdBytesAreReadAndSentWithoutHoldingUpTheLoop) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/cold";
  const Bytes content = pattern(3 * 1024 * 1024);
  Runtime{}.run([&](const Env& env) {
    const Loopback ends{env};
    const auto file = create_file(env, path, content);
    EXPECT_TRUE(ends.server->send({FileRange{file, 0, 10}}).ready());
    receive_exactly(env, *ends.client, 10);
    await(env, file->sync()).value();

    const bool is_cold = evict(path);
    Future<void> sent = ends.server->send({FileRange{file, 0, 10}});
    EXPECT_NE(sent.ready(), is_cold);
    await(env, std::move(sent)).value();
    sent = ends.server->send({FileRange{file, 10, content.size() - 10}});
    EXPECT_TRUE(receive_exactly(env, *ends.client, content.size()) == content);

    evict(path);
    EXPECT_TRUE(await(env, file->read(0, 4096)).value() == content.slice(0, 4096));
    EXPECT_TRUE(await(env, file->read(5, content.size())).value() == content.from(5));
  });
}

// With 200 descriptors, 86 are for connections.
void crowd_a_listener(const Env& env) {
  const auto listener = await(env, env.network.listen({"127.0.0.1", 0})).value();
  std::vector<std::shared_ptr<Connection>> clients(90);
  for (auto& client : clients) {
    client = await(env, env.network.connect(listener->address())).value();
  }
  auto accepted = listener->accept();
  sleep_for(env, 60ms);
  invariant(!accepted.ready(), "the listener waits");
  clients.resize(10);
  await(env, std::move(accepted)).value();
}

void exhaust_descriptors(const Env& env) {
  const auto listener = await(env, env.network.listen({"127.0.0.1", 0})).value();
  const auto client = await(env, env.network.connect(listener->address())).value();
  // UndefinedBehaviorSanitizer needs descriptors for a type that it has not seen.
  const Loopback rehearsal{env};
  env.log.warning("{}", cause_of(0));
  auto accepted = [&] {
    std::vector<Descriptor> hoard;
    while (Descriptor spare{::dup(STDERR_FILENO)}) hoard.push_back(std::move(spare));
    return listener->accept();
  }();
  await(env, std::move(accepted)).value();
}

[[noreturn]] void run_with_few_descriptors(void (*program)(const Env&)) {
  const rlimit few{200, 200};
  ::setrlimit(RLIMIT_NOFILE, &few);
  Runtime{}.run(program);
  std::_Exit(0);
}

TEST(RuntimeDeathTest, StopsAcceptingRatherThanStarveTheDisk) {
  EXPECT_EXIT(run_with_few_descriptors(crowd_a_listener), testing::ExitedWithCode(0),
              "have to wait: the limit on open files allows 86 connections");
}

TEST(RuntimeDeathTest, AListenerSurvivesAnAcceptError) {
  EXPECT_EXIT(run_with_few_descriptors(exhaust_descriptors), testing::ExitedWithCode(0),
              "have to wait: Too many open files");
}

TEST(Inbox, BelievesAnAnnouncedSizeOnlyAsBytesArrive) {
  constexpr std::size_t announced = 90'000'000;
  BufferPool pool;
  Inbox inbox{pool};
  EXPECT_LE(inbox.space(announced).size(), 256 * 1024);
  int buffers = 0;
  for (; inbox.size() < announced; ++buffers) inbox.received(inbox.space(announced).size());
  EXPECT_LE(buffers, 3);
}

TEST(Inbox, AStalledPeerGivesItsBufferBack) {
  BufferPool pool;
  Inbox stalled{pool};
  const char* buffer = stalled.space(100).data();
  stalled.received(10);
  stalled.settle();
  EXPECT_EQ(Inbox{pool}.space(100).data(), buffer);
  EXPECT_EQ(stalled.size(), 10);
}

TEST(Inbox, AfterALargeFrameItReadsLittleUntilItKnowsTheNextSize) {
  BufferPool pool;
  Inbox inbox{pool};
  inbox.received(inbox.space(100'000).size());
  inbox.take(inbox.size());
  EXPECT_LE(inbox.space(4).size(), 2048);
  EXPECT_GE(inbox.space(4).size(), 64 * 1024);
}

TEST(Inbox, LargeFramesLandWholeInBuffersThatAreReused) {
  constexpr std::size_t frame = 1'000'000;
  BufferPool pool;
  Inbox inbox{pool};
  while (inbox.size() < frame) inbox.received(inbox.space(frame).size());
  std::set<const char*> buffers{inbox.take(frame).data()};
  for (int i = 0; i < 10; ++i) {
    inbox.received(inbox.space(frame).size());
    ASSERT_GE(inbox.size(), frame);
    buffers.insert(inbox.take(frame).data());
  }
  EXPECT_LE(buffers.size(), 2);
}

}  // namespace
}  // namespace reprise::real
