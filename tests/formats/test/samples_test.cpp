// What each release has stored, by write_sample.sh, must open whole in this one.
#include <gmock/gmock.h>

#include "core/base/big_endian.hpp"
#include "core/base/crc32c.hpp"
#include "core/env/wait.hpp"
#include "net/client/admin.hpp"
#include "net/client/consumer.hpp"
#include "net/client/producer.hpp"
#include "net/wire/channel.hpp"
#include "net/wire/messages.hpp"
#include "sim/scenario/runner.hpp"
#include "tests/process/child.hpp"
#include "tests/stage/stage.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

const SettingValues secured{{"listeners", "PLAINTEXT://:9092,SASL_PLAINTEXT://:9094"},
                            {"authorizer.class.name", "StandardAuthorizer"},
                            {"super.users", "User:ANONYMOUS"},
                            {"log.retention.ms", "-1"}};

std::string text_of(const Record& record) {
  std::string text = fmt::format("{} {}={}", record.offset, record.key.value_or(Bytes{}).view(),
                                 record.value.value().view());
  for (const RecordHeader& header : record.headers) {
    text += fmt::format(" {}:{}", header.key.view(), header.value.value().view());
  }
  return text;
}

class Sample : public testing::TestWithParam<const char*> {
 protected:
  static std::filesystem::path folder() {
    return std::filesystem::path{REPRISE_SAMPLES} / GetParam();
  }

  static Stage::Files files() {
    Stage::Files all;
    for (const auto& entry : std::filesystem::recursive_directory_iterator{folder() / "data"}) {
      if (!entry.is_regular_file()) continue;
      all[entry.path().lexically_relative(folder() / "data")] = process::read_file(entry.path());
    }
    return all;
  }

  void SetUp() override { ASSERT_TRUE(stage.start()); }
  void TearDown() override { EXPECT_THAT(stage.complaints(), IsEmpty()); }

  void as_admin(const std::function<void(client::Admin&)>& story) {
    ASSERT_TRUE(stage.visit([&](const Env& env) {
      client::Admin admin{env, client::load_admin_settings(Stage::client_config()).value()};
      story(admin);
    }));
  }

  // Ends with the name of the error, if there is one.
  Texts read(const std::string& topic, SettingValues config = {}) {
    config.emplace("auto.offset.reset", "earliest");
    Texts texts;
    stage.visit([&](const Env& env) {
      client::Consumer consumer{
          env, client::load_consumer_settings(Stage::client_config(config)).value()};
      consumer.assign({{topic, 0}});
      auto polled = consumer.poll(2s);
      for (; polled && !polled->empty(); polled = consumer.poll(2s)) {
        std::ranges::transform(polled->front().records, std::back_inserter(texts), text_of);
      }
      if (!polled) texts.emplace_back(name_of(polled.code()));
    });
    return texts;
  }

  Stage stage{files(), secured};
};

TEST_P(Sample, HasItsTopicsAndTheirSettings) {
  as_admin([](client::Admin& admin) {
    EXPECT_THAT(admin.list_topics().value(), ElementsAre("empty", "orders", "payments", "prices"));
    EXPECT_EQ(admin.topic_config("prices").value().at("cleanup.policy"), "compact");
    EXPECT_EQ(admin.latest_offset({"orders", 1}).value().value, 0);
  });
}

TEST_P(Sample, HasItsRecordsInEveryCodecFromWhereTheyWereTrimmed) {
  EXPECT_THAT(read("orders"), ElementsAre("1 key=none 2 codec:none", "2 key=gzip 1 codec:gzip",
                                          "3 key=gzip 2 codec:gzip", "4 key=snappy 1 codec:snappy",
                                          "5 key=snappy 2 codec:snappy", "6 key=lz4 1 codec:lz4",
                                          "7 key=lz4 2 codec:lz4", "8 key=zstd 1 codec:zstd",
                                          "9 key=zstd 2 codec:zstd"));
}

TEST_P(Sample, HasWhatCompactionLeft) {
  EXPECT_THAT(read("prices"), ElementsAre("1 pear=2", "3 apple=4", "4 plum=5"));
}

TEST_P(Sample, RemembersItsProducers) {
  as_admin([](client::Admin& admin) {
    EXPECT_EQ(admin.describe_producers({"orders", 0}).value().size(), 5);
  });
}

TEST_P(Sample, HasTheOffsetsOfBothKindsOfGroup) {
  as_admin([](client::Admin& admin) {
    EXPECT_EQ(admin.group_offsets("classic").value().at({"orders", 0}).offset.value, 4);
    EXPECT_EQ(admin.group_offsets("modern").value().at({"orders", 0}).offset.value, 6);
    EXPECT_EQ(admin.describe_group("modern").value().protocol, client::GroupProtocol::consumer);
  });
}

TEST_P(Sample, HasATransactionThatIsOpenUntilItTimesOut) {
  const SettingValues committed{{"isolation.level", "read_committed"}};
  const auto expect = [&](const std::string& state, std::int64_t stable_end) {
    as_admin([&](client::Admin& admin) {
      EXPECT_EQ(admin.describe_transaction("unfinished").value().state, state);
      const auto end = admin.latest_offset({"payments", 0}, wire::Isolation::read_committed);
      EXPECT_EQ(end.value().value, stable_end);
    });
    EXPECT_THAT(read("payments", committed), ElementsAre("2 =committed"));
  };
  EXPECT_THAT(read("payments"), ElementsAre("0 =aborted", "2 =committed", "4 =open"));
  expect("Ongoing", 4);
  stage.world().run_for(16min);
  expect("CompleteAbort", 6);
}

TEST_P(Sample, LetsItsUserDoWhatHerAclAllows) {
  const SettingValues alice{{"bootstrap.servers", "node:9094"},
                            {"security.protocol", "SASL_PLAINTEXT"},
                            {"sasl.mechanism", "SCRAM-SHA-256"},
                            {"sasl.username", "alice"},
                            {"sasl.password", "alice's password"}};
  EXPECT_EQ(read("orders", alice).size(), 9);
  EXPECT_THAT(read("prices", alice), testing::Not(Contains(HasSubstr("pear"))));
}

TEST_P(Sample, HasItsQuota) {
  ASSERT_TRUE(stage.visit([](const Env& env) {
    const Instant deadline = env.clock.after(10s);
    wire::Channel channel = wire::Channel::connect(env, Stage::kafka, deadline).value();
    const auto quotas = channel.call(wire::DescribeClientQuotasRequest{}, 1, deadline).value();
    EXPECT_EQ(quotas.entries.value().at(0).entity.at(0).name, "alice");
    EXPECT_EQ(quotas.entries.value().at(0).values.at(0).value, 1'000'000);
  }));
}

TEST_P(Sample, TakesMoreRecordsAndOpensAgain) {
  ASSERT_TRUE(stage.visit([](const Env& env) {
    client::Producer producer{env, client::load_producer_settings(Stage::client_config()).value()};
    producer.send({.topic = "prices", .key = Bytes{"fig"}, .value = Bytes{"6"}}).value();
    producer.flush();
  }));
  ASSERT_TRUE(stage.start());
  EXPECT_THAT(read("prices"), ElementsAre("1 pear=2", "3 apple=4", "4 plum=5", "5 fig=6"));
}

TEST_P(Sample, IsRefusedUntouchedIfAFileIsFromALaterRelease) {
  for (const char* name : {"identity", "cluster", "checkpoint", "orders-0/partition.meta",
                           "__cluster_metadata-0/vote", "__cluster_metadata-0/metadata-snapshot"}) {
    Stage::Files later = files();
    std::string& sealed = later.at(name);
    store_big_endian(&sealed[8], Version{999});
    store_big_endian(sealed.data(), crc32c(ByteView{sealed}.substr(4)));

    Stage refusing{later};
    const Result<void> started = refusing.start();
    ASSERT_FALSE(started) << name;
    EXPECT_THAT(started.error().message, HasSubstr("version 999"));
    EXPECT_TRUE(refusing.crash() == later) << name;
  }
}

TEST_P(Sample, HasScenariosThatStillRun) {
  for (const char* name : {"chaos.toml", "shrunk.toml"}) {
    const auto scenario = sim::read_scenario(name, process::read_file(folder() / name));
    ASSERT_TRUE(scenario) << scenario.error().message;
    EXPECT_THAT(scenario->notices, IsEmpty());
    sim::Scenario brief = *scenario;
    brief.plan.duration = std::min<Duration>(brief.plan.duration, 3s);
    const sim::RunResult result = sim::run_scenario(brief, {});
    EXPECT_THAT(result.findings, IsEmpty()) << name;
    EXPECT_GT(result.acknowledged, 0) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Releases, Sample, testing::Values("0.1.0"));

}  // namespace
}  // namespace reprise
