#pragma once

#include <string>
#include <string_view>

#include "core/base/result.hpp"

namespace reprise {

// ssl.principal.mapping.rules is a list of DEFAULT and RULE:PATTERN/REPLACEMENT/, the latter
// perhaps with L or U for the case of the result. An error completes a sentence about the setting.
Result<void> check_principal_rules(std::string_view rules);

// The user that a certificate's subject stands for, by the first rule that matches all of it. Fails
// with sasl_authentication_failed if none does.
Result<std::string> user_of_subject(std::string_view rules, const std::string& subject);

}  // namespace reprise
