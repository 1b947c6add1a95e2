#include "core/replica/replication.hpp"

#include <algorithm>

#include "core/env/wait.hpp"
#include "core/log/log.hpp"

namespace reprise {

Replication::Replication(const Env& env, Peers& peers, const Image& image, BrokerEpoch epoch,
                         const ReplicationSettings& settings, AskController ask, Headroom& headroom)
    : env_(env),
      peers_(peers),
      image_(image),
      census_(settings.most_producers),
      host_{env,
            peers.self(),
            std::min<std::chrono::milliseconds>(settings.most_lag, std::chrono::years{1}),
            std::bind_front(&Replication::is_live, this),
            headroom,
            census_,
            settings.has_spare_cores},
      fetching_{{peers.self(), epoch}, settings.fetch, headroom},
      followers_(env, peers, std::bind_front(&Replication::find, this)),
      upkeep_(env, fetching_.self, std::bind_front(&Replication::find, this), std::move(ask)),
      tasks_(env) {
  peers.serve<LogEndsRequest>(
      [this](const LogEndsRequest& request) { return tell_log_ends(request); });
  peers.serve<WatermarksRequest>(
      [this](const WatermarksRequest& request) { return tell_watermarks(request); });
  tasks_.spawn([this] { watch_for_lag(); });
}

// The logs go on committing while our tasks unwind.
Replication::~Replication() {
  const Error reason{ErrorCode::not_leader_or_follower, "the broker is stopping"};
  for (const auto& [partition, slot] : slots_) slot.replica->retire(reason);
}

std::shared_ptr<Replica> Replication::find(const PartitionId& partition) const {
  const auto slot = slots_.find(partition);
  return slot == slots_.end() ? nullptr : slot->second.replica;
}

std::vector<std::shared_ptr<Replica>> Replication::all() const {
  std::vector<std::shared_ptr<Replica>> replicas;
  replicas.reserve(slots_.size());
  for (const auto& [partition, slot] : slots_) replicas.push_back(slot.replica);
  return replicas;
}

std::shared_ptr<Replica> Replication::add(const std::shared_ptr<Log>& log,
                                          ProducerId inherited_producers) {
  auto replica = std::make_shared<Replica>(host_, log, inherited_producers);
  const auto [entry, is_new] = slots_.emplace(replica->id(), Slot{replica});
  invariant(is_new, "a broker has one replica of a partition");
  replica->observe([this, slot = &entry->second] { on_change(*slot); });
  return replica;
}

void Replication::remove(const PartitionId& partition, const Error& reason) {
  const auto slot = slots_.find(partition);
  if (slot == slots_.end()) return;
  route(slot->second, {});
  slot->second.replica->retire(reason);
  slots_.erase(slot);
}

void Replication::on_change(Slot& slot) {
  const Replica& replica = *slot.replica;
  upkeep_.on_change(replica);
  if (replica.leads()) followers_.on_change(replica.id());

  if (slot.source != replica.source() || slot.epoch != replica.leader_epoch()) {
    route(slot, replica.source());
  } else if (slot.source.known()) {
    sources_.at(slot.source).fetcher->on_change(replica.id());
  }
}

void Replication::route(Slot& slot, NodeId source) {
  if (slot.source.known()) sources_.at(slot.source).fetcher->drop(slot.replica->id());
  ReplicaFetcher* fetcher = fetcher_from(source);
  slot.source = fetcher != nullptr ? source : NodeId{};
  slot.epoch = slot.replica->leader_epoch();
  if (fetcher != nullptr) fetcher->follow(slot.replica);
}

ReplicaFetcher* Replication::fetcher_from(NodeId leader) {
  if (const auto source = sources_.find(leader); source != sources_.end()) {
    return source->second.fetcher.get();
  }
  const BrokerImage* broker = image_.broker(leader);
  const std::optional<Address> address = broker != nullptr ? broker->peer_address() : std::nullopt;
  if (!address) return nullptr;

  Source& source = sources_[leader];
  source.epoch = broker->epoch;
  source.fetcher = std::make_unique<ReplicaFetcher>(
      env_, fetching_, peers_.link_to({leader, *address}, PeerRole::broker));
  return source.fetcher.get();
}

// A broker in a new life may be at a new address, and the connection to the old may hang.
void Replication::on_brokers_changed() {
  std::vector<std::unique_ptr<ReplicaFetcher>> outdated;
  for (auto source = sources_.begin(); source != sources_.end();) {
    const BrokerImage* broker = image_.broker(source->first);
    if (broker != nullptr && broker->epoch == source->second.epoch) {
      ++source;
    } else {
      outdated.push_back(std::move(source->second.fetcher));
      source = sources_.erase(source);
    }
  }
  for (auto& [partition, slot] : slots_) {
    if (!sources_.contains(slot.source)) slot.source = {};
  }
  for (auto& [partition, slot] : slots_) {
    if (slot.source != slot.replica->source()) route(slot, slot.replica->source());
    slot.replica->review_isr();
  }
}

bool Replication::is_live(NodeId broker, BrokerEpoch epoch) const {
  const BrokerImage* image = image_.broker(broker);
  if (image == nullptr || !image->is_live()) return false;
  return image->epoch == epoch || !env_.safeguards.guard_against(Safeguard::stale_broker_epoch);
}

void Replication::set_throttles(const ThrottleRates& rates) {
  followers_.throttle().set_rate(rates.leader, env_.clock.now());
  fetching_.throttle.set_rate(rates.follower, env_.clock.now());
}

void Replication::expire(std::chrono::milliseconds producer_lifetime) {
  recount_producers();
  const std::chrono::milliseconds lifetime = census_.lifetime(producer_lifetime);
  for (const auto& [partition, slot] : slots_) slot.replica->expire(lifetime);
  recount_producers();
}

void Replication::recount_producers() {
  std::int64_t count = 0;
  for (const auto& [partition, slot] : slots_) {
    count += std::ssize(slot.replica->log()->producers().all());
  }
  census_.recount(count);
}

void Replication::watch_for_lag() {
  const Duration interval = std::max<Duration>(host_.most_lag / 4, std::chrono::milliseconds{10});
  for (;;) {
    sleep_for(env_, interval);
    for (const auto& [partition, slot] : slots_) slot.replica->review_isr();
  }
}

LogEndsRequest::Response Replication::tell_log_ends(const LogEndsRequest& request) const {
  LogEndsRequest::Response response{fetching_.self.epoch};
  for (const LogEndsRequest::Partition& asked : request.partitions) {
    const std::shared_ptr<Replica> replica = find(asked.id);
    response.ends.push_back(replica ? replica->log_end(asked.leaderless_epoch) : LogEnd{});
  }
  return response;
}

WatermarksRequest::Response Replication::tell_watermarks(const WatermarksRequest& request) const {
  WatermarksRequest::Response response;
  for (const PartitionId& partition : request.partitions) {
    const std::shared_ptr<Replica> replica = find(partition);
    const bool is_sure = replica && replica->check_watermark_is_current();
    response.high_watermarks.push_back(is_sure ? replica->high_watermark() : Offset{});
  }
  return response;
}

}  // namespace reprise
