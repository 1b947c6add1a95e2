#include "real/commands/spelling.hpp"

#include <re2/re2.h>

#include "core/base/text.hpp"
#include "real/commands/command.hpp"

namespace reprise::cli {
namespace {

using std::chrono::milliseconds;

int number_or_zero(const std::string& digits) {
  return static_cast<int>(parse_integer(digits).value_or(0));
}

std::optional<milliseconds> parse_date(std::string_view text) {
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  if (!RE2::FullMatch(text, R"((\d{4})-(\d\d)-(\d\d))", &year, &month, &day)) return std::nullopt;
  const std::chrono::year_month_day date{std::chrono::year{year}, std::chrono::month{month},
                                         std::chrono::day{day}};
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days{date}.time_since_epoch();
}

// Since midnight in UTC.
std::optional<milliseconds> parse_time_of_day(std::string_view text) {
  constexpr const char* pattern = R"([T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.(\d+))?)?)"
                                  R"((?:Z|([+-])([01]\d|2[0-3]):?([0-5]\d))?)";
  int hours = 0;
  int minutes = 0;
  std::string seconds;
  std::string fraction;
  std::string sign;
  std::string zone_hours;
  std::string zone_minutes;
  if (text.empty()) return milliseconds{0};
  if (!RE2::FullMatch(text, pattern, &hours, &minutes, &seconds, &fraction, &sign, &zone_hours,
                      &zone_minutes)) {
    return std::nullopt;
  }
  fraction.resize(3, '0');
  const int zone = number_or_zero(zone_hours) * 60 + number_or_zero(zone_minutes);
  return std::chrono::minutes{hours * 60 + minutes + (sign == "-" ? zone : -zone)} +
         std::chrono::seconds{number_or_zero(seconds)} + milliseconds{number_or_zero(fraction)};
}

std::optional<std::int64_t> milliseconds_at(std::string_view text, Timestamp now) {
  if (text.starts_with('@')) return parse_integer(text.substr(1));
  if (const Result<milliseconds> ago = parse_period(text)) {
    return std::max<std::int64_t>(now.value - ago->count(), 0);
  }
  constexpr std::size_t date_size = sizeof "2025-01-31" - 1;
  const std::optional<milliseconds> date = parse_date(text.substr(0, date_size));
  const auto time = date ? parse_time_of_day(text.substr(date_size)) : std::nullopt;
  if (!time) return std::nullopt;
  return (*date + *time).count();
}

}  // namespace

Result<milliseconds> parse_period(std::string_view text) {
  const std::map<std::string, milliseconds> units{{"ms", milliseconds{1}},
                                                  {"s", std::chrono::seconds{1}},
                                                  {"m", std::chrono::minutes{1}},
                                                  {"h", std::chrono::hours{1}},
                                                  {"d", std::chrono::days{1}}};
  int count = 0;
  std::string unit;
  if (RE2::FullMatch(text, R"((\d+)([a-z]+))", &count, &unit) && units.contains(unit)) {
    return count * units.at(unit);
  }
  return bad_usage("{} is no duration: write one such as 30s, 10m, 2h or 7d", quote(text));
}

Result<Timestamp> parse_time(std::string_view text, Timestamp now) {
  const Timestamp time{milliseconds_at(text, now).value_or(-1)};
  if (time.known()) return time;
  return bad_usage("{} is no time since 1970", quote(text));
}

Result<admin::ResetTarget> parse_log_position(std::string_view text, Timestamp now) {
  using admin::ResetTarget;
  if (text == "earliest") return ResetTarget{admin::ResetTo::earliest};
  if (text == "latest") return ResetTarget{admin::ResetTo::latest};
  const Offset offset{parse_integer(text).value_or(-1)};
  if (offset.known()) return ResetTarget{admin::ResetTo::offset, offset.value};
  if (const Result<Timestamp> time = parse_time(text, now)) {
    return ResetTarget{admin::ResetTo::time, time->value};
  }
  return bad_usage(
      "{} is no place in a log: write earliest, latest, an offset, a time such as "
      "2025-01-31T09:30:00Z, or 2h for two hours ago",
      quote(text));
}

Result<std::vector<admin::TopicChoice>> parse_topics(const std::vector<std::string>& texts) {
  std::vector<admin::TopicChoice> topics;
  for (const std::string& text : texts) {
    std::string name;
    std::string list;
    if (!RE2::FullMatch(text, R"(([^:]+)(?::(\d{1,9}(?:,\d{1,9})*))?)", &name, &list)) {
      return bad_usage("{} is no topic: write one such as orders, or orders:0,2", quote(text));
    }
    topics.push_back({name});
    for (const std::string& index : list_items(list)) {
      topics.back().partitions.push_back(number_or_zero(index));
    }
  }
  return topics;
}

// The mistaken text is not repeated, because it may hold a password.
Result<NamedTexts> parse_pairs(std::string_view flag, const std::vector<std::string>& texts) {
  NamedTexts pairs;
  for (const std::string& text : texts) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) return bad_usage("write {} KEY=VALUE", flag);
    pairs.emplace_back(text.substr(0, equals), text.substr(equals + 1));
  }
  return pairs;
}

Result<Address> parse_host_and_port(std::string_view text) {
  std::string bracketed;
  std::string plain;
  std::uint16_t port = 0;
  if (RE2::FullMatch(text, R"((?:\[(.+)\]|([^:]+)):(\d+))", &bracketed, &plain, &port) &&
      port > 0) {
    return Address{bracketed + plain, port};
  }
  return bad_usage("{} is no address: write HOST:PORT", quote(text));
}

}  // namespace reprise::cli
