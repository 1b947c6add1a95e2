#include "net/wire/frame.hpp"
#include "net/wire/messages.hpp"

namespace reprise::wire {
namespace {

template <class Message>
Result<Message> get_body(Decoder& decoder) {
  Message message;
  decoder(message);
  TRY(decoder.status());
  return message;
}

}  // namespace

template <class Request>
void Bodies<Request>::put(Encoder& encoder, const Request& request) {
  encoder(request);
}

template <class Request>
void Bodies<Request>::put(Encoder& encoder, const Response& response) {
  encoder(response);
}

template <class Request>
Result<Request> Bodies<Request>::get_request(Decoder decoder) {
  return get_body<Request>(decoder);
}

template <class Request>
Result<typename Request::Response> Bodies<Request>::get_response(Decoder decoder) {
  return get_body<Response>(decoder);
}

template struct Bodies<AddOffsetsToTxnRequest>;
template struct Bodies<AddPartitionsToTxnRequest>;
template struct Bodies<AddRaftVoterRequest>;
template struct Bodies<AlterClientQuotasRequest>;
template struct Bodies<AlterConfigsRequest>;
template struct Bodies<AlterPartitionReassignmentsRequest>;
template struct Bodies<AlterUserScramCredentialsRequest>;
template struct Bodies<ApiVersionsRequest>;
template struct Bodies<ConsumerGroupDescribeRequest>;
template struct Bodies<ConsumerGroupHeartbeatRequest>;
template struct Bodies<CreateAclsRequest>;
template struct Bodies<CreatePartitionsRequest>;
template struct Bodies<CreateTopicsRequest>;
template struct Bodies<DeleteAclsRequest>;
template struct Bodies<DeleteGroupsRequest>;
template struct Bodies<DeleteRecordsRequest>;
template struct Bodies<DeleteTopicsRequest>;
template struct Bodies<DescribeAclsRequest>;
template struct Bodies<DescribeClientQuotasRequest>;
template struct Bodies<DescribeClusterRequest>;
template struct Bodies<DescribeConfigsRequest>;
template struct Bodies<DescribeGroupsRequest>;
template struct Bodies<DescribeLogDirsRequest>;
template struct Bodies<DescribeProducersRequest>;
template struct Bodies<DescribeQuorumRequest>;
template struct Bodies<DescribeTopicPartitionsRequest>;
template struct Bodies<DescribeTransactionsRequest>;
template struct Bodies<DescribeUserScramCredentialsRequest>;
template struct Bodies<ElectLeadersRequest>;
template struct Bodies<EndTxnRequest>;
template struct Bodies<FetchRequest>;
template struct Bodies<FindCoordinatorRequest>;
template struct Bodies<HeartbeatRequest>;
template struct Bodies<IncrementalAlterConfigsRequest>;
template struct Bodies<InitProducerIdRequest>;
template struct Bodies<JoinGroupRequest>;
template struct Bodies<LeaveGroupRequest>;
template struct Bodies<ListGroupsRequest>;
template struct Bodies<ListOffsetsRequest>;
template struct Bodies<ListPartitionReassignmentsRequest>;
template struct Bodies<ListTransactionsRequest>;
template struct Bodies<MetadataRequest>;
template struct Bodies<OffsetCommitRequest>;
template struct Bodies<OffsetDeleteRequest>;
template struct Bodies<OffsetFetchRequest>;
template struct Bodies<OffsetForLeaderEpochRequest>;
template struct Bodies<ProduceRequest>;
template struct Bodies<RemoveRaftVoterRequest>;
template struct Bodies<SaslAuthenticateRequest>;
template struct Bodies<SaslHandshakeRequest>;
template struct Bodies<SyncGroupRequest>;
template struct Bodies<TxnOffsetCommitRequest>;
template struct Bodies<UnregisterBrokerRequest>;
template struct Bodies<WriteTxnMarkersRequest>;

}  // namespace reprise::wire
