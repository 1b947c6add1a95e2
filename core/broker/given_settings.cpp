#include "core/broker/given_settings.hpp"

#include "core/broker/broker_settings.hpp"
#include "core/metadata/topic_settings.hpp"

namespace reprise {

GivenSettings::GivenSettings(std::span<const SettingAssignment> assignments) {
  for (const auto& [key, value, origin] : assignments) {
    values_[key] = trimmed(value);
    origins_[key] = origin;
  }
}

std::string_view GivenSettings::origin_of(std::string_view key) const {
  const auto origin = origins_.find(key);
  if (origin == origins_.end()) return "the default";
  return origin->second;
}

std::string_view GivenSettings::text(std::string_view key) const {
  if (const auto given = values_.find(key); given != values_.end()) return given->second;
  return find_broker_setting(key).value_or(Setting{}).fallback.value_or("");
}

}  // namespace reprise
