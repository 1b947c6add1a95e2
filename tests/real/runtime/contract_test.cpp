// What code may rely on in either world. Every test runs on this machine and under several seeds,
// so that the simulator cannot drift from the truth.
#include <array>
#include <limits>
#include <set>
#include <tuple>

#include <gmock/gmock.h>

#include "core/env/scope.hpp"
#include "real/runtime/runtime.hpp"
#include "sim/world/world.hpp"
#include "tests/process/certificates.hpp"
#include "tests/real/runtime/scratch_folder.hpp"
#include "tests/sim/world/streams.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::size_t mebibyte = 1024 * 1024;

class Contract : public testing::TestWithParam<std::string> {
 protected:
  void run(const sim::Program& program) {
    if (GetParam() != "simulated") {
      const ScratchFolder folder;
      folder_ = folder.path();
      real::Runtime{{.io_threads = GetParam().ends_with("with_threads") ? 2U : 0U}}.run(program);
      return;
    }
    folder_ = ".";
    for (std::uint64_t seed = 1; seed <= 8; ++seed) {
      SCOPED_TRACE(seed);
      sim::World{{.seed = seed}}.run(program);
    }
  }

  std::string path(const std::string& name) const { return folder_ + "/" + name; }

 private:
  std::string folder_;
};

INSTANTIATE_TEST_SUITE_P(BothWorlds, Contract,
                         testing::Values("real", "real_with_threads", "simulated"),
                         [](const auto& world) { return world.param; });

template <class T>
std::string refusal(const Env& env, Future<T> future) {
  const Result<T> result = await(env, std::move(future));
  return result ? "succeeded" : result.error().message;
}

std::string content_of(const Env& env, File& file) {
  return std::string{await(env, file.read(0, 1000)).value().view()};
}

TEST_P(Contract, SleepersWakeNoEarlierThanAsked) {
  run([](const Env& env) {
    const Instant start = env.clock.now();
    int woken = 0;
    Scope scope{env};
    for (const Duration delay : {30ms, -5ms, 10ms, 0ms}) {
      scope.spawn([&, delay] {
        sleep_until(env, start + delay);
        EXPECT_GE(env.clock.now(), start + delay);
        ++woken;
      });
    }
    scope.join();
    EXPECT_EQ(woken, 4);
    EXPECT_GT(env.clock.wall(), Timestamp{1'700'000'000'000});
  });
}

TEST_P(Contract, AnEarlyTimerIsNotHeldUpByOneThatNeverFires) {
  run([](const Env& env) {
    bool woken = false;
    Scope scope{env};
    scope.spawn([&] {
      sleep_until(env, env.clock.after(std::chrono::milliseconds::max()));
      woken = true;
    });
    for (int i = 0; i < 3; ++i) sleep_for(env, 1ms);
    scope.stop();
    EXPECT_FALSE(woken);
  });
}

TEST_P(Contract, RandomNumbersStayInBoundsAndSecretsDiffer) {
  run([](const Env& env) {
    std::set<std::int64_t> drawn;
    for (int i = 0; i < 1000; ++i) drawn.insert(env.random.between(-1, 2));
    EXPECT_THAT(drawn, ElementsAre(-1, 0, 1, 2));
    const Uuid first = env.random.uuid();
    EXPECT_NE(env.random.uuid(), first);
  });
}

TEST_P(Contract, WorkersAnswerEachCallerAndOutliveACancelledOne) {
  run([](const Env& env) {
    std::vector<std::size_t> squares(40);
    EXPECT_TRUE(run_concurrently(env, squares.size(), [&](std::size_t i) {
      squares[i] = offload(env, [i] { return i * i; });
      return Result<void>{};
    }));
    for (std::size_t i = 0; i < squares.size(); ++i) EXPECT_EQ(squares[i], i * i);

    Scope scope{env};
    scope.spawn([&] { offload(env, [input = pattern(1000)] { return input.size(); }); });
    yield(env);
  });
}

TEST_P(Contract, AFileHoldsWhatWasWrittenAndZerosBetween) {
  run([&](const Env& env) {
    const auto file = create_file(env, path("a"), bytes("hello"));
    EXPECT_TRUE(await(env, file->write(7, {bytes("wo"), Bytes{}, bytes("rld")})));
    EXPECT_TRUE(await(env, file->write(1, {bytes("E")})));
    EXPECT_TRUE(await(env, file->write(500, {})));
    EXPECT_TRUE(await(env, file->sync()));
    EXPECT_EQ(content_of(env, *file), std::string("hEllo\0\0world", 12));
    EXPECT_EQ(await(env, file->size()).value(), 12);
    EXPECT_EQ(await(env, file->read(8, 2)).value().view(), "or");
    EXPECT_TRUE(await(env, file->read(12, 5)).value().empty());
    EXPECT_TRUE(await(env, file->read(99, 5)).value().empty());
    EXPECT_TRUE(await(env, file->read(3, 0)).value().empty());
    EXPECT_EQ(await(env, file->read(7, std::numeric_limits<std::size_t>::max()))->view(), "world");
  });
}

TEST_P(Contract, AWriteMayBeLargeAndOfThousandsOfPieces) {
  const Bytes whole = pattern(6 * mebibyte);
  run([&](const Env& env) {
    for (const std::size_t piece_size : {10, 2000}) {
      std::vector<Bytes> pieces;
      pieces.reserve(3000);
      for (std::size_t i = 0; i < 3000; ++i) {
        pieces.push_back(whole.slice(i * piece_size, piece_size));
      }
      const auto file = create_file(env, path("a"));
      EXPECT_TRUE(await(env, file->write(0, pieces)));
      const Bytes read = await(env, file->read(0, whole.size())).value();
      EXPECT_TRUE(read == whole.slice(0, 3000 * piece_size));
    }
  });
}

// The real disk then writes it back early.
TEST_P(Contract, AFileStaysWholeThatGrowsWhileAnotherIsSynced) {
  constexpr std::size_t step = 70'000;
  const Bytes whole = pattern(16 * step);
  run([&](const Env& env) {
    const auto segment = create_file(env, path("segment"));
    const auto journal = create_file(env, path("journal"));
    for (std::size_t position = 0; position < whole.size(); position += step) {
      EXPECT_TRUE(await(env, segment->write(position, {whole.slice(position, step)})));
      EXPECT_TRUE(await(env, journal->sync()));
    }
    EXPECT_TRUE(await(env, segment->sync()));
    EXPECT_TRUE(await(env, segment->drop_cache()));
    EXPECT_TRUE(await(env, segment->read(0, whole.size())).value() == whole);
  });
}

TEST_P(Contract, TruncatedBytesDoNotComeBack) {
  run([&](const Env& env) {
    const auto file = create_file(env, path("a"), bytes("hello"));
    EXPECT_TRUE(await(env, file->truncate(2)));
    EXPECT_TRUE(await(env, file->truncate(4)));
    EXPECT_EQ(content_of(env, *file), std::string("he\0\0", 4));
  });
}

TEST_P(Contract, AHandleFollowsItsFileAndNotItsName) {
  run([&](const Env& env) {
    const auto old = create_file(env, path("a"), bytes("old"));
    const auto fresh = create_file(env, path("b"), bytes("fresh"));
    EXPECT_TRUE(await(env, env.disk.rename(path("b"), path("a"))));
    EXPECT_FALSE(await(env, env.disk.exists(path("b"))).value());
    const auto reopened = await(env, env.disk.open(path("a"), Open::or_create)).value();
    EXPECT_TRUE(await(env, env.disk.remove(path("a"))));
    EXPECT_TRUE(await(env, fresh->write(5, {bytes("er")})));
    EXPECT_EQ(content_of(env, *old), "old");
    EXPECT_EQ(content_of(env, *reopened), "fresher");
  });
}

TEST_P(Contract, DirectoriesAreListedRenamedAndRemoved) {
  run([&](const Env& env) {
    for (const char* name : {"d", "d", "d/sub"}) {
      EXPECT_TRUE(await(env, env.disk.make_directory(path(name))));
    }
    create_file(env, path("d/z"), bytes("123"));
    create_file(env, path("d/A"));
    EXPECT_TRUE(await(env, env.disk.rename(path("d"), path("e"))));
    EXPECT_TRUE(await(env, env.disk.sync_directory(path("e/"))));
    EXPECT_THAT(await(env, env.disk.list(path("e"))).value(),
                ElementsAre(DirectoryEntry{"A"}, DirectoryEntry{"sub", true},
                            DirectoryEntry{"z", false, 3}));
    for (const char* name : {"e/A", "e/z/under", "e/z", "e/sub", "e", "e", "e/never"}) {
      EXPECT_TRUE(await(env, env.disk.remove(path(name)))) << name;
    }
    EXPECT_THAT(await(env, env.disk.list(path("."))).value(), ElementsAre());
  });
}

TEST_P(Contract, DiskErrorsSayWhatWhereAndWhy) {
  run([&](const Env& env) {
    Disk& disk = env.disk;
    await(env, disk.make_directory(path("empty"))).value();
    await(env, disk.make_directory(path("full"))).value();
    create_file(env, path("full/file"));
    const std::string missing = "No such file or directory";
    EXPECT_EQ(refusal(env, disk.open(path("x"), Open::existing)),
              "cannot open " + path("x") + ": " + missing);
    EXPECT_EQ(await(env, disk.list(path("x"))).code(), ErrorCode::kafka_storage_error);
    EXPECT_THAT(refusal(env, disk.open(path("x/y"), Open::or_create)), HasSubstr(missing));
    EXPECT_THAT(refusal(env, disk.make_directory(path("x/y"))), HasSubstr(missing));
    EXPECT_THAT(refusal(env, disk.sync_directory(path("x"))), HasSubstr(missing));
    EXPECT_THAT(refusal(env, disk.rename(path("x"), path("y"))), HasSubstr(missing));
    EXPECT_THAT(refusal(env, disk.lock(path("x"))), HasSubstr(missing));
    EXPECT_THAT(refusal(env, disk.open(path("full"), Open::existing)), HasSubstr("Is a directory"));
    EXPECT_THAT(refusal(env, disk.list(path("full/file"))), HasSubstr("Not a directory"));
    EXPECT_THAT(refusal(env, disk.make_directory(path("full/file"))), HasSubstr("File exists"));
    EXPECT_THAT(refusal(env, disk.remove(path("full"))), HasSubstr("not empty"));
    EXPECT_NE(refusal(env, disk.rename(path("empty"), path("full"))), "succeeded");
    EXPECT_THAT(refusal(env, disk.make_directory(path(std::string(256, 'n')))),
                HasSubstr("File name too long"));
  });
}

TEST_P(Contract, ALockIsExclusiveAndLeavesNoTrace) {
  run([&](const Env& env) {
    auto lock = await(env, env.disk.lock(path("."))).value();
    EXPECT_EQ(refusal(env, env.disk.lock(path("."))),
              "cannot lock " + path(".") + ": it is in use");
    EXPECT_THAT(await(env, env.disk.list(path("."))).value(), ElementsAre());
    lock.reset();
    EXPECT_TRUE(await(env, env.disk.lock(path("."))));
  });
}

TEST_P(Contract, ADiskTellsItsSizeAndWhatIsFree) {
  run([&](const Env& env) {
    const DiskSpace space = await(env, env.disk.space(path("."))).value();
    EXPECT_GT(space.free, 0);
    EXPECT_GE(space.total, space.free);
  });
}

TEST_P(Contract, AnOperationOutlivesItsFutureAndItsHandle) {
  run([&](const Env& env) {
    static_cast<void>(create_file(env, path("a"))->truncate(9));
    while (await(env, env.disk.list(path("."))).value().at(0).size != 9) sleep_for(env, 1ms);
    EXPECT_GE(env.disk.open_file_budget(), 16);
  });
}

TEST_P(Contract, SettlingOutlastsAllThatWasBegun) {
  const Bytes large = pattern(5 * mebibyte);
  run([&](const Env& env) {
    EXPECT_TRUE(await(env, env.disk.settle()));
    const auto file = create_file(env, path("a"));
    const std::array begun{file->write(0, {large}), file->sync(),
                           env.disk.make_directory(path("d")), env.disk.sync_directory(path("."))};
    EXPECT_TRUE(await(env, env.disk.settle()));
    for (const Future<void>& operation : begun) EXPECT_TRUE(operation.ready());
  });
}

TEST_P(Contract, DroppingTheCacheLosesNothingThatWasWritten) {
  run([&](const Env& env) {
    const auto file = create_file(env, path("a"), bytes("synced"));
    EXPECT_TRUE(await(env, file->sync()));
    EXPECT_TRUE(await(env, file->write(6, {bytes(" and not")})));
    EXPECT_TRUE(await(env, file->drop_cache()));
    EXPECT_EQ(content_of(env, *file), "synced and not");
  });
}

// Neither TLS nor I/O threads change any of this.
class StreamContract : public Contract {
 protected:
  static Loopback connect(const Env& env) {
    if (!GetParam().starts_with("tls")) return Loopback{env};
    const TlsSettings settings{.certificate_pem = own_certificate(),
                               .key_pem = own_certificate(),
                               .trusted_pem = own_certificate()};
    return {env, *await(env, env.network.tls(settings)).value()};
  }

 private:
  static const std::string& own_certificate() {
    static const std::string pem = process::read_file(process::Authority{}.issue("both"));
    return pem;
  }
};

INSTANTIATE_TEST_SUITE_P(BothWorlds, StreamContract,
                         testing::Values("real", "real_with_threads", "tls", "tls_with_threads",
                                         "simulated"),
                         [](const auto& world) { return world.param; });

TEST_P(StreamContract, FramesOfEverySizeArriveWholeAndInOrder) {
  const Bytes whole = pattern(12 * mebibyte);
  run([&](const Env& env) {
    const Loopback ends = connect(env);
    Future<void> sent = ends.client->send({whole});
    std::vector<Bytes> frames;
    for (std::size_t left = whole.size(); left > 0; left -= frames.back().size()) {
      const std::size_t size = 1 + env.random.below(std::uint64_t{1} << env.random.below(22));
      frames.push_back(receive_exactly(env, *ends.server, std::min(size, left)));
    }
    EXPECT_TRUE(await(env, std::move(sent)));
    EXPECT_TRUE(join(frames) == whole);
  });
}

TEST_P(StreamContract, LargeFramesGoBothWaysAtOnce) {
  const Bytes frame = pattern(700'000);
  run([&](const Env& env) {
    const Loopback ends = connect(env);
    Scope scope{env};
    for (Connection* end : {ends.client.get(), ends.server.get()}) {
      scope.spawn([&, end] {
        for (int i = 0; i < 8; ++i) await(env, end->send({frame})).value();
      });
      scope.spawn([&, end] {
        for (int i = 0; i < 8; ++i) EXPECT_TRUE(receive_exactly(env, *end, frame.size()) == frame);
      });
    }
    scope.join();
  });
}

TEST_P(StreamContract, AStreamThatEndsInsideALargeFrameFailsTheReceive) {
  run([](const Env& env) {
    const Loopback ends = connect(env);
    Future<Bytes> frame = ends.server->receive(mebibyte, mebibyte);
    await(env, ends.client->send({pattern(200'000)})).value();
    ends.client->close();
    EXPECT_EQ(await(env, std::move(frame)).code(), ErrorCode::network_exception);
  });
}

TEST_P(StreamContract, EitherEndMayCloseAtAnyPointOfALargeFrame) {
  const Bytes frame = pattern(2 * mebibyte);
  run([&](const Env& env) {
    for (int round = 0; round < 12; ++round) {
      const Loopback ends = connect(env);
      Future<void> sent = ends.client->send({frame});
      Future<Bytes> received = ends.server->receive(frame.size(), frame.size());
      sleep_for(env, round * round * 100us);
      (round % 2 == 0 ? ends.client : ends.server)->close();
      const Result<Bytes> outcome = await(env, std::move(received));
      EXPECT_TRUE(!outcome || *outcome == frame);
      ends.client->close();
      std::ignore = await(env, std::move(sent));
    }
  });
}

TEST_P(StreamContract, AReceiveWaitsForItsLeastAndStopsAtItsMost) {
  run([](const Env& env) {
    const Loopback ends = connect(env);
    EXPECT_TRUE(await(env, ends.client->send({bytes("ab")})));
    Future<Bytes> first = ends.server->receive(4, 4);
    sleep_for(env, 20ms);
    EXPECT_FALSE(first.ready());
    EXPECT_TRUE(await(env, ends.client->send({Bytes{}, bytes("cde"), bytes("f"), Bytes{}})));
    EXPECT_EQ(await(env, std::move(first))->view(), "abcd");
    EXPECT_EQ(await(env, ends.server->receive(2, 100))->view(), "ef");
  });
}

TEST_P(StreamContract, RangesAndBytesMixInOneSend) {
  const Bytes content = pattern(5 * mebibyte);
  run([&](const Env& env) {
    const auto file = create_file(env, path("a"), content);
    await(env, env.disk.remove(path("a"))).value();
    std::vector<Chunk> chunks{FileRange{file, 3, content.size() - 3}, FileRange{file, 9, 0}};
    std::string expected{content.from(3).view()};
    for (std::size_t i = 0; i < 400; ++i) {
      chunks.push_back(i % 200 == 0 ? Chunk{FileRange{file, i, 50}} : content.slice(i, 50));
      expected += content.slice(i, 50).view();
    }
    const Loopback ends = connect(env);
    Future<void> sent = ends.server->send(chunks);
    EXPECT_TRUE(receive_exactly(env, *ends.client, expected.size()).view() == expected);
    EXPECT_TRUE(await(env, std::move(sent)));
  });
}

TEST_P(StreamContract, ARangeArrivesWholeThoughItIsNotCached) {
  const Bytes content = pattern(mebibyte);
  run([&](const Env& env) {
    const Loopback ends = connect(env);
    const auto file = create_file(env, path("a"), content);
    await(env, file->sync()).value();
    await(env, file->drop_cache()).value();
    Future<void> sent = ends.server->send({bytes("<"), FileRange{file, 0, mebibyte}, bytes(">")});
    EXPECT_TRUE(receive_exactly(env, *ends.client, mebibyte + 2).slice(1, mebibyte) == content);
    EXPECT_TRUE(await(env, std::move(sent)));
  });
}

TEST_P(StreamContract, ARangePastTheEndOfItsFileFailsTheConnection) {
  run([&](const Env& env) {
    const Loopback ends = connect(env);
    const auto file = create_file(env, path("a"), bytes("short"));
    static_cast<void>(await(env, ends.server->send({FileRange{file, 0, 6}, bytes("more")})));
    EXPECT_TRUE(std::string_view{"short"}.starts_with(receive_to_end(env, *ends.client)));
    EXPECT_FALSE(await(env, ends.server->send({bytes("more")})));
    EXPECT_FALSE(await(env, ends.server->receive(1, 1)));
  });
}

TEST_P(StreamContract, ARangeThatIsTruncatedAwayWhileItWaitsFailsTheConnection) {
  const Bytes content = pattern(mebibyte);
  run([&](const Env& env) {
    const Loopback ends = connect(env);
    const auto file = create_file(env, path("a"), content);
    // More than the sockets hold, so that the range is not touched before the file is cut.
    constexpr std::size_t fillers = 16;
    std::vector<Chunk> chunks(fillers, content);
    chunks.insert(chunks.end(), {FileRange{file, 0, mebibyte}, content});
    Future<void> sent = ends.server->send(chunks);
    await(env, file->truncate(10)).value();
    EXPECT_LE(receive_to_end(env, *ends.client).size(), fillers * mebibyte + 10);
    EXPECT_EQ(await(env, std::move(sent)).code(), ErrorCode::network_exception);
  });
}

TEST_P(StreamContract, APeerThatDoesNotReadHoldsUpTheSenderUntilItIsClosed) {
  const std::vector<Chunk> too_much(256, pattern(mebibyte));
  run([&](const Env& env) {
    const Loopback ends = connect(env);
    Future<void> sent = ends.client->send(too_much);
    Future<Bytes> received = ends.client->receive(1, 1);
    sleep_for(env, 50ms);
    EXPECT_FALSE(sent.ready());
    ends.client->close();
    EXPECT_EQ(await(env, std::move(sent)).code(), ErrorCode::network_exception);
    EXPECT_EQ(await(env, std::move(received)).code(), ErrorCode::network_exception);
    EXPECT_THAT(refusal(env, ends.client->send({bytes("a")})), HasSubstr("connection is closed"));
    EXPECT_THAT(refusal(env, ends.client->receive(1, 1)), HasSubstr("connection is closed"));
  });
}

TEST_P(StreamContract, WhatWasHandedOverArrivesBeforeTheEnd) {
  run([](const Env& env) {
    Loopback ends = connect(env);
    EXPECT_TRUE(await(env, ends.server->send({bytes("goodbye")})));
    ends.server.reset();
    EXPECT_THAT(refusal(env, ends.client->receive(8, 8)), HasSubstr("the peer closed"));
    EXPECT_EQ(receive_to_end(env, *ends.client), "goodbye");
  });
}

TEST_P(StreamContract, SendingToAPeerThatHasGoneFailsInTheEnd) {
  run([&](const Env& env) {
    Loopback ends = connect(env);
    const FileRange range{create_file(env, path("a"), pattern(1000)), 0, 1000};
    ends.server.reset();
    while (await(env, ends.client->send({range}))) sleep_for(env, 1ms);
    EXPECT_EQ(await(env, ends.client->send({range})).code(), ErrorCode::network_exception);
  });
}

TEST_P(Contract, APortIsTakenUntilItsListenerGoes) {
  run([](const Env& env) {
    auto listener = await(env, env.network.listen({"127.0.0.1", 0})).value();
    const Address address = listener->address();
    EXPECT_EQ(refusal(env, env.network.listen(address)),
              "cannot listen on " + to_string(address) + ": Address already in use");
    auto accepted = listener->accept();
    listener.reset();
    EXPECT_EQ(await(env, std::move(accepted)).code(), ErrorCode::network_exception);
    EXPECT_EQ(refusal(env, env.network.connect(address)),
              "cannot connect to " + to_string(address) + ": Connection refused");
    EXPECT_TRUE(await(env, env.network.listen(address)));
  });
}

TEST_P(Contract, ARefusalHasACodeOfItsOwn) {
  run([](const Env& env) {
    const Address address = await(env, env.network.listen({"127.0.0.1", 0})).value()->address();
    EXPECT_EQ(await(env, env.network.connect(address)).code(), ErrorCode::broker_not_available);
  });
}

TEST_P(Contract, LocalhostIsReachedByName) {
  run([](const Env& env) {
    const auto listener = await(env, env.network.listen({"localhost", 0})).value();
    const auto client = await(env, env.network.connect(listener->address())).value();
    const auto server = await(env, listener->accept()).value();
    EXPECT_EQ(listener->address().host, "localhost");
    EXPECT_EQ(client->peer().port, listener->address().port);
    EXPECT_EQ(server->peer().host, client->peer().host);
    EXPECT_FALSE(env.network.host_name().empty());
  });
}

}  // namespace
}  // namespace reprise
