#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "core/env/env.hpp"
#include "net/client/client_settings.hpp"
#include "net/client/metadata.hpp"
#include "net/client/session.hpp"

namespace reprise::client {

// A client's way to the cluster: its metadata, and the connections for single calls. Any number of
// tasks may call at once. Each call is one attempt.
class Brokers {
 public:
  Brokers(const Env& env, ClientSettings settings) : env_(env), settings_(std::move(settings)) {}

  const Metadata& metadata() const { return metadata_; }
  Result<void> refresh(const std::set<std::string>& topics);

  // A connection for the caller alone.
  Result<std::unique_ptr<Session>> open(NodeId broker);

  template <class Request>
  Result<typename Request::Response> call(NodeId broker, const Request& request) {
    return call_at(TRY(address_of(broker)), request);
  }

  // After a failure, the next such call tries another broker.
  template <class Request>
  Result<typename Request::Response> call_any(const Request& request) {
    auto response = call_at(any_address(), request);
    if (!response) ++turn_;
    return response;
  }

  Instant request_deadline() const { return env_.clock.after(settings_.request_timeout); }
  // How long to pause after so many failures in a row.
  Duration backoff(std::int64_t failures) const;

 private:
  template <class Request>
  Result<typename Request::Response> call_at(const Address& address, const Request& request) {
    std::unique_ptr<Session> session = TRY(borrow(address));
    auto response = session->call(request, request_deadline());
    give_back(address, std::move(session));
    return response;
  }

  Result<Address> address_of(NodeId broker) const;
  Address any_address() const;
  Result<std::unique_ptr<Session>> borrow(const Address& address);
  void give_back(const Address& address, std::unique_ptr<Session> session);

  const Env& env_;
  ClientSettings settings_;
  Metadata metadata_;
  std::multimap<Address, std::unique_ptr<Session>> idle_;
  std::size_t turn_ = 0;
  std::uint64_t refreshes_begun_ = 0;
  std::uint64_t newest_refresh_applied_ = 0;
};

}  // namespace reprise::client
