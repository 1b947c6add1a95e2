// The named values that a request carries outside its body. Of two by one name, the first counts.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "net/http/server.hpp"

namespace reprise::http {

// Decoded as a browser would: '+' is a space, and a '%' without two digits stands for itself.
std::optional<std::string> query_parameter(const Request& request, std::string_view name);

std::optional<std::string> cookie(const Request& request, std::string_view name);

}  // namespace reprise::http
