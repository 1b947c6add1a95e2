#include <map>
#include <set>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/base/big_endian.hpp"
#include "tests/real/cli/program.hpp"

namespace reprise::cli {
namespace {

namespace fs = std::filesystem;
using process::Outcome;
using process::ScratchFolder;
using testing::HasSubstr;
using testing::StartsWith;

// Each line repeats itself, so that even a batch of one is worth compressing.
std::string log_lines(int first, int count) {
  std::string lines;
  for (int number = first; number < first + count; ++number) {
    lines += fmt::format("{} GET /orders/{} {:=<200}\n", number, number * 7919 % 1000, "");
  }
  return lines;
}

void produce_lines(const ServingBroker& broker, const std::string& codec,
                   const std::string& lines) {
  const ScratchFolder folder;
  process::write_file(folder.path() / "lines", lines);
  const Outcome sent = broker.kcat({"-P", "-t", "orders", "-z", codec, "-X",
                                    "enable.idempotence=true", "-l", folder.path() / "lines"});
  ASSERT_EQ(sent.status, 0) << sent.err;
}

std::string consume_lines(const ServingBroker& broker) {
  const Outcome read = broker.kcat({"-C", "-t", "orders", "-o", "beginning", "-e", "-X",
                                    "check.crcs=true", "-X", "fetch.wait.max.ms=10"});
  EXPECT_EQ(read.status, 0) << read.err;
  return read.out;
}

std::set<int> stored_codecs(const fs::path& partition) {
  constexpr std::size_t length_at = 8;
  constexpr std::size_t attributes_at = 21;
  std::set<int> codecs;
  for (const auto& file : fs::directory_iterator{partition}) {
    if (file.path().extension() != ".log") continue;
    const std::string segment = process::read_file(file);
    for (std::string_view rest = segment; !rest.empty();) {
      codecs.insert(load_big_endian<std::int16_t>(&rest.at(attributes_at)) % 8);
      rest = rest.substr(length_at + 4 + load_big_endian<std::uint32_t>(&rest.at(length_at)));
    }
  }
  return codecs;
}

// Every name under the folder, with a hash of its content.
std::map<fs::path, std::size_t> fingerprint(const ScratchFolder& folder) {
  std::map<fs::path, std::size_t> files;
  for (const auto& entry : fs::recursive_directory_iterator{folder.path()}) {
    files[entry] = entry.is_directory() ? 0 : std::hash<std::string>{}(process::read_file(entry));
  }
  return files;
}

void expect_refusal_touching_nothing(const ScratchFolder& home, const Words& words,
                                     const std::string& complaint) {
  const auto before = fingerprint(home);
  const Outcome refused = process::run(serve_command(home, words));
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr(complaint));
  EXPECT_EQ(refused.out, "");
  EXPECT_EQ(fingerprint(home), before);
}

constexpr const char* codec_names[] = {"none", "gzip", "snappy", "lz4", "zstd"};

class ServeWithCodec : public testing::TestWithParam<int> {};

TEST_P(ServeWithCodec, AcknowledgedLinesSurviveKillNine) {
  const ScratchFolder home;
  const Words small_segments{"--set", "log.segment.bytes=200000"};
  std::string written;
  for (int life = 0; life < 2; ++life) {
    ServingBroker broker{home, small_segments};
    const std::string lines = log_lines(life * 6000, 6000);
    produce_lines(broker, codec_names[GetParam()], lines);
    written += lines;
    ASSERT_EQ(broker.stop_with(SIGKILL).status, 128 + SIGKILL);
  }
  ServingBroker broker{home, small_segments};
  EXPECT_TRUE(consume_lines(broker) == written);
  EXPECT_EQ(broker.stop_with(SIGTERM).status, 0);
  EXPECT_THAT(stored_codecs(home.path() / "data/orders-0"), testing::ElementsAre(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Kcat, ServeWithCodec, testing::Range(0, 5),
                         [](const auto& codec) { return codec_names[codec.param]; });

TEST(Serve, StopSignalsExitWithZeroAndKeepTheData) {
  const ScratchFolder home;
  for (const int signal : {SIGTERM, SIGINT}) {
    ServingBroker broker{home};
    produce_lines(broker, "none", fmt::format("before {}\n", signal));
    const Outcome stopped = broker.stop_with(signal);
    EXPECT_EQ(stopped.status, 0) << stopped.err;
  }
  EXPECT_EQ(consume_lines(ServingBroker{home}), "before 15\nbefore 2\n");
}

TEST(Serve, HealthIsServedOnceReady) {
  const ScratchFolder home;
  const ServingBroker broker{home};
  EXPECT_THAT(broker.http_get("/health/live"), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(broker.http_get("/health/ready"), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(broker.http_get("/nothing"), StartsWith("HTTP/1.1 404"));
}

TEST(Serve, SettingsReachTheBrokerAndItsLog) {
  const ScratchFolder home;
  process::write_file(home.path() / "server.properties",
                      "node.id=7\nnum.partitions=3\nnum.network.threads=8\nnum.partitons=2\n");
  ServingBroker broker{home, {"server.properties"}};
  produce_lines(broker, "none", "a\n");
  EXPECT_THAT(broker.kcat({"-L"}).out, HasSubstr("partition 2, leader 7"));
  const std::string log = broker.stop_with(SIGTERM).err;
  EXPECT_THAT(log, HasSubstr("JVM code: num.network.threads"));
  EXPECT_THAT(log, HasSubstr("server.properties:4: unknown setting"));
}

TEST(Serve, TheLogHasTheFormatAndTheLevelThatAreSet) {
  const ScratchFolder home;
  ServingBroker broker{
      home, {"--set", "logging.format=json", "--set", "num.partitons=2", "--log-level", "warning"}};
  const std::string log = broker.stop_with(SIGTERM).err;
  EXPECT_THAT(log, HasSubstr(R"("level":"warning","node":1,"message":"--set: unknown setting \")"));
  EXPECT_THAT(log, testing::Not(HasSubstr("ready")));
}

TEST(Serve, TakenPortIsRefused) {
  const ScratchFolder first_home;
  const ScratchFolder home;
  const ServingBroker first{first_home};
  expect_refusal_touching_nothing(home, {"--set", "listeners=PLAINTEXT://" + first.kafka_address()},
                                  first.kafka_address());
  expect_refusal_touching_nothing(home, {"--set", "http.listener=" + first.http_address()},
                                  first.http_address());
}

TEST(Serve, LockedFolderIsRefused) {
  const ScratchFolder home;
  const ServingBroker first{home, {"--set", "log.flush.offset.checkpoint.interval.ms=3600000"}};
  expect_refusal_touching_nothing(home, {}, "lock");
  produce_lines(first, "none", "a\n");
  EXPECT_EQ(consume_lines(first), "a\n");
}

TEST(Serve, ForeignFolderIsRefused) {
  const ScratchFolder home;
  process::write_file(home.path() / "photos/cat.jpg", "meow");
  expect_refusal_touching_nothing(home, {"--set", "log.dirs=photos"}, "photos");
  process::write_file(home.path() / "theirs/meta.properties", "version=1\nnode.id=1\n");
  process::write_file(home.path() / "theirs/orders-0/00000000000000000000.log", "");
  expect_refusal_touching_nothing(home, {"--set", "log.dirs=theirs"}, "theirs");
}

TEST(Serve, GoesOnAfterItsQuorumIsRecovered) {
  const ScratchFolder home;
  const auto recover = [&](const Words& words) {
    Words all{"cluster", "recover"};
    all.insert(all.end(), words.begin(), words.end());
    return process::run(reprise_command(home, all));
  };
  {
    ServingBroker broker{home};
    produce_lines(broker, "none", "a\n");
    EXPECT_THAT(recover({"--accept-loss"}).err, HasSubstr("lock"));
    ASSERT_EQ(broker.stop_with(SIGTERM).status, 0);
  }
  EXPECT_EQ(recover({}).status, 2);
  EXPECT_THAT(recover({"--accept-loss"}).out, HasSubstr("node 1 is now the only voter"));
  EXPECT_EQ(consume_lines(ServingBroker{home}), "a\n");
}

TEST(Serve, KeepsAGroupsOffsetsAcrossAKill) {
  const ScratchFolder home;
  const Words quick{"--set", "group.initial.rebalance.delay.ms=0"};
  const auto consume_in_group = [](const ServingBroker& broker) {
    return broker.kcat({"-G", "billing", "-X", "auto.offset.reset=earliest", "-e", "orders"}).out;
  };
  {
    ServingBroker broker{home, quick};
    produce_lines(broker, "none", "a\n");
    EXPECT_EQ(consume_in_group(broker), "a\n");
    broker.stop_with(SIGKILL);
  }
  const ServingBroker broker{home, quick};
  produce_lines(broker, "none", "b\n");
  EXPECT_EQ(consume_in_group(broker), "b\n");
}

TEST(Serve, AnotherNodesFolderIsRefused) {
  const ScratchFolder home;
  ASSERT_EQ(ServingBroker{home}.stop_with(SIGTERM).status, 0);
  expect_refusal_touching_nothing(home, {"--set", "node.id=2"}, "node.id");
}

}  // namespace
}  // namespace reprise::cli
