// HTTP/1.1 over our Network, for probes and the console: a whole request in, a whole response out.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "core/env/env.hpp"

namespace reprise::http {

struct Request {
  std::string method;  // HEAD arrives as GET, and the server leaves out the response's body.
  std::string path;    // As it was sent: not percent-decoded.
  std::string query;   // What follows the '?'.
  std::string body;
  std::string host;  // These three headers tell which web page has sent it, if any.
  std::string origin;
  std::string fetch_site;
  std::string cookies;
  std::string content_type;
};

struct Header {
  std::string name;
  std::string value;
};

struct Response {
  unsigned status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::vector<Header> headers;
};

// Runs in its connection's task, and may wait.
using Handler = std::function<Response(const Request&)>;

inline constexpr std::size_t max_header_bytes = 16 * 1024;
inline constexpr std::size_t max_body_bytes = 1024 * 1024;
// One more closes the connection that has waited longest, so idle clients cannot lock a probe out.
inline constexpr std::size_t max_connections = 128;
// For a whole request to arrive, and again for its response to leave.
inline constexpr std::chrono::seconds client_timeout{30};

// Until the task is cancelled.
void serve(const Env& env, Listener& listener, const Handler& handler);

}  // namespace reprise::http
