#include "net/http/guard.hpp"

#include <algorithm>

#include "core/base/settings.hpp"

namespace reprise::http {
namespace {

// "[::1]:9644" is "::1". So is "::1", as a setting may have it.
std::string bare_host(std::string_view authority) {
  if (authority.starts_with('[')) return lower_case(authority.substr(1, authority.find(']') - 1));
  const bool has_port = std::ranges::count(authority, ':') == 1;
  return lower_case(has_port ? authority.substr(0, authority.find(':')) : authority);
}

}  // namespace

bool is_for_our_host(const Request& request, std::span<const std::string> other_hosts) {
  if (request.host.empty()) return true;  // No browser leaves it out.
  const std::string host = bare_host(request.host);
  if (host == "localhost" || host == "127.0.0.1" || host == "::1") return true;
  return std::ranges::count(other_hosts, host, bare_host) > 0;
}

// Either scheme will do, because a proxy in front may have ended TLS.
bool is_from_foreign_page(const Request& request) {
  if (request.fetch_site == "cross-site" || request.fetch_site == "same-site") return true;
  if (request.origin.empty()) return false;
  const std::string origin = lower_case(request.origin);
  const std::string host = lower_case(request.host);
  return origin != "http://" + host && origin != "https://" + host;
}

}  // namespace reprise::http
