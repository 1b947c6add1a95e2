#include "sim/cluster/api_names.hpp"

#include <algorithm>
#include <array>

#include "core/controller/log_ends.hpp"
#include "core/controller/messages.hpp"
#include "core/quorum/messages.hpp"
#include "core/replica/messages.hpp"
#include "core/txn/txn_messages.hpp"
#include "net/kafka/apis.hpp"
#include "net/peer/frames.hpp"

namespace reprise::sim {
namespace {

constexpr std::array peer_apis{QuorumGreeting::api,     AskForVote::api,      FetchMetadata::api,
                               FetchSnapshotPiece::api, AskAboutQuorum::api,  ChangeVoters::api,
                               LogEndsRequest::api,     BrokerHeartbeat::api, ReplicaFetch::api,
                               ReplicaProgress::api,    VouchRequest::api,    MarkersRequest::api};

constexpr auto change_names = std::to_array<std::string_view>(
    {"CreateTopic", "DeleteTopic", "AddPartitions", "EditTopicSettings", "EditBrokerSettings",
     "RegisterBroker", "ReserveProducerIds", "RetireBroker", "ReportDamage", "ChangeIsrs",
     "DeleteRecords", "ElectLeader", "Reassign", "UnregisterBroker", "CreateAcls", "DeleteAcls",
     "EditCredential", "EditQuotas"});
static_assert(change_names.size() == std::variant_size_v<Change>);

// What Peers puts before every request.
struct SkippedEnvelope {
  Uuid cluster;
  NodeId from;
  NodeId to;

  void fields(auto& f) {
    f(cluster);
    f(from);
    f(to);
  }
};

Result<std::string_view> change_name(const Bytes& frame) {
  const wire::RequestFrame framed = TRY(wire::decode_request_header(frame.from(4)));
  Decoder decoder{TRY(peer::body_of(framed)), {.version = framed.header.version, .flexible = true}};
  SkippedEnvelope envelope;
  ChangeRequest request;
  decoder(envelope);
  decoder(request);
  TRY(decoder.status());
  return change_names.at(TRY(decode_change(request.change)).index());
}

}  // namespace

std::string_view api_name(std::int16_t key, std::span<const Bytes> frame) {
  if (key == ChangeRequest::api.key) {
    const Result<std::string_view> name = change_name(join(frame));
    return name ? *name : "";
  }
  if (key >= PeerApi::first_key) {
    const auto* api = std::ranges::find(peer_apis, key, &PeerApi::key);
    return api == peer_apis.end() ? "" : api->name;
  }
  const kafka::ServedApi* served = kafka::find_api(key);
  return served == nullptr ? "" : served->api.name;
}

std::vector<std::string_view> api_names() {
  std::vector<std::string_view> names;
  for (const kafka::ServedApi& served : kafka::served_apis()) names.push_back(served.api.name);
  for (const PeerApi& api : peer_apis) names.push_back(api.name);
  for (const std::string_view name : change_names) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

}  // namespace reprise::sim
