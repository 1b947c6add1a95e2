#include "core/access/security.hpp"

namespace reprise {
namespace {

// In the order of their enums.
constexpr std::array<std::string_view, 4> protocol_names{"PLAINTEXT", "SSL", "SASL_PLAINTEXT",
                                                         "SASL_SSL"};
constexpr std::array<std::string_view, 3> mechanism_names{"PLAIN", "SCRAM-SHA-256",
                                                          "SCRAM-SHA-512"};

template <class Enum>
std::optional<Enum> find_by_name(std::span<const std::string_view> names, std::string_view name) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (lower_case(names[i]) == lower_case(trimmed(name))) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace

std::string_view name_of(SecurityProtocol protocol) {
  return protocol_names.at(static_cast<std::size_t>(protocol));
}

std::string_view name_of(SaslMechanism mechanism) {
  return mechanism_names.at(static_cast<std::size_t>(mechanism));
}

std::optional<SecurityProtocol> parse_security_protocol(std::string_view name) {
  return find_by_name<SecurityProtocol>(protocol_names, name);
}

std::optional<SaslMechanism> parse_sasl_mechanism(std::string_view name) {
  return find_by_name<SaslMechanism>(mechanism_names, name);
}

}  // namespace reprise
