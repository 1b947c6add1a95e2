#include "core/metadata/topic_settings.hpp"

#include <algorithm>

#include <gmock/gmock.h>

#include "core/metadata/setting_descriptions.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

struct OwnedLayers {
  SettingValues topic, broker, cluster, file;

  SettingLayers view() const { return {topic, broker, cluster, file}; }
  TopicSettings resolve() const { return resolve_topic_settings(view()); }
};

SettingDescription description_of(std::string_view name,
                                  const std::vector<SettingDescription>& all) {
  const auto found = std::ranges::find(all, name, &SettingDescription::name);
  return all.at(static_cast<std::size_t>(found - all.begin()));
}

TEST(TopicSettings, DefaultsAreKafkasButDurable) {
  const TopicSettings settings = OwnedLayers{}.resolve();
  EXPECT_EQ(settings.segment_bytes, 1 << 30);
  EXPECT_EQ(settings.retention_ms, 7 * 24h);
  EXPECT_EQ(settings.max_message_bytes, 1'048'588);
  EXPECT_TRUE(settings.deletes());
  EXPECT_FALSE(settings.compacts());
  EXPECT_FALSE(settings.uses_log_append_time());
  EXPECT_FALSE(settings.caches_writes());
}

TEST(TopicSettings, EveryDeclarationIsSound) {
  std::string_view previous;
  for (const auto& [store, setting] : declared_topic_settings()) {
    EXPECT_LT(std::exchange(previous, setting.name), setting.name);
    EXPECT_TRUE(store != nullptr || !setting.ignored.empty()) << setting.name << " does nothing";
    EXPECT_TRUE(setting.meaning.ends_with('.')) << setting.name;
    if (!setting.fallback) continue;
    EXPECT_EQ(parse_setting(setting, *setting.fallback).value(), *setting.fallback);
  }
}

TEST(TopicSettings, StrongerLayerWinsWhateverItsUnit) {
  OwnedLayers layers{.file = {{"log.retention.hours", "1"}}};
  EXPECT_EQ(layers.resolve().retention_ms, 1h);
  layers.file["log.retention.ms"] = "2";
  EXPECT_EQ(layers.resolve().retention_ms, 2ms);
  layers.cluster["log.retention.minutes"] = "3";
  EXPECT_EQ(layers.resolve().retention_ms, 3min);
  layers.broker["log.retention.hours"] = "-1";
  EXPECT_EQ(layers.resolve().retention_ms, -1ms);
  layers.topic["retention.ms"] = "5";
  EXPECT_EQ(layers.resolve().retention_ms, 5ms);
}

TEST(TopicSettings, ValueFromAnotherReleaseIsPassedOver) {
  const OwnedLayers layers{.topic = {{"segment.ms", "1 day"}}, .file = {{"log.roll.hours", "2"}}};
  EXPECT_EQ(layers.resolve().segment_ms, 2h);
}

TEST(TopicSettings, FlushBoundOverridesWriteCaching) {
  OwnedLayers layers{.file = {{"log.write.caching", "TRUE"}}};
  EXPECT_TRUE(layers.resolve().caches_writes());
  layers.topic = {{"flush.messages", "1000"}};
  EXPECT_FALSE(layers.resolve().caches_writes());
  layers.topic = {{"flush.ms", "1000"}};
  EXPECT_FALSE(layers.resolve().caches_writes());
}

TEST(TopicSettings, MinInsyncFollowsTheReplicaCount) {
  const TopicSettings unset = resolve_topic_settings(SettingValues{});
  EXPECT_EQ(unset.min_insync_of(2), 1);
  EXPECT_EQ(unset.min_insync_of(3), 2);
  const TopicSettings three = resolve_topic_settings({{"min.insync.replicas", "3"}});
  EXPECT_EQ(three.min_insync_of(1), 1);
  EXPECT_EQ(three.min_insync_of(5), 3);
}

TEST(TopicSettings, WhatStreamsAsksForIsAccepted) {
  const SettingValues values{{"cleanup.policy", "compact,delete"},
                             {"message.timestamp.type", "LogAppendTime"},
                             {"retention.ms", "-1"},
                             {"segment.bytes", "52428800"}};
  EXPECT_TRUE(check_topic_values(values));
  const TopicSettings settings = resolve_topic_settings(values);
  EXPECT_TRUE(settings.compacts() && settings.deletes() && settings.uses_log_append_time());
}

TEST(TopicSettings, MistakesAreInvalidConfig) {
  const Error typo = check_topic_values({{"retension.ms", "1"}}).error();
  EXPECT_EQ(typo.code, ErrorCode::invalid_config);
  EXPECT_THAT(typo.message, HasSubstr("did you mean retention.ms?"));
  EXPECT_EQ(check_topic_values({{"segment.bytes", "2147483648"}}).code(),
            ErrorCode::invalid_config);
  EXPECT_TRUE(check_dynamic_broker_values({{"log.retention.ms", "1"}}));
  EXPECT_FALSE(check_dynamic_broker_values({{"log.retention.ms", "soon"}}));
  EXPECT_THAT(check_dynamic_broker_values({{"log.dirs", "x"}}).error().message,
              HasSubstr("cannot be set while a broker runs"));
}

TEST(TopicSettings, ThrottledListsNameReplicas) {
  const std::string key = "leader.replication.throttled.replicas";
  const TopicSettings settings = resolve_topic_settings(
      {{key, "0:1, 2:03"}, {"follower.replication.throttled.replicas", "*"}});
  EXPECT_TRUE(names_replica(settings.throttled_leaders, 2, NodeId{3}));
  EXPECT_FALSE(names_replica(settings.throttled_leaders, 1, NodeId{0}));
  EXPECT_TRUE(names_replica(settings.throttled_followers, 1, NodeId{0}));
  for (const char* good : {"", "*", "0:1,1:2"}) EXPECT_TRUE(check_topic_values({{key, good}}));
  for (const char* bad : {"1", "a:1", "0:-1", "0:1:2", "*,0:1"}) {
    EXPECT_EQ(check_topic_values({{key, bad}}).code(), ErrorCode::invalid_config) << bad;
  }
}

TEST(TopicSettings, ThrottleRatesAreSetAtRunTimeAndDescribedWhileTheyAre) {
  const std::string key = "leader.replication.throttled.rate";
  const OwnedLayers layers{
      .broker = {{key, "5"}, {"replica.alter.log.dirs.io.max.bytes.per.second", "1"}},
      .cluster = {{key, "7"}}};
  EXPECT_TRUE(check_dynamic_broker_values(layers.broker));
  EXPECT_FALSE(check_dynamic_broker_values({{key, "fast"}}));
  EXPECT_EQ(resolve_throttle_rates(layers.view()).leader, 5);
  EXPECT_EQ(resolve_throttle_rates(layers.view()).follower, std::nullopt);
  EXPECT_EQ(description_of(key, describe_topic_defaults(layers.view())).source,
            SettingSource::broker);
  const auto unset = describe_topic_defaults(OwnedLayers{}.view());
  EXPECT_EQ(std::ranges::count(unset, key, &SettingDescription::name), 0);
}

TEST(TopicSettings, OnlyValuesWithoutEffectAreReported) {
  EXPECT_THAT(
      ignored_topic_values(
          {{"cleanup.policy", "delete"}, {"compression.type", "producer"}, {"retention.ms", "1"}}),
      testing::IsEmpty());
  EXPECT_THAT(ignored_topic_values({{"preallocate", "true"}, {"remote.storage.enable", "true"}}),
              ElementsAre(HasSubstr("preallocate"), HasSubstr("tiered storage is not built yet")));
}

TEST(TopicSettings, CompactionAndCompressionAreHonoured) {
  const SettingValues values{{"cleanup.policy", "compact"},
                             {"compression.type", "zstd"},
                             {"compression.zstd.level", "7"},
                             {"delete.retention.ms", "5"},
                             {"min.cleanable.dirty.ratio", "0.25"}};
  EXPECT_THAT(ignored_topic_values(values), testing::IsEmpty());
  const TopicSettings settings = resolve_topic_settings(values);
  EXPECT_EQ(settings.zstd_level, 7);
  EXPECT_EQ(settings.delete_retention, 5ms);
  EXPECT_EQ(settings.min_dirty_ratio, 0.25);
  EXPECT_EQ(
      check_topic_values({{"min.compaction.lag.ms", "2"}, {"max.compaction.lag.ms", "1"}}).code(),
      ErrorCode::invalid_config);
}

TEST(TopicSettings, DescriptionListsEveryLayerStrongestFirst) {
  const OwnedLayers layers{.cluster = {{"log.retention.minutes", " 2"}},
                           .file = {{"log.retention.hours", "1"}}};
  const auto retention = description_of("retention.ms", describe_topic_settings(layers.view(), 1));
  EXPECT_EQ(retention.value, "120000");
  EXPECT_EQ(retention.source, SettingSource::cluster);
  EXPECT_THAT(retention.synonyms,
              ElementsAre(SettingSynonym{"log.retention.minutes", "2", SettingSource::cluster},
                          SettingSynonym{"log.retention.hours", "1", SettingSource::file}));
  const auto defaults = describe_topic_defaults(layers.view());
  EXPECT_EQ(description_of("log.retention.hours", defaults).value, "1");
  EXPECT_EQ(description_of("log.retention.ms", defaults).value, std::nullopt);
  EXPECT_EQ(description_of("log.roll.hours", defaults).value, "168");
}

TEST(TopicSettings, DescribedValuesCanBeCopiedToAnotherTopic) {
  SettingValues copy;
  for (const SettingDescription& described : describe_topic_settings(OwnedLayers{}.view(), 3)) {
    copy[described.name] = described.value.value();
  }
  EXPECT_TRUE(check_topic_values(copy));
  EXPECT_EQ(copy["min.insync.replicas"], "2");
}

}  // namespace
}  // namespace reprise
