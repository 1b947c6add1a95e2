// Byte-rate quotas on one broker. Each client has an account that fills at its quota's rate, up to
// a burst. Traffic is never refused: it overdraws the account, and the client must then wait until
// the debt is paid. The time goes in, and nothing waits.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <utility>

#include "core/access/access_settings.hpp"
#include "core/env/clock.hpp"
#include "core/metadata/access_image.hpp"

namespace reprise::access {

struct Allowance {
  Traffic traffic = Traffic::produce;
  QuotaEntity account;  // Those who share it. Neither name is a fallback.
  std::int64_t bytes_per_second = 0;
};

// By the most specific quota that there is. The user is a principal's name, without its type.
std::optional<Allowance> allowance_of(const AccessImage& image, Traffic traffic,
                                      std::string_view user, std::string_view client_id);

class QuotaMeter {
 public:
  explicit QuotaMeter(const AccessSettings& settings);

  // Returns how long the client must wait now.
  std::chrono::milliseconds charge(const Allowance& allowance, std::size_t bytes, Instant now);
  // What a client that has been quiet may use at once.
  std::int64_t burst(const Allowance& allowance) const;

  std::size_t account_count() const { return accounts_.size(); }

 private:
  struct Account {
    double spent = 0;  // Bytes, not yet earned back at `as_of`.
    Instant as_of;
    double rate = 0;

    double spent_at(Instant now) const;
  };

  void forget_the_quiet(Instant now);

  double burst_seconds_;
  std::map<std::pair<Traffic, QuotaEntity>, Account> accounts_;
  std::size_t sweep_above_ = 0;
};

}  // namespace reprise::access
