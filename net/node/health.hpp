#pragma once

#include "net/http/server.hpp"

namespace reprise {

// /health/live and /health/ready.
http::Response answer_health(const http::Request& request, const Result<void>& readiness);

}  // namespace reprise
