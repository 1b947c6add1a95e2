// A transactional producer and a reader that speak in bare requests, one at a time.
#pragma once

#include <map>

#include "core/txn/txn_messages.hpp"
#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {

// Its requests go to whichever broker the world now calls, in the newest versions of its protocol.
class TestTransactor {
 public:
  TestTransactor(TestWorld& world, TxnProtocol protocol, std::string id = "billing");

  // The broker that coordinates it.
  NodeId coordinator();
  ErrorCode init(std::chrono::milliseconds timeout = std::chrono::minutes{1});
  // The same, as a producer that says who it has been.
  ErrorCode init_again();
  ErrorCode enlist(const std::string& topic, std::int32_t partition = 0);

  // These move the sequence on.
  wire::ProduceRequest write_request(const TopicId& topic, const std::string& value,
                                     std::int32_t partition = 0);
  ErrorCode write(const TopicId& topic, const std::string& value, std::int32_t partition = 0);
  ErrorCode send(const wire::ProduceRequest& request, Version version);

  ErrorCode commit() { return end(true); }
  ErrorCode abort() { return end(false); }
  wire::EndTxnRequest end_request(bool commits) const;

  wire::DescribeTransactionsResponse::Transaction describe();

  TxnProducer producer;
  // In the first protocol, the last that adds no partition.
  Version produce_version;

 private:
  ErrorCode init(const wire::InitProducerIdRequest& request);
  ErrorCode end(bool commits);
  void become(ProducerId id, ProducerEpoch epoch);

  TestWorld& world_;
  TxnProtocol protocol_;
  std::map<PartitionId, std::int32_t> sequences_;
};

wire::FetchResponse::Partition fetch_committed(TestWorld& world, const TopicId& topic,
                                               Offset from = {0}, std::int32_t partition = 0);
// What a read_committed consumer gets, once the markers that are on their way have landed.
std::vector<std::string> committed_values(TestWorld& world, const TopicId& topic,
                                          std::int32_t partition = 0);

}  // namespace reprise::kafka
