#include "net/client/brokers.hpp"

#include <algorithm>
#include <utility>

#include "core/env/scope.hpp"
#include "core/env/wait.hpp"

namespace reprise::client {

// Were it always the first that is listed, that one could mislead every new client: a broker that
// is cut off from its peers goes on telling what it last knew.
Brokers::Brokers(const Env& env, ClientSettings settings)
    : env_(env), settings_(std::move(settings)) {
  const std::vector<Address>& servers = settings_.bootstrap_servers;
  if (servers.size() > 1) informant_ = servers[env_.random.below(servers.size())];
}

Result<void> Brokers::refresh(const std::set<std::string>& topics) {
  return ask_around(question_about(topics), false);
}

Result<void> Brokers::seek_news(const std::set<std::string>& topics) {
  return ask_around(question_about(topics), true);
}

Result<void> Brokers::refresh_all() {
  return ask_around({.allow_auto_topic_creation = false}, false);
}

wire::MetadataRequest Brokers::question_about(const std::set<std::string>& topics) const {
  wire::MetadataRequest request{.allow_auto_topic_creation = settings_.allow_auto_create_topics};
  request.topics.emplace();
  for (const std::string& name : topics) request.topics->push_back({.name = name});
  return request;
}

Result<void> Brokers::ask_around(const wire::MetadataRequest& request, bool needs_news) {
  Result<void> outcome = Error{ErrorCode::request_timed_out, "no broker has answered"};
  bool is_content = false;
  std::size_t unanswered = 0;
  Signal answered;
  const auto ask = [&](const Address& address) {
    const Result<wire::MetadataResponse> response = call_at(address, request);
    --unanswered;
    answered.notify();
    if (!response && !outcome && is_retriable(outcome.code())) outcome = response.error();
    if (!response || is_content) return;
    outcome = {};
    const Comparison comparison = metadata_.apply(*response);
    is_content = !comparison.is_behind && (comparison.has_news || !needs_news);
    if (!comparison.is_behind) informant_ = address;
  };

  Scope askers{env_};
  for (const Address& address : informants()) {
    const std::size_t silent = unanswered++;
    askers.spawn([&ask, address] { ask(address); });
    wait_until(env_, answered, env_.clock.after(patience),
               [&] { return is_content || unanswered <= silent; });
    if (is_content) break;
  }
  wait(env_, answered, [&] { return outcome.ok() || unanswered == 0; });
  refusal_.reset();
  if (!outcome && !is_retriable(outcome.code())) refusal_ = outcome.error();
  return outcome;
}

void Brokers::turn_to_another() {
  const std::vector<Address> choices = informants();
  informant_ = choices[1 % choices.size()];
}

void Brokers::turn_away_from(const Address& suspect) {
  turn_to_another();
  if (informant_ == suspect) turn_to_another();
}

Result<std::unique_ptr<Session>> Brokers::open(NodeId broker) {
  return Session::open(env_, TRY(address_of(broker)), settings_);
}

// The jitter keeps clients that failed together from coming back together.
Duration Brokers::backoff(std::int64_t failures) const {
  const auto doublings = std::clamp<std::int64_t>(failures - 1, 0, 20);
  const Duration pause =
      std::min(settings_.retry_backoff * (1 << doublings), settings_.retry_backoff_max);
  const Duration jittered = pause * env_.random.between(80, 120) / 100;
  return std::max<Duration>(jittered, std::chrono::milliseconds{1});
}

Result<Address> Brokers::address_of(NodeId broker) const {
  const auto found = metadata_.brokers().find(broker);
  if (found != metadata_.brokers().end()) return found->second;
  return fail(ErrorCode::leader_not_available, "broker {} is not in the cluster", broker);
}

// The bootstrap servers stay among the choices, in case every known broker has moved.
std::vector<Address> Brokers::informants() const {
  std::vector<Address> choices = settings_.bootstrap_servers;
  for (const NodeId broker : metadata_.live_brokers()) {
    const Address& address = metadata_.brokers().at(broker);
    if (std::ranges::count(choices, address) == 0) choices.push_back(address);
  }
  if (informant_) std::ranges::rotate(choices, std::ranges::find(choices, *informant_));
  return choices;
}

Result<std::unique_ptr<Session>> Brokers::borrow(const Address& address) {
  const Instant now = env_.clock.now();
  std::erase_if(idle_, [&](const auto& entry) { return entry.second->is_stale_at(now); });
  const auto idle = idle_.lower_bound(address);
  if (idle == idle_.end() || idle->first != address) {
    return Session::open(env_, address, settings_);
  }
  return std::move(idle_.extract(idle).mapped());
}

// What broke one connection to a broker has most likely broken the others.
void Brokers::give_back(const Address& address, std::unique_ptr<Session> session) {
  if (session->is_open()) {
    idle_.emplace(address, std::move(session));
  } else {
    idle_.erase(address);
  }
}

}  // namespace reprise::client
