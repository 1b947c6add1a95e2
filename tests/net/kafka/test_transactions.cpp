#include "tests/net/kafka/test_transactions.hpp"

#include <gtest/gtest.h>

namespace reprise::kafka {
namespace {

std::string name_of_topic(TestWorld& world, const TopicId& id) {
  for (const auto& topic : world.call(wire::MetadataRequest{}).topics) {
    if (topic.id == id) return topic.name.value();
  }
  return "unknown";
}

}  // namespace

TestTransactor::TestTransactor(TestWorld& world, TxnProtocol protocol, std::string id)
    : producer{std::move(id)},
      produce_version(protocol == TxnProtocol::first ? wire::ProduceRequest::enlists_from - 1
                                                     : wire::ProduceRequest::api.versions.newest),
      world_(world),
      protocol_(protocol) {}

NodeId TestTransactor::coordinator() {
  const wire::FindCoordinatorRequest request{
      .key_type = wire::FindCoordinatorRequest::KeyType::transaction,
      .keys = {producer.transactional_id}};
  return world_.call(request).coordinators.at(0).node_id;
}

ErrorCode TestTransactor::init(std::chrono::milliseconds timeout) {
  coordinator();
  return init({producer.transactional_id, static_cast<std::int32_t>(timeout.count())});
}

ErrorCode TestTransactor::init_again() {
  return init({producer.transactional_id, 60'000, producer.id, producer.epoch});
}

ErrorCode TestTransactor::init(const wire::InitProducerIdRequest& request) {
  const wire::InitProducerIdResponse response = world_.call(request);
  if (response.error == ErrorCode::none) become(response.producer_id, response.producer_epoch);
  return response.error;
}

ErrorCode TestTransactor::enlist(const std::string& topic, std::int32_t partition) {
  const wire::AddPartitionsToTxnRequest request{.transactional_id = producer.transactional_id,
                                                .producer_id = producer.id,
                                                .producer_epoch = producer.epoch,
                                                .topics = {{topic, {partition}}}};
  return first_partition(world_.call(request, 3)).error;
}

wire::ProduceRequest TestTransactor::write_request(const TopicId& topic, const std::string& value,
                                                   std::int32_t partition) {
  const ProducerSequence sequence{producer.id, producer.epoch, sequences_[{topic, partition}]++};
  Batch batch = parse_batch(batch_of({value}, Compression::none, sequence)).value();
  batch.header.attributes |= BatchHeader::transactional_bit;
  batch.header.crc = batch.checksum();
  wire::ProduceRequest request = produce_request(topic, batch.encode(), partition);
  request.transactional_id = producer.transactional_id;
  request.topics[0].name = name_of_topic(world_, topic);
  return request;
}

ErrorCode TestTransactor::write(const TopicId& topic, const std::string& value,
                                std::int32_t partition) {
  const ErrorCode error = send(write_request(topic, value, partition), produce_version);
  if (error != ErrorCode::none) --sequences_[{topic, partition}];
  return error;
}

ErrorCode TestTransactor::send(const wire::ProduceRequest& request, Version version) {
  return first_partition(world_.call(request, version)).error;
}

wire::EndTxnRequest TestTransactor::end_request(bool commits) const {
  return {producer.transactional_id, producer.id, producer.epoch, commits};
}

ErrorCode TestTransactor::end(bool commits) {
  const wire::EndTxnResponse response =
      world_.call(end_request(commits), protocol_ == TxnProtocol::first ? 4 : 5);
  if (response.producer_id.known()) become(response.producer_id, response.producer_epoch);
  return response.error;
}

wire::DescribeTransactionsResponse::Transaction TestTransactor::describe() {
  const wire::DescribeTransactionsRequest request{{producer.transactional_id}};
  return world_.call(request).transactions.at(0);
}

void TestTransactor::become(ProducerId id, ProducerEpoch epoch) {
  producer.id = id;
  producer.epoch = epoch;
  sequences_.clear();
}

wire::FetchResponse::Partition fetch_committed(TestWorld& world, const TopicId& topic, Offset from,
                                               std::int32_t partition) {
  wire::FetchRequest request = fetch_request(topic, from, partition);
  request.isolation = wire::Isolation::read_committed;
  return first_partition(world.call(request));
}

std::vector<std::string> committed_values(TestWorld& world, const TopicId& topic,
                                          std::int32_t partition) {
  world.world().run_for(std::chrono::milliseconds{500});
  std::vector<std::string> values;
  for (Offset next{0};;) {
    const wire::FetchResponse::Partition fetched = fetch_committed(world, topic, next, partition);
    EXPECT_EQ(fetched.error, ErrorCode::none);
    const std::vector<Batch> batches = batches_in(fetched.records);
    if (batches.empty()) return values;

    std::multimap<Offset, ProducerId> aborts;
    for (const auto& [id, first] : fetched.aborted_transactions.value()) aborts.emplace(first, id);
    std::set<ProducerId> aborting;
    for (const Batch& batch : batches) {
      next = batch.header.next_offset();
      while (!aborts.empty() && aborts.begin()->first < next) {
        aborting.insert(aborts.extract(aborts.begin()).mapped());
      }
      if (batch.header.is_control()) aborting.erase(batch.header.producer_id);
      if (batch.header.is_control() || aborting.contains(batch.header.producer_id)) continue;
      values.emplace_back(read_records(batch).value().at(0).value->view());
    }
  }
}

}  // namespace reprise::kafka
