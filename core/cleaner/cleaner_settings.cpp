#include "core/cleaner/cleaner_settings.hpp"

#include <charconv>

namespace reprise {
namespace {

// Kafka spells "no limit" as the greatest double.
void into_cleaner_rate(CleanerSettings& settings, std::string_view value) {
  constexpr double beyond_any_disk = 1e15;
  double rate = 0;
  std::from_chars(value.begin(), value.end(), rate);
  if (rate < beyond_any_disk) settings.bytes_per_second = static_cast<std::int64_t>(rate);
}

constexpr Declared<CleanerSettings> cleaner_table[] = {
    {into<&CleanerSettings::backoff>,
     {.name = "log.cleaner.backoff.ms",
      .type = SettingType::int64,
      .fallback = "15000",
      .least = 0,
      .meaning = "How long the cleaner rests when no log is due for compaction."}},
    {into<&CleanerSettings::key_map_bytes>,
     {.name = "log.cleaner.dedupe.buffer.size",
      .type = SettingType::int64,
      .fallback = "134217728",
      .least = 1,
      .meaning = "The most memory for the keys of one round of compaction, at 30 bytes each. More "
                 "keys take more rounds."}},
    {into<&CleanerSettings::enabled>,
     {.name = "log.cleaner.enable",
      .type = SettingType::boolean,
      .fallback = "true",
      .meaning = "Whether this broker compacts its logs. While it does not, the other replicas of "
                 "its partitions keep their tombstones."}},
    {into_cleaner_rate,
     {.name = "log.cleaner.io.max.bytes.per.second",
      .type = SettingType::real,
      .least = 1,
      .meaning = "The most that compaction reads and writes in a second. If not set: no limit."}},
};

}  // namespace

std::span<const Declared<CleanerSettings>> declared_cleaner_settings() {
  return cleaner_table;
}

}  // namespace reprise
