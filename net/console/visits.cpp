#include "net/console/visits.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "core/access/scram.hpp"

namespace reprise::console {
namespace {

std::string new_token(Random& random) {
  std::array<std::uint8_t, 32> secret{};
  random.secret_bytes(secret);
  return fmt::format("{:02x}", fmt::join(secret, ""));
}

}  // namespace

Visits::Visits(const Env& env, Entrance entrance) : env_(env), entrance_(std::move(entrance)) {
  if (entrance_.kind == Entrance::Kind::open) {
    anonymous_ = std::make_shared<Visit>(env_, entrance_.client);
  }
}

Result<std::string> Visits::sign_in(const std::string& user, const std::string& password) {
  std::shared_ptr<Visit> visit = TRY(log_in(user, password));
  end_the_expired();
  make_room_for(user);
  const Instant now = env_.clock.now();
  entries_.push_back({new_token(env_.random), std::move(visit), now, now});
  return entries_.back().token;
}

// A user may have a credential for only some of the mechanisms.
Result<std::shared_ptr<Visit>> Visits::log_in(const std::string& user,
                                              const std::string& password) const {
  Error refusal{ErrorCode::security_disabled, "nobody signs in to this console"};
  client::ClientSettings settings = entrance_.client;
  settings.login.user = user;
  settings.login.password = password;
  for (const SaslMechanism mechanism : entrance_.mechanisms) {
    settings.login.mechanism = mechanism;
    auto visit = std::make_shared<Visit>(env_, settings);
    const auto answered = visit->cluster.live_brokers();
    if (answered) return visit;
    refusal = answered.error();
    if (refusal.code != ErrorCode::sasl_authentication_failed) break;
  }
  return refusal;
}

void Visits::sign_out(std::string_view token) {
  std::erase_if(entries_, [&](const Entry& entry) { return is_same_secret(entry.token, token); });
}

std::shared_ptr<Visit> Visits::find(std::string_view token) {
  end_the_expired();
  for (Entry& entry : entries_) {
    if (!is_same_secret(entry.token, token)) continue;
    entry.last_used = env_.clock.now();
    return entry.visit;
  }
  return anonymous_;
}

void Visits::make_room_for(const std::string& user) {
  const auto is_own = [&](const Entry& entry) { return entry.visit->client.login.user == user; };
  std::ranges::sort(entries_, {}, [](const Entry& entry) {
    return std::tie(entry.last_used, entry.began, entry.token);
  });
  if (std::cmp_equal(std::ranges::count_if(entries_, is_own), most_per_user)) {
    entries_.erase(std::ranges::find_if(entries_, is_own));
  } else if (entries_.size() == most) {
    entries_.erase(entries_.begin());
  }
}

void Visits::end_the_expired() {
  const Instant now = env_.clock.now();
  std::erase_if(entries_, [&](const Entry& entry) {
    return now - entry.began >= longest || now - entry.last_used >= longest_pause;
  });
}

}  // namespace reprise::console
