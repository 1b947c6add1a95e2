#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "core/env/env.hpp"
#include "net/client/client_settings.hpp"
#include "net/client/metadata.hpp"
#include "net/client/session.hpp"

namespace reprise::client {

// A client's way to the cluster: its metadata, and the connections for single calls. Any number of
// tasks may call at once. Each call is one attempt.
class Brokers {
 public:
  Brokers(const Env& env, ClientSettings settings);

  // A broker that has been silent for this long is not given up on, but others are asked too.
  static constexpr std::chrono::seconds patience{1};

  const Metadata& metadata() const { return metadata_; }
  Metadata& metadata() { return metadata_; }

  // Both ask one broker after another, beginning with the one that served last. The first is
  // content with any answer that is not plainly out of date. The second is for when the metadata is
  // in doubt: a broker that is cut off repeats what we know, so it goes on until one has news.
  Result<void> refresh(const std::set<std::string>& topics);
  Result<void> seek_news(const std::set<std::string>& topics);
  // As refresh(), about every topic that there is.
  Result<void> refresh_all();
  // The next of those begins with another broker.
  void turn_to_another();
  // The same, but not to this one, unless there is no other.
  void turn_away_from(const Address& suspect);

  // Why the brokers would not let this client in when it last asked them all, if that was not for
  // a passing reason.
  const std::optional<Error>& refusal() const { return refusal_; }
  std::optional<Error> take_refusal() { return std::exchange(refusal_, std::nullopt); }

  // A connection for the caller alone.
  Result<std::unique_ptr<Session>> open(NodeId broker);

  template <class Request>
  Result<typename Request::Response> call(NodeId broker, const Request& request) {
    return call_at(TRY(address_of(broker)), request);
  }

  // At the broker that the metadata last came from.
  template <class Request>
  Result<typename Request::Response> call_any(const Request& request) {
    return call_at(informants().front(), request);
  }

  // For calls on other terms. Give back only a connection on which no answer is outstanding.
  Result<std::unique_ptr<Session>> borrow(const Address& address);
  void give_back(const Address& address, std::unique_ptr<Session> session);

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
  Result<void> ask_around(const wire::MetadataRequest& request, bool needs_news);
  wire::MetadataRequest question_about(const std::set<std::string>& topics) const;
  std::vector<Address> informants() const;

  const Env& env_;
  ClientSettings settings_;
  Metadata metadata_;
  std::multimap<Address, std::unique_ptr<Session>> idle_;
  std::optional<Address> informant_;
  std::optional<Error> refusal_;
};

}  // namespace reprise::client
