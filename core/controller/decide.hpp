// The controller's judgement: the records that carry out a change to an image, or the reason for
// refusing it. Nothing here waits, and nothing changes.
#pragma once

#include "core/controller/changes.hpp"
#include "core/controller/grounds.hpp"
#include "core/controller/membership.hpp"

namespace reprise {

// What one request may add, as in Kafka, and what the cluster may hold.
constexpr std::int32_t most_partitions_at_once = 10'000;
constexpr std::size_t most_partitions_in_cluster = 100'000;
constexpr std::size_t most_acls_at_once = 10'000;
constexpr std::size_t most_acls_in_cluster = 200'000;
constexpr std::size_t most_users_in_cluster = 100'000;
constexpr std::size_t most_quotas_in_cluster = 100'000;
// For work of the controller's own, in which each partition stands alone.
constexpr std::size_t most_partitions_in_a_round = 1000;

// Copies of a request carry the same id. Once one has been granted, the others do nothing.
Result<Decision> decide(const Grounds& grounds, const Change& change, const Uuid& request = {});

// decide_topics.cpp
Result<Decision> judge(const Grounds& grounds, const CreateTopic& change);
Result<Decision> judge(const Grounds& grounds, const DeleteTopic& change);
Result<Decision> judge(const Grounds& grounds, const AddPartitions& change);
Result<Decision> judge(const Grounds& grounds, const DeleteRecords& change);
Result<const TopicImage*> topic_named(const Image& image, std::string_view name);
Result<PartitionId> partition_named(const Image& image, const TopicPartition& name);

// decide_settings.cpp
Result<Decision> judge(const Grounds& grounds, const EditTopicSettings& change);
Result<Decision> judge(const Grounds& grounds, const EditBrokerSettings& change);
// For a new controller, whose file may differ from the last one's. Each record stands alone.
Decision review_settings(const Grounds& grounds);

// decide_brokers.cpp
Result<Decision> judge(const Grounds& grounds, const RegisterBroker& change);
Result<Decision> judge(const Grounds& grounds, const RetireBroker& change);
Result<Decision> judge(const Grounds& grounds, const ReserveProducerIds& change);
Result<Decision> judge(const Grounds& grounds, const UnregisterBroker& change);
Decision fence(const Grounds& grounds, const NodeList& brokers);
Decision unfence(const Grounds& grounds, NodeId broker);
// The broker, if this is its latest life.
Result<const BrokerImage*> broker_in_epoch(const Image& image, NodeId id, BrokerEpoch epoch);

// decide_isr.cpp
Result<Decision> judge(const Grounds& grounds, const ChangeIsrs& change);
Result<Decision> judge(const Grounds& grounds, const ReportDamage& change);

// decide_leaders.cpp. An unclean election is only found to be possible here: a Survey holds it.
Result<Decision> judge(const Grounds& grounds, const ElectLeader& change);
// Gives a round's worth of partitions back to their preferred replicas.
Decision rebalance(const Grounds& grounds);
NodeList live_among(const Image& image, NodeList brokers);

// decide_reassignment.cpp
Result<Decision> judge(const Grounds& grounds, const Reassign& change);

// decide_access.cpp
Result<Decision> judge(const Grounds& grounds, const CreateAcls& change);
Result<Decision> judge(const Grounds& grounds, const DeleteAcls& change);
Result<Decision> judge(const Grounds& grounds, const EditCredential& change);
Result<Decision> judge(const Grounds& grounds, const EditQuotas& change);

}  // namespace reprise
