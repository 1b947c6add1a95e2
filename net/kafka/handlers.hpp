// One handler for each API, in a file named for it or its family. A handler runs in its
// connection's task and may wait. Produce, which is answered later, is in produce.hpp.
#pragma once

#include "net/kafka/context.hpp"
#include "net/wire/messages.hpp"

namespace reprise::kafka {

wire::VoterChangeResponse handle(const Context& context, const wire::AddRaftVoterRequest& request);
wire::AlterConfigsResponse handle(const Context& context, const wire::AlterConfigsRequest& request);
wire::AlterPartitionReassignmentsResponse handle(
    const Context& context, const wire::AlterPartitionReassignmentsRequest& request);
wire::ApiVersionsResponse handle(const Context& context, const wire::ApiVersionsRequest& request);
wire::CreatePartitionsResponse handle(const Context& context,
                                      const wire::CreatePartitionsRequest& request);
wire::CreateTopicsResponse handle(const Context& context, const wire::CreateTopicsRequest& request);
wire::DeleteRecordsResponse handle(const Context& context,
                                   const wire::DeleteRecordsRequest& request);
wire::DeleteTopicsResponse handle(const Context& context, const wire::DeleteTopicsRequest& request);
wire::DescribeClusterResponse handle(const Context& context,
                                     const wire::DescribeClusterRequest& request);
wire::DescribeConfigsResponse handle(const Context& context,
                                     const wire::DescribeConfigsRequest& request);
wire::DescribeLogDirsResponse handle(const Context& context,
                                     const wire::DescribeLogDirsRequest& request);
wire::DescribeQuorumResponse handle(const Context& context,
                                    const wire::DescribeQuorumRequest& request);
wire::ElectLeadersResponse handle(const Context& context, const wire::ElectLeadersRequest& request);
wire::FetchResponse handle(const Context& context, const wire::FetchRequest& request);
wire::FindCoordinatorResponse handle(const Context& context,
                                     const wire::FindCoordinatorRequest& request);
wire::IncrementalAlterConfigsResponse handle(const Context& context,
                                             const wire::IncrementalAlterConfigsRequest& request);
wire::InitProducerIdResponse handle(const Context& context,
                                    const wire::InitProducerIdRequest& request);
wire::ListOffsetsResponse handle(const Context& context, const wire::ListOffsetsRequest& request);
wire::ListPartitionReassignmentsResponse handle(
    const Context& context, const wire::ListPartitionReassignmentsRequest& request);
wire::MetadataResponse handle(const Context& context, const wire::MetadataRequest& request);
wire::OffsetForLeaderEpochResponse handle(const Context& context,
                                          const wire::OffsetForLeaderEpochRequest& request);
wire::VoterChangeResponse handle(const Context& context,
                                 const wire::RemoveRaftVoterRequest& request);

}  // namespace reprise::kafka
