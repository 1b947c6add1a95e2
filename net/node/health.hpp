#pragma once

#include "net/http/server.hpp"

namespace reprise {

class Broker;

// /health/live and /health/ready. There is no broker yet while the data folder is recovered.
http::Response answer_health(const http::Request& request, const Broker* broker);

}  // namespace reprise
