#include "net/kafka/apis.hpp"

#include "core/broker/meters.hpp"
#include "net/kafka/doorman.hpp"
#include "net/kafka/handlers.hpp"

namespace reprise::kafka {
namespace {

template <class Request>
Result<void> answer(const Context& context, const wire::RequestFrame& frame,
                    std::vector<Chunk>& reply) {
  const Request request = TRY(wire::decode_request<Request>(frame));
  const wire::Correlation correlation{frame.header.correlation_id, frame.header.version};
  const Instant began = context.env.clock.now();
  const auto response = handle(context, request);
  context.broker.meters().request_times[Request::api.name].add(context.env.clock.now() - began);
  return wire::encode_response<Request>(reply, response, correlation);
}

template <class Request>
constexpr ServedApi served{Request::api, answer<Request>};

// librdkafka before 2.11.1 compresses only if version 0 of Produce is advertised (and for lz4, of
// FindCoordinator). It does not send that version.
constexpr ServedApi api_table[] = {
    {.api = wire::ProduceRequest::api, .advertised_from = 0},
    served<wire::FetchRequest>,
    served<wire::ListOffsetsRequest>,
    served<wire::MetadataRequest>,
    served<wire::OffsetCommitRequest>,
    served<wire::OffsetFetchRequest>,
    served<wire::FindCoordinatorRequest>,
    served<wire::JoinGroupRequest>,
    served<wire::HeartbeatRequest>,
    served<wire::LeaveGroupRequest>,
    served<wire::SyncGroupRequest>,
    served<wire::DescribeGroupsRequest>,
    served<wire::ListGroupsRequest>,
    served<wire::SaslHandshakeRequest>,
    served<wire::ApiVersionsRequest>,
    served<wire::CreateTopicsRequest>,
    served<wire::DeleteTopicsRequest>,
    served<wire::DeleteRecordsRequest>,
    served<wire::InitProducerIdRequest>,
    served<wire::OffsetForLeaderEpochRequest>,
    served<wire::AddPartitionsToTxnRequest>,
    served<wire::AddOffsetsToTxnRequest>,
    served<wire::EndTxnRequest>,
    served<wire::WriteTxnMarkersRequest>,
    served<wire::TxnOffsetCommitRequest>,
    served<wire::DescribeAclsRequest>,
    served<wire::CreateAclsRequest>,
    served<wire::DeleteAclsRequest>,
    served<wire::DescribeConfigsRequest>,
    served<wire::AlterConfigsRequest>,
    served<wire::DescribeLogDirsRequest>,
    served<wire::SaslAuthenticateRequest>,
    served<wire::CreatePartitionsRequest>,
    served<wire::DeleteGroupsRequest>,
    served<wire::ElectLeadersRequest>,
    served<wire::IncrementalAlterConfigsRequest>,
    served<wire::AlterPartitionReassignmentsRequest>,
    served<wire::ListPartitionReassignmentsRequest>,
    served<wire::OffsetDeleteRequest>,
    served<wire::DescribeClientQuotasRequest>,
    served<wire::AlterClientQuotasRequest>,
    served<wire::DescribeUserScramCredentialsRequest>,
    served<wire::AlterUserScramCredentialsRequest>,
    served<wire::DescribeQuorumRequest>,
    served<wire::DescribeClusterRequest>,
    served<wire::DescribeProducersRequest>,
    served<wire::UnregisterBrokerRequest>,
    served<wire::DescribeTransactionsRequest>,
    served<wire::ListTransactionsRequest>,
    served<wire::ConsumerGroupHeartbeatRequest>,
    served<wire::ConsumerGroupDescribeRequest>,
    served<wire::DescribeTopicPartitionsRequest>,
    served<wire::AddRaftVoterRequest>,
    served<wire::RemoveRaftVoterRequest>,
};

}  // namespace

std::span<const ServedApi> served_apis() {
  return api_table;
}

const ServedApi* find_api(std::int16_t key) {
  for (const ServedApi& candidate : api_table) {
    if (candidate.api.key == key) return &candidate;
  }
  return nullptr;
}

Result<void> refuse_api_versions(std::int32_t correlation_id, std::vector<Chunk>& reply) {
  constexpr wire::Api api = wire::ApiVersionsRequest::api;
  const wire::ApiVersionsResponse response{
      .error = ErrorCode::unsupported_version,
      .apis = {{api.key, api.versions.oldest, api.versions.newest}},
  };
  return wire::encode_response<wire::ApiVersionsRequest>(reply, response, {correlation_id, 0});
}

}  // namespace reprise::kafka
