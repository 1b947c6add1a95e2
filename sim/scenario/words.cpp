#include "sim/scenario/words.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "core/base/nearest_name.hpp"
#include "core/base/settings.hpp"
#include "core/base/text.hpp"

namespace reprise::sim {
namespace {

struct TimeUnit {
  std::string_view name;
  Duration length;
};

constexpr TimeUnit time_units[] = {
    {"h", std::chrono::hours{1}},         {"m", std::chrono::minutes{1}},
    {"s", std::chrono::seconds{1}},       {"ms", std::chrono::milliseconds{1}},
    {"us", std::chrono::microseconds{1}}, {"ns", Duration{1}}};

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  double number = 0;
  const auto [rest, error] =
      std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  const auto* unit = std::ranges::find(time_units, trimmed({rest, text.end()}), &TimeUnit::name);
  if (error != std::errc{} || unit == std::end(time_units)) return std::nullopt;
  const double nanoseconds = number * static_cast<double>(unit->length.count());
  const bool fits = nanoseconds >= 0 && nanoseconds < 1e18;
  if (!fits) return std::nullopt;
  return Duration{std::llround(nanoseconds)};
}

std::optional<Duration> parse_offset(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  const std::optional<Duration> size = parse_duration(text);
  return size && is_negative ? -*size : size;
}

std::string format_duration(Duration duration) {
  if (duration == Duration::zero()) return "0s";
  const auto* unit = std::ranges::find_if(time_units, [&](const TimeUnit& candidate) {
    return duration % candidate.length == Duration::zero();
  });
  return fmt::format("{}{}", duration / unit->length, unit->name);
}

std::optional<std::uint64_t> parse_seed(std::string_view text) {
  std::uint64_t seed = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), seed);
  if (error != std::errc{} || rest != text.end()) return std::nullopt;
  return seed;
}

Result<std::size_t> find_word(std::string_view word, std::span<const std::string_view> known,
                              std::string_view what) {
  const auto found = std::ranges::find(known, word);
  if (found != known.end()) return static_cast<std::size_t>(found - known.begin());
  std::string advice = suggest_nearest_name(word, known);
  if (advice.empty() && !known.empty()) advice = fmt::format("; use {}", fmt::join(known, ", "));
  return fail(ErrorCode::invalid_config, "{} is no {}{}", quote(word), what, advice);
}

Result<Safeguard> find_safeguard(std::string_view name) {
  std::vector<std::string_view> names;
  for (const SafeguardDescription& known : all_safeguards) names.push_back(known.name);
  return all_safeguards[TRY(find_word(name, names, "safeguard"))].safeguard;
}

std::string_view name_of(Safeguard safeguard) {
  return std::ranges::find(all_safeguards, safeguard, &SafeguardDescription::safeguard)->name;
}

std::string name_of(const Target& target) {
  const std::string_view word = target_names[static_cast<std::size_t>(target.kind)];
  if (names_partition(target)) return fmt::format("{}:{}", word, to_string(target.partition));
  if (!target.key.empty()) return fmt::format("{}:{}", word, target.key);
  if (target.kind == Target::Kind::app && target.number == 0) return "app";
  if (target.kind == Target::Kind::broker || is_client(target)) {
    return fmt::format("{}:{}", word, target.number);
  }
  return std::string{word};
}

}  // namespace reprise::sim
