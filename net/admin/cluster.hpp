// This folder holds what an operator sees of a cluster, and does to it. It speaks only Kafka's
// protocol, so it serves the command line and the console alike, and Apache Kafka as well.
//
// Each function is for a task, and is one attempt on fresh metadata: after an error that
// may_pass(), call it again. The number of its requests grows with the brokers, not with topics or
// groups.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/client/answers.hpp"
#include "net/client/brokers.hpp"

namespace reprise::admin {

// Whether a broker was away or on the move. Unlike a client, an operator does not wait for a topic
// that is not there.
bool may_pass(ErrorCode code);

// The connections to one cluster, under one login. Any number of tasks may use it at once.
class Cluster {
 public:
  Cluster(const Env& env, client::ClientSettings settings);

  const Env& env() const { return env_; }
  // For a request's own timeout. It runs out a little before ours, so that we hear the reason.
  std::int32_t timeout_ms() const;

  // With no list, about every topic. It creates none.
  Result<wire::MetadataResponse> metadata(const std::optional<std::vector<std::string>>& topics);

  // Both fail with the error of the response as a whole, but not with those of its parts.
  template <class Request>
  Result<typename Request::Response> ask(NodeId broker, const Request& request,
                                         Version newest = client::any_version) {
    const Address address = TRY(address_of(broker));
    std::unique_ptr<client::Session> session = TRY(brokers_.borrow(address));
    auto response = session->call(request, brokers_.request_deadline(), newest);
    brokers_.give_back(address, std::move(session));
    if (response) TRY(client::check_answer(*response));
    return response;
  }

  // At a broker that has just answered. It passes on what is meant for the controller.
  template <class Request>
  Result<typename Request::Response> ask_any(const Request& request) {
    TRY(brokers_.refresh({}));
    auto response = brokers_.call_any(request);
    const Result<void> outcome = response ? client::check_answer(*response) : response.error();
    if (may_pass(outcome.code())) brokers_.turn_to_another();
    if (!outcome) return outcome.error();
    return response;
  }

  // Runs `job` for all of them at once, and returns the first failure.
  Result<void> for_each(const std::vector<NodeId>& brokers,
                        const std::function<Result<void>(NodeId)>& job) const;
  Result<std::vector<NodeId>> live_brokers();

 private:
  Result<Address> address_of(NodeId broker);

  const Env& env_;
  std::chrono::milliseconds request_timeout_;
  client::Brokers brokers_;
};

}  // namespace reprise::admin
