#include "sim/cluster/recording_consumer.hpp"
#include "sim/cluster/recording_producer.hpp"
#include "sim/cluster/workloads.hpp"

namespace reprise::sim {
namespace {

// No transaction is open during a poll, so none is when partitions are taken away.
void transform_a_poll(RecordingConsumer& consumer, RecordingProducer& producer) {
  const std::vector<RecordingConsumer::Portion> portions = consumer.poll();
  const client::GroupOffsets offsets = consumer.progress();
  if (portions.empty() && offsets.empty()) return;
  const client::GroupMember member = consumer.member();

  const TransactionId transaction = producer.begin_transaction();
  for (const RecordingConsumer::Portion& portion : portions) {
    for (const Entry& entry : portion.entries) producer.send(entry.record);
  }
  consumer.work();
  consumer.note_commit(offsets, transaction);
  producer.send_offsets(offsets, member);
  if (producer.end_transaction()) {
    consumer.note_stored(offsets);
  } else {
    consumer.rewind();
  }
}

}  // namespace

Actor::Part pipeline_part(Cluster& cluster, const PipelinePlan& plan, int index) {
  const auto reading =
      consumer_settings(cluster.client_config(plan.input.config), plan.input.group).value();
  const auto writing = producer_settings(cluster.client_config(plan.output.config)).value();
  return [&cluster, plan, reading, writing, index](const Env& env, Actor& self) {
    while (!self.stop_asked()) {
      RecordingProducer producer{env, cluster, plan.output, writing, index};
      producer.init_transactions(self);
      if (!producer.is_ready()) continue;
      RecordingConsumer consumer{env, cluster, self, plan.input, reading};
      while (consumer.goes_on() && producer.is_ready()) transform_a_poll(consumer, producer);
      consumer.close();
    }
  };
}

}  // namespace reprise::sim
