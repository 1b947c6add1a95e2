#include "core/group/group_settings.hpp"

#include <algorithm>

namespace reprise {
namespace {

void into_migration_policy(GroupSettings& settings, std::string_view value) {
  settings.may_upgrade = value == "bidirectional" || value == "upgrade";
  settings.may_downgrade = value == "bidirectional" || value == "downgrade";
}

void into_retention_minutes(GroupSettings& settings, std::string_view value) {
  settings.offsets_retention = std::chrono::minutes{parse_integer(value).value_or(0)};
}

constexpr Declared<GroupSettings> group_table[] = {
    {into<&GroupSettings::consumer_assignors>,
     {.name = "group.consumer.assignors",
      .type = SettingType::list,
      .fallback = "uniform,range",
      .choices = "uniform, range",
      .meaning = "The assignors that members of the consumer protocol may ask for. The first is "
                 "for those that name none."}},
    {into<&GroupSettings::consumer_heartbeat_interval>,
     {.name = "group.consumer.heartbeat.interval.ms",
      .type = SettingType::int32,
      .fallback = "5000",
      .least = 1,
      .meaning = "How often members of the consumer protocol are told to send a heartbeat."}},
    {into<&GroupSettings::consumer_max_size>,
     {.name = "group.consumer.max.size",
      .type = SettingType::int32,
      .fallback = "2147483647",
      .least = 1,
      .meaning = "The most members that a group of the consumer protocol takes."}},
    {into_migration_policy,
     {.name = "group.consumer.migration.policy",
      .type = SettingType::string,
      .fallback = "bidirectional",
      .choices = "bidirectional, upgrade, downgrade, disabled",
      .meaning = "Which way a group may change between the classic and the consumer protocol "
                 "while it has members."}},
    {into<&GroupSettings::consumer_session_timeout>,
     {.name = "group.consumer.session.timeout.ms",
      .type = SettingType::int32,
      .fallback = "45000",
      .least = 1,
      .meaning = "How long a member of the consumer protocol may be silent before it is removed."}},
    {into<&GroupSettings::max_bytes>,
     {.name = GroupSettings::max_bytes_name,
      .type = SettingType::int64,
      .fallback = "1073741824",
      .least = 1,
      .meaning = "The memory for a broker's groups, with their members and offsets. From this on "
                 "it refuses new groups, and from twice this, all that could enlarge one."}},
    {into<&GroupSettings::rebalance_protocols>,
     {.name = "group.coordinator.rebalance.protocols",
      .type = SettingType::list,
      .fallback = "classic,consumer",
      .choices = "classic, consumer, share, streams",
      .meaning = "The group protocols that are served. The classic one always is.",
      .ignored = "share and streams groups are not served",
      .honoured = "classic, consumer"}},
    {into<&GroupSettings::initial_rebalance_delay>,
     {.name = "group.initial.rebalance.delay.ms",
      .type = SettingType::int32,
      .fallback = "3000",
      .least = 0,
      .meaning = "How long a classic group that was empty waits for further members."}},
    {into<&GroupSettings::max_session_timeout>,
     {.name = "group.max.session.timeout.ms",
      .type = SettingType::int32,
      .fallback = "1800000",
      .least = 1,
      .meaning = "The longest session that a member of the classic protocol may ask for."}},
    {into<&GroupSettings::max_size>,
     {.name = "group.max.size",
      .type = SettingType::int32,
      .fallback = "2147483647",
      .least = 1,
      .meaning = "The most members that a classic group takes."}},
    {into<&GroupSettings::min_session_timeout>,
     {.name = "group.min.session.timeout.ms",
      .type = SettingType::int32,
      .fallback = "6000",
      .least = 0,
      .meaning = "The shortest session that a member of the classic protocol may ask for."}},
    {into<&GroupSettings::max_offset_metadata>,
     {.name = "offset.metadata.max.bytes",
      .type = SettingType::int32,
      .fallback = "4096",
      .least = 0,
      .meaning = "The longest text that may be committed with an offset."}},
    {into<&GroupSettings::retention_check_interval>,
     {.name = "offsets.retention.check.interval.ms",
      .type = SettingType::int64,
      .fallback = "600000",
      .least = 1,
      .meaning = "How often expired offsets, and groups left with nothing, are removed."}},
    {into_retention_minutes,
     {.name = "offsets.retention.minutes",
      .type = SettingType::int32,
      .fallback = "10080",
      .least = 1,
      .meaning = "How long an offset is kept once its group no longer reads the topic."}},
    {into<&GroupSettings::offsets_retention>,
     {.name = "offsets.retention.ms",
      .type = SettingType::int64,
      .least = 1,
      .meaning = "If given, it stands in for offsets.retention.minutes."}},
};

}  // namespace

bool GroupSettings::serves_consumer_protocol() const {
  return std::ranges::find(rebalance_protocols, "consumer") != rebalance_protocols.end();
}

std::span<const Declared<GroupSettings>> declared_group_settings() {
  return group_table;
}

}  // namespace reprise
