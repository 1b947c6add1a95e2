#include "sim/cluster/warden.hpp"

#include <fmt/core.h>

#include "net/client/persist.hpp"
#include "net/wire/acls.hpp"
#include "net/wire/client_quotas.hpp"
#include "net/wire/produce.hpp"
#include "net/wire/scram_credentials.hpp"

namespace reprise::sim {
namespace {

Acl barring_the_intruder(const std::string& topic, PatternType pattern) {
  return {.name = topic,
          .pattern = pattern,
          .principal = std::string{every_user},
          .host = std::string{intruder_name},
          .permission = Permission::deny};
}

Acl admitting_a_guest(std::int64_t number) {
  return {.name = "guest-room", .principal = fmt::format("User:guest-{}", number)};
}

// What the broker has let the intruder do, if anything.
Result<std::optional<std::string>> try_the_door(const Env& env, const Address& address,
                                                const client::ClientSettings& settings,
                                                const std::string& topic) {
  const auto session = TRY(client::Session::open(env, address, settings));
  const Instant deadline = env.clock.after(settings.request_timeout);
  const wire::MetadataResponse all = TRY(session->call(wire::MetadataRequest{}, deadline));
  if (std::ranges::count(all.topics, topic, &wire::MetadataResponse::Topic::name) > 0) return "see";

  const wire::ProduceRequest write{.acks = 1, .topics = {{.name = topic, .partitions = {{}}}}};
  const wire::ProduceResponse written =
      TRY(session->call(write, deadline, wire::ProduceRequest::topic_ids_from - 1));
  const ErrorCode error = written.topics.at(0).partitions.at(0).error;
  if (error == ErrorCode::topic_authorization_failed) env.probes.reached("an ACL refuses a write");
  const bool is_kept_out = error == ErrorCode::topic_authorization_failed ||
                           error == ErrorCode::unknown_topic_or_partition;
  if (is_kept_out) return std::nullopt;
  return "write to";
}

}  // namespace

std::set<std::string> guarded_topics(const Plan& plan) {
  std::set<std::string> topics;
  for (const Fault& fault : plan.faults) {
    if (fault.kind == FaultKind::alter_access) topics.insert(fault.topic);
  }
  return topics;
}

SettingValues broker_config_of(const Plan& plan) {
  SettingValues config = plan.config;
  if (guarded_topics(plan).empty()) return config;
  config.emplace("authorizer.class.name", "StandardAuthorizer");
  config.emplace("allow.everyone.if.no.acl.found", "true");
  config.emplace("quota.window.num", "2");
  return config;
}

template <class Request>
Result<void> Warden::insist_on(const Request& request) {
  return client::persist(env_, [&]() -> Result<void> {
    const auto response = brokers_.call_any(request);
    const ErrorCode error = response ? response->outcomes.at(0).error : response.code();
    if (error == ErrorCode::none) return {};
    brokers_.turn_to_another();
    return fail(error, "{} fails with {}", Request::api.name, name_of(error));
  });
}

Result<void> Warden::guard(const std::set<std::string>& topics) {
  if (topics.empty()) return {};
  wire::CreateAclsRequest request;
  request.acls.push_back({.name = std::string{acl_wildcard}, .principal = std::string{every_user}});
  for (const std::string& topic : topics) {
    request.acls.push_back(barring_the_intruder(topic, PatternType::literal));
  }
  return insist_on(request);
}

// Nothing that is deleted is ever added again, so a request that comes late does no harm.
Result<void> Warden::alter(const Fault& fault) {
  cluster_.note(fmt::format("the operator replaces the ACLs of {}, and a credential", fault.topic));
  TRY(replace({barring_the_intruder(fault.topic, PatternType::prefixed)},
              barring_the_intruder(fault.topic, PatternType::literal)));
  ++alterations_;
  TRY(replace({admitting_a_guest(alterations_)}, admitting_a_guest(alterations_ - 1)));
  TRY(set_credential("guest"));
  if (!fault.bandwidth) return {};
  cluster_.note(fmt::format("the operator holds clients to {} bytes a second", *fault.bandwidth));
  return set_quota(fault.bandwidth);
}

Result<void> Warden::replace(std::vector<Acl> added, const Acl& removed) {
  TRY(insist_on(wire::CreateAclsRequest{std::move(added)}));
  const auto& [type, name, pattern, principal, host, operation, permission] = removed;
  return insist_on(
      wire::DeleteAclsRequest{{{type, name, pattern, principal, host, operation, permission}}});
}

// Nobody logs in with it, so any bytes do for the salted password.
Result<void> Warden::set_credential(const std::string& user) {
  const Bytes secret{fmt::format("{:032}", alterations_)};
  return insist_on(wire::AlterUserScramCredentialsRequest{
      .upsertions = {{user, ScramMechanism::sha256, 4096, secret, secret}}});
}

Result<void> Warden::set_quota(std::optional<std::int64_t> bytes_a_second) {
  wire::AlterClientQuotasRequest::Entry entry{{{std::string{wire::client_entity}}}};
  for (const std::string_view key : {wire::producer_byte_rate, wire::consumer_byte_rate}) {
    entry.edits.push_back(
        {std::string{key}, static_cast<double>(bytes_a_second.value_or(0)), !bytes_a_second});
  }
  return insist_on(wire::AlterClientQuotasRequest{{entry}});
}

Actor::Part intruder_part(Cluster& cluster, std::set<std::string> topics) {
  const SettingValues config = cluster.client_config(
      {{"request.timeout.ms", "2000"}, {"socket.connection.setup.timeout.ms", "1000"}});
  const client::ClientSettings settings = client::load_admin_settings(config).value();
  return [&cluster, topics = std::move(topics), settings](const Env& env, Actor& self) {
    const std::vector<Address>& brokers = settings.bootstrap_servers;
    for (std::size_t turn = 0; self.pause(env, std::chrono::milliseconds{500}); ++turn) {
      const Address& broker = brokers[turn % brokers.size()];
      for (const std::string& topic : topics) {
        const auto allowed = try_the_door(env, broker, settings, topic);
        if (!allowed || !*allowed) continue;
        cluster.history().breaches.push_back(
            {cluster.world().now(),
             fmt::format("{} lets the intruder {} {}", broker.host, **allowed, topic)});
      }
    }
  };
}

}  // namespace reprise::sim
