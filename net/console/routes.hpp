// What a visitor can ask of the cluster. docs/console.md describes each route.
#pragma once

#include <span>
#include <string_view>

#include "net/console/visits.hpp"
#include "net/http/server.hpp"

namespace reprise::console {

enum class Effect { reads, writes };

struct Route {
  std::string_view method;
  std::string_view name;  // What follows /api/v1/.
  Effect effect = Effect::reads;
  Result<http::Response> (*answer)(Visit&, const http::Request&) = nullptr;
};

std::span<const Route> routes();

http::Response json_response(std::string document);

}  // namespace reprise::console
