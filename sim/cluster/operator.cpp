#include "sim/cluster/operator.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/metadata/topic_settings.hpp"
#include "net/client/persist.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;

Error not_yet(std::string message) {
  return {ErrorCode::leader_not_available, std::move(message)};
}

// Brokers that are missing now will come.
template <class T>
Result<T> expecting_brokers(Result<T> result) {
  if (result.code() != ErrorCode::invalid_replication_factor) return result;
  return not_yet(result.error().message);
}

template <class T>
void lower_to(std::optional<T>& limit, T value) {
  if (value >= T{0}) limit = std::min(limit.value_or(value), value);
}

}  // namespace

Operator::Operator(Cluster& cluster, const Plan& plan)
    : cluster_(cluster),
      history_(cluster.history()),
      broker_config_(plan.config),
      guarded_topics_(guarded_topics(plan)) {
  for (const TopicPlan& topic : plan.topics) topics_[topic.name].plan = topic;
  cluster.world().machine("operator").boot([this](const Env& env) { work(env); });
}

void Operator::submit(const Fault& fault) {
  healed_ = false;
  jobs_.push_back(fault);
  job_submitted_.notify();
}

void Operator::heal() {
  healed_ = true;
  if (must_lift_quota()) job_submitted_.notify();
}

void Operator::work(const Env& env) {
  const SettingValues config = cluster_.client_config({{"request.timeout.ms", "3000"}});
  const client::ClientSettings settings = client::load_admin_settings(config).value();
  client::Admin admin{env, settings};
  Warden warden{env, cluster_, settings};
  env_ = &env;
  admin_ = &admin;
  warden_ = &warden;

  const auto note_refusal = [&](const Result<void>& outcome) {
    if (!outcome) cluster_.note("the operator is refused: " + outcome.error().message);
  };
  await_brokers();
  note_refusal(warden.guard(guarded_topics_));
  for (auto& [name, topic] : topics_) note_refusal(create(topic));
  created_ = true;
  const auto has_job = [&] { return !jobs_.empty() || must_lift_quota(); };
  while (true) {
    while (watches_moves_ && !wait_until(env, job_submitted_, env.clock.after(250ms), has_job)) {
      if (look_after_moves()) watches_moves_ = false;
    }
    wait(env, job_submitted_, has_job);
    if (jobs_.empty()) {
      note_refusal(warden.lift_quota());
      has_set_quota_ = false;
      continue;
    }
    note_refusal(carry_out(jobs_.front()));
    jobs_.pop_front();
  }
}

// Replicas go only to brokers that have registered, so those that were started get a while for
// that.
void Operator::await_brokers() {
  const auto all_registered = [&] {
    for (NodeId id{1}; id.value <= cluster_.shape().brokers; id = id.next()) {
      if (cluster_.node(id).lives() > 0 && cluster_.image().broker(id) == nullptr) return false;
    }
    return true;
  };
  const Instant deadline = env_->clock.after(10s);
  while (!all_registered() && env_->clock.now() < deadline) sleep_for(*env_, 20ms);
}

Result<void> Operator::carry_out(const Fault& fault) {
  if (fault.kind == FaultKind::alter_access) {
    if (fault.bandwidth) has_set_quota_ = true;
    return warden_->alter(fault);
  }
  Topic& topic = topics_.at(fault.topic);
  TRY(client::persist(*env_, [&] { return confirm(topic); }));
  if (fault.kind == FaultKind::add_partitions) {
    cluster_.note(fmt::format("the operator adds partitions to {}", fault.topic));
    return grow(topic, topic.plan.partitions + fault.count.value_or(1));
  }
  if (fault.kind == FaultKind::recreate_topic) return recreate(topic);
  if (fault.kind == FaultKind::alter_config) return alter(topic, fault.config);
  if (fault.kind == FaultKind::elect) return elect(topic, fault);
  if (fault.kind == FaultKind::reassign) {
    return fault.cancel ? cancel_moves(topic, fault) : reassign(topic, fault);
  }
  for (const TopicPartition& partition : partitions_of(topic, fault)) {
    TRY(client::persist(*env_, [&] { return trim(topic, partition.partition, fault.percent); }));
  }
  return {};
}

std::vector<TopicPartition> Operator::partitions_of(const Topic& topic, const Fault& fault) {
  std::vector<TopicPartition> partitions;
  for (std::int32_t index = 0; index < topic.plan.partitions; ++index) {
    if (fault.partition.value_or(index) == index) partitions.push_back({topic.plan.name, index});
  }
  return partitions;
}

// Deleting or growing a topic would hide that it had been lost, or had shrunk.
Result<void> Operator::confirm(const Topic& topic) {
  const client::TopicLayout layout = TRY(describe(topic));
  if (layout.id == topic.key.id && layout.partitions() >= topic.plan.partitions) return {};
  return not_yet("the topic is not as it was left");
}

Result<void> Operator::create(Topic& topic) {
  allow_retention(topic.plan);
  const client::NewTopic wish{topic.plan.name, static_cast<std::int32_t>(topic.plan.partitions),
                              static_cast<std::int16_t>(topic.plan.replicas.value_or(-1)),
                              topic.plan.config};
  const Result<TopicId> id =
      client::persist(*env_, [&] { return expecting_brokers(admin_->create_topic(wish)); });
  TRY(done_if(ErrorCode::topic_already_exists, id));
  if (id) {
    topic.key = {wish.name, *id};
    history_.topics[topic.key].partitions_acknowledged = wish.partitions;
    return {};
  }
  // An earlier request made it, perhaps one from before partitions were added.
  const auto find_new_id = [&]() -> Result<TopicId> {
    const TopicId shown = TRY(describe(topic)).id;
    if (shown == topic.key.id) return not_yet("the broker still shows the deleted topic");
    return shown;
  };
  topic.key = {wish.name, TRY(client::persist(*env_, find_new_id))};
  return grow(topic, wish.partitions);
}

Result<void> Operator::grow(Topic& topic, std::int64_t partitions) {
  const auto count = static_cast<std::int32_t>(partitions);
  const Result<void> grown = client::persist(
      *env_, [&] { return expecting_brokers(admin_->create_partitions(topic.key.name, count)); });
  // The refusal is the same if it has them already, which the broker that we ask may learn late.
  if (grown.code() == ErrorCode::invalid_partitions) {
    const auto has_them = [&]() -> Result<void> {
      if (TRY(describe(topic)).partitions() >= count) return {};
      return not_yet(grown.error().message);
    };
    TRY(client::persist(*env_, env_->clock.after(20s), has_them));
  } else if (!grown) {
    return grown.error();
  }
  topic.plan.partitions = count;
  history_.topics[topic.key].partitions_acknowledged = count;
  return {};
}

Result<void> Operator::recreate(Topic& topic) {
  cluster_.note(fmt::format("the operator deletes {}, to create it again", topic.key.name));
  TopicHistory& old = history_.topics[topic.key];
  old.deletion_asked = true;
  Result<void> deleted = client::persist(*env_, [&] {
    return done_if(ErrorCode::unknown_topic_id, admin_->delete_topic(topic.key.name, topic.key.id));
  });
  if (!deleted) {
    old.deletion_asked = false;
    return deleted;
  }
  old.deleted_at = cluster_.world().now();
  const TopicKey old_key = topic.key;
  TRY(create(topic));

  // DeleteRecords knows a topic only by name, so one that is still on its way may hit the new one.
  for (const Trim& asked : std::vector{history_.trims}) {
    if (asked.topic != old_key || asked.acknowledged_at) continue;
    history_.trims.push_back({topic.key, asked.partition, asked.below, asked.asked_at});
  }
  return {};
}

Result<void> Operator::trim(const Topic& topic, std::int32_t index, std::int64_t percent) {
  const TopicPartition partition{topic.key.name, index};
  const Offset start = TRY(admin_->earliest_offset(partition));
  const Offset end = TRY(admin_->latest_offset(partition));
  const Offset below = start + (end - start) * percent / 100;
  cluster_.note(fmt::format("the operator trims {} below offset {}", to_string(partition), below));

  history_.trims.push_back({topic.key, index, below, cluster_.world().now()});
  TRY(admin_->delete_records(partition, below));
  history_.trims.back().acknowledged_at = cluster_.world().now();
  return {};
}

Result<void> Operator::alter(Topic& topic, const SettingValues& config) {
  for (const auto& [name, value] : config) {
    cluster_.note(fmt::format("the operator sets {}={} for {}", name, value, topic.key.name));
    topic.plan.config[name] = value;
  }
  allow_retention(topic.plan);
  return client::persist(*env_, [&] { return admin_->set_topic_config(topic.key.name, config); });
}

Result<client::TopicLayout> Operator::describe(const Topic& topic) {
  return client::persist(*env_, [&] { return admin_->describe_topic(topic.plan.name); });
}

void Operator::allow_retention(const TopicPlan& topic) {
  const SettingValues none;
  const TopicSettings settings =
      resolve_topic_settings(SettingLayers{topic.config, none, none, broker_config_});
  Retention& retention = history_.retention[topic.name];
  if (settings.compacts()) lower_to(retention.tombstone_time, settings.delete_retention);
  if (!settings.deletes()) return;
  lower_to(retention.time, settings.retention_ms);
  lower_to(retention.bytes, settings.retention_bytes);
}

}  // namespace reprise::sim
