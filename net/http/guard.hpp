// Any web page can make a browser call any port that the browser reaches, loopback included. It
// cannot choose the headers that tell of it, so these keep such pages out.
#pragma once

#include <span>
#include <string>

#include "net/http/server.hpp"

namespace reprise::http {

// A page whose owner points its name at our address has our origin, and only that name betrays it.
// The names of loopback are always ours. The port may be any, because it may be forwarded.
bool is_for_our_host(const Request& request, std::span<const std::string> other_hosts);

// From another origin: even another port of the same host.
bool is_from_foreign_page(const Request& request);

}  // namespace reprise::http
