#include "core/access/quota_meter.hpp"

#include <algorithm>
#include <limits>

namespace reprise::access {
namespace {

using Kind = QuotaName::Kind;

QuotaName as_written(Kind kind, std::string_view name) {
  return {kind, std::string{kind == Kind::named ? name : ""}};
}

QuotaName as_charged(Kind kind, std::string_view name) {
  return as_written(kind == Kind::absent ? Kind::absent : Kind::named, name);
}

// Both a response's throttle time and a fetch's size are 32-bit numbers.
std::int32_t at_most_int32(double number) {
  return static_cast<std::int32_t>(
      std::clamp<double>(number, 0, std::numeric_limits<std::int32_t>::max()));
}

}  // namespace

std::optional<Allowance> allowance_of(const AccessImage& image, Traffic traffic,
                                      std::string_view user, std::string_view client_id) {
  if (image.quotas.empty()) return std::nullopt;
  constexpr Kind kinds[] = {Kind::named, Kind::fallback, Kind::absent};
  for (const Kind of_user : kinds) {
    for (const Kind of_client : kinds) {
      const std::int64_t rate =
          image.quota({as_written(of_user, user), as_written(of_client, client_id)}, traffic);
      if (rate == 0) continue;
      return Allowance{
          traffic, {as_charged(of_user, user), as_charged(of_client, client_id)}, rate};
    }
  }
  return std::nullopt;
}

QuotaMeter::QuotaMeter(const AccessSettings& settings)
    : burst_seconds_(std::max(settings.quota_windows - 1.0, 1.0) * settings.quota_window_seconds) {}

double QuotaMeter::Account::spent_at(Instant now) const {
  return std::max(0.0, spent - rate * std::chrono::duration<double>(now - as_of).count());
}

std::chrono::milliseconds QuotaMeter::charge(const Allowance& allowance, std::size_t bytes,
                                             Instant now) {
  if (accounts_.size() > sweep_above_) forget_the_quiet(now);
  Account& account = accounts_[{allowance.traffic, allowance.account}];
  account = {.spent = account.spent_at(now) + static_cast<double>(bytes),
             .as_of = now,
             .rate = static_cast<double>(allowance.bytes_per_second)};
  const double seconds_owed = account.spent / account.rate - burst_seconds_;
  return std::chrono::milliseconds{at_most_int32(seconds_owed * 1000)};
}

std::int64_t QuotaMeter::burst(const Allowance& allowance) const {
  return at_most_int32(burst_seconds_ * static_cast<double>(allowance.bytes_per_second));
}

// An account that is full again is as good as none.
void QuotaMeter::forget_the_quiet(Instant now) {
  constexpr std::size_t few = 64;
  std::erase_if(accounts_, [now](const auto& entry) { return entry.second.spent_at(now) <= 0; });
  sweep_above_ = 2 * accounts_.size() + few;
}

}  // namespace reprise::access
