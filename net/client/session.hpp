#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "net/client/client_settings.hpp"
#include "net/wire/api_versions.hpp"
#include "net/wire/channel.hpp"

namespace reprise::client {

constexpr Version any_version = Versions{}.newest;

// A connection to one broker, on which each request goes in the newest version that both know,
// up to `newest`. Pipelining and failures are as for wire::Channel.
class Session {
 public:
  static Result<std::unique_ptr<Session>> open(const Env& env, const Address& address,
                                               const ClientSettings& settings);

  explicit Session(wire::Channel channel) : channel_(std::move(channel)) {}

  template <class Request>
  Result<wire::Ticket<Request>> send(const Request& request, Instant deadline,
                                     Version newest = any_version) {
    return channel_.send(request, TRY(version_of(Request::api, newest)), deadline);
  }

  template <class Request>
  Result<typename Request::Response> receive(wire::Ticket<Request> ticket, Instant deadline) {
    return channel_.receive(ticket, deadline);
  }

  template <class Request>
  Result<typename Request::Response> call(const Request& request, Instant deadline,
                                          Version newest = any_version) {
    return channel_.call(request, TRY(version_of(Request::api, newest)), deadline);
  }

  void close() { channel_.close(); }
  bool is_open() const { return channel_.is_open(); }
  // Whether its login is about to run out, after which the broker would close it.
  bool is_stale_at(Instant now) const { return now >= stale_at_; }

 private:
  Result<Version> version_of(const wire::Api& api, Version limit) const;

  wire::Channel channel_;
  std::vector<wire::ApiVersionsResponse::Range> served_;
  Instant stale_at_ = Instant::max();
};

}  // namespace reprise::client
