#pragma once

#include <string>
#include <string_view>

#include "core/base/settings.hpp"

namespace reprise {

// The value of sasl.jaas.config: `MODULE required username="alice" password="secret";`
struct JaasEntry {
  std::string module;
  SettingValues options;

  // Empty if it is not given.
  std::string option(std::string_view name) const;
};

// An empty text is an empty entry. An error completes "sasl.jaas.config ...", and repeats nothing
// of the text, which is secret.
Result<JaasEntry> parse_jaas(std::string_view text);

}  // namespace reprise
