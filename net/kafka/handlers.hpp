// One handler for each API, in a file named for it or its family. A handler runs in its
// connection's task and may wait. Produce, which is answered later, is in produce.hpp.
#pragma once

#include "net/kafka/context.hpp"
#include "net/wire/messages.hpp"

namespace reprise::kafka {

wire::AddOffsetsToTxnRequest::Response handle(const Context& context,
                                              const wire::AddOffsetsToTxnRequest& request);
wire::AddPartitionsToTxnRequest::Response handle(const Context& context,
                                                 const wire::AddPartitionsToTxnRequest& request);
wire::AddRaftVoterRequest::Response handle(const Context& context,
                                           const wire::AddRaftVoterRequest& request);
wire::AlterClientQuotasRequest::Response handle(const Context& context,
                                                const wire::AlterClientQuotasRequest& request);
wire::AlterConfigsRequest::Response handle(const Context& context,
                                           const wire::AlterConfigsRequest& request);
wire::AlterPartitionReassignmentsRequest::Response handle(
    const Context& context, const wire::AlterPartitionReassignmentsRequest& request);
wire::AlterUserScramCredentialsRequest::Response handle(
    const Context& context, const wire::AlterUserScramCredentialsRequest& request);
wire::ApiVersionsRequest::Response handle(const Context& context,
                                          const wire::ApiVersionsRequest& request);
wire::ConsumerGroupDescribeRequest::Response handle(
    const Context& context, const wire::ConsumerGroupDescribeRequest& request);
wire::ConsumerGroupHeartbeatRequest::Response handle(
    const Context& context, const wire::ConsumerGroupHeartbeatRequest& request);
wire::CreateAclsRequest::Response handle(const Context& context,
                                         const wire::CreateAclsRequest& request);
wire::CreatePartitionsRequest::Response handle(const Context& context,
                                               const wire::CreatePartitionsRequest& request);
wire::CreateTopicsRequest::Response handle(const Context& context,
                                           const wire::CreateTopicsRequest& request);
wire::DeleteAclsRequest::Response handle(const Context& context,
                                         const wire::DeleteAclsRequest& request);
wire::DeleteGroupsRequest::Response handle(const Context& context,
                                           const wire::DeleteGroupsRequest& request);
wire::DeleteRecordsRequest::Response handle(const Context& context,
                                            const wire::DeleteRecordsRequest& request);
wire::DeleteTopicsRequest::Response handle(const Context& context,
                                           const wire::DeleteTopicsRequest& request);
wire::DescribeAclsRequest::Response handle(const Context& context,
                                           const wire::DescribeAclsRequest& request);
wire::DescribeClientQuotasRequest::Response handle(
    const Context& context, const wire::DescribeClientQuotasRequest& request);
wire::DescribeClusterRequest::Response handle(const Context& context,
                                              const wire::DescribeClusterRequest& request);
wire::DescribeConfigsRequest::Response handle(const Context& context,
                                              const wire::DescribeConfigsRequest& request);
wire::DescribeGroupsRequest::Response handle(const Context& context,
                                             const wire::DescribeGroupsRequest& request);
wire::DescribeLogDirsRequest::Response handle(const Context& context,
                                              const wire::DescribeLogDirsRequest& request);
wire::DescribeProducersRequest::Response handle(const Context& context,
                                                const wire::DescribeProducersRequest& request);
wire::DescribeQuorumRequest::Response handle(const Context& context,
                                             const wire::DescribeQuorumRequest& request);
wire::DescribeTopicPartitionsRequest::Response handle(
    const Context& context, const wire::DescribeTopicPartitionsRequest& request);
wire::DescribeTransactionsRequest::Response handle(
    const Context& context, const wire::DescribeTransactionsRequest& request);
wire::DescribeUserScramCredentialsRequest::Response handle(
    const Context& context, const wire::DescribeUserScramCredentialsRequest& request);
wire::ElectLeadersRequest::Response handle(const Context& context,
                                           const wire::ElectLeadersRequest& request);
wire::EndTxnRequest::Response handle(const Context& context, const wire::EndTxnRequest& request);
wire::FetchRequest::Response handle(const Context& context, const wire::FetchRequest& request);
wire::FindCoordinatorRequest::Response handle(const Context& context,
                                              const wire::FindCoordinatorRequest& request);
wire::HeartbeatRequest::Response handle(const Context& context,
                                        const wire::HeartbeatRequest& request);
wire::IncrementalAlterConfigsRequest::Response handle(
    const Context& context, const wire::IncrementalAlterConfigsRequest& request);
wire::InitProducerIdRequest::Response handle(const Context& context,
                                             const wire::InitProducerIdRequest& request);
wire::JoinGroupRequest::Response handle(const Context& context,
                                        const wire::JoinGroupRequest& request);
wire::LeaveGroupRequest::Response handle(const Context& context,
                                         const wire::LeaveGroupRequest& request);
wire::ListGroupsRequest::Response handle(const Context& context,
                                         const wire::ListGroupsRequest& request);
wire::ListOffsetsRequest::Response handle(const Context& context,
                                          const wire::ListOffsetsRequest& request);
wire::ListPartitionReassignmentsRequest::Response handle(
    const Context& context, const wire::ListPartitionReassignmentsRequest& request);
wire::ListTransactionsRequest::Response handle(const Context& context,
                                               const wire::ListTransactionsRequest& request);
wire::MetadataRequest::Response handle(const Context& context,
                                       const wire::MetadataRequest& request);
wire::OffsetCommitRequest::Response handle(const Context& context,
                                           const wire::OffsetCommitRequest& request);
wire::OffsetDeleteRequest::Response handle(const Context& context,
                                           const wire::OffsetDeleteRequest& request);
wire::OffsetFetchRequest::Response handle(const Context& context,
                                          const wire::OffsetFetchRequest& request);
wire::OffsetForLeaderEpochRequest::Response handle(
    const Context& context, const wire::OffsetForLeaderEpochRequest& request);
wire::RemoveRaftVoterRequest::Response handle(const Context& context,
                                              const wire::RemoveRaftVoterRequest& request);
wire::SyncGroupRequest::Response handle(const Context& context,
                                        const wire::SyncGroupRequest& request);
wire::TxnOffsetCommitRequest::Response handle(const Context& context,
                                              const wire::TxnOffsetCommitRequest& request);
wire::UnregisterBrokerRequest::Response handle(const Context& context,
                                               const wire::UnregisterBrokerRequest& request);
wire::WriteTxnMarkersRequest::Response handle(const Context& context,
                                              const wire::WriteTxnMarkersRequest& request);

}  // namespace reprise::kafka
