#include "core/ledger/shards.hpp"

#include "core/env/wait.hpp"
#include "core/ledger/internal_topics.hpp"
#include "core/ledger/replay.hpp"

namespace reprise {
namespace {

// Most loads are over sooner than a client would try again.
constexpr std::chrono::milliseconds patience_with_a_load{500};

}  // namespace

// One attempt to load a shard and serve from it. However that ends, the shard is told.
class Shards::Sitting {
 public:
  Sitting(Shards& shards, const std::shared_ptr<Replica>& replica, Tenure& tenure)
      : shards_(shards),
        tenure_(tenure),
        ledger_(std::make_shared<Ledger>(shards.env_, replica, shards.host_.commit_timeout)) {
    tenure.ledger = ledger_;
    tenure.shard = shards.make_(ledger_);
  }
  Sitting(const Sitting&) = delete;
  Sitting& operator=(const Sitting&) = delete;

  ~Sitting() {
    ledger_->replica().observe_markers(nullptr);
    ledger_->close();
    tenure_.shard->on_closed();
    tenure_ = {};
    shards_.changed_.notify();
  }

  Result<void> run() {
    const Env& env = shards_.env_;
    TRY(replay_ledger(env, *ledger_, *tenure_.shard));
    tenure_.shard->on_loaded();
    tenure_.is_loaded = true;
    shards_.changed_.notify();

    Scope timers{env};
    timers.spawn([this] { tenure_.shard->run(); });
    wait(env, ledger_->changed(), [&] { return !ledger_->is_held(); });
    return {};
  }

 private:
  Shards& shards_;
  Tenure& tenure_;
  const std::shared_ptr<Ledger> ledger_;
};

Shards::Shards(const CoordinatorHost& host, std::string_view topic, Make make)
    : host_(host), env_(host.env), topic_(topic), make_(std::move(make)), tasks_(host.env) {}

// Null unless the metadata names this broker as the leader.
std::shared_ptr<Replica> Shards::led_replica(std::int32_t index) const {
  const TopicImage* topic = host_.image.topic(topic_);
  std::shared_ptr<Replica> replica = topic != nullptr ? host_.replica({topic->id, index}) : nullptr;
  return replica && replica->state().leader == host_.peers.self() ? replica : nullptr;
}

void Shards::on_metadata(bool topics_changed) {
  for (const auto& [index, tenure] : tenures_) {
    if (topics_changed && tenure.is_serving()) tenure.shard->on_topics_changed();
  }
  const TopicImage* topic = host_.image.topic(topic_);
  for (std::int32_t index = 0; topic != nullptr && index < std::ssize(topic->partitions); ++index) {
    if (!led_replica(index) || !tenures_.try_emplace(index).second) continue;
    tasks_.spawn([this, index] { hold(index); });
  }
  changed_.notify();
}

// One task has all the epochs of a partition in turn, so they load and unload in their order.
void Shards::hold(std::int32_t index) {
  constexpr std::chrono::seconds between_failed_loads{1};
  while (const std::shared_ptr<Replica> replica = led_replica(index)) {
    const auto can_serve = [&] { return replica->leads() && replica->log()->writable(); };
    wait(env_, replica->changed(), [&] { return can_serve() || led_replica(index) != replica; });
    if (!can_serve()) continue;

    const Result<void> outcome = Sitting{*this, replica, tenures_.at(index)}.run();
    if (outcome || outcome.code() == ErrorCode::not_coordinator) continue;
    if (outcome.code() != ErrorCode::coordinator_load_in_progress) {
      env_.log.error("cannot load {}-{}: {}", topic_, index, outcome.error().message);
      sleep_for(env_, between_failed_loads);
    }
  }
  tenures_.erase(index);
  changed_.notify();
}

Result<std::shared_ptr<Shard>> Shards::shard_at(std::int32_t index) const {
  const auto found = tenures_.find(index);
  if (found == tenures_.end() || !led_replica(index)) {
    return fail(ErrorCode::not_coordinator, "this broker does not lead {}-{}", topic_, index);
  }
  const Tenure& tenure = found->second;
  if (tenure.is_serving()) return tenure.shard;
  if (tenure.shard && !env_.safeguards.guard_against(Safeguard::answer_before_load)) {
    return tenure.shard;
  }
  return fail(ErrorCode::coordinator_load_in_progress, "{}-{} is being loaded", topic_, index);
}

Result<std::shared_ptr<Shard>> Shards::find_shard(std::string_view key) {
  const TopicImage* topic = host_.image.topic(topic_);
  if (topic == nullptr) return fail(ErrorCode::not_coordinator, "{} is not made yet", topic_);
  const std::int32_t index = partition_for_key(key, topic->partitions.size());
  wait_until(env_, changed_, env_.clock.after(patience_with_a_load),
             [&] { return shard_at(index).code() != ErrorCode::coordinator_load_in_progress; });
  return shard_at(index);
}

Result<std::vector<std::shared_ptr<Shard>>> Shards::loaded_shards() const {
  std::vector<std::shared_ptr<Shard>> shards;
  for (const auto& [index, tenure] : tenures_) {
    Result<std::shared_ptr<Shard>> shard = shard_at(index);
    if (shard.code() != ErrorCode::not_coordinator) shards.push_back(TRY(std::move(shard)));
  }
  return shards;
}

std::vector<std::shared_ptr<Shard>> Shards::serving() const {
  std::vector<std::shared_ptr<Shard>> shards;
  for (const auto& [index, tenure] : tenures_) {
    if (tenure.is_serving()) shards.push_back(tenure.shard);
  }
  return shards;
}

Result<std::vector<std::shared_ptr<Shard>>> Shards::all() {
  wait_until(env_, changed_, env_.clock.after(patience_with_a_load),
             [&] { return loaded_shards().ok(); });
  return loaded_shards();
}

}  // namespace reprise
