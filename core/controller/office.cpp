#include "core/controller/office.hpp"

#include "core/controller/decide.hpp"
#include "core/env/scope.hpp"
#include "core/env/wait.hpp"
#include "core/quorum/quorum.hpp"

namespace reprise {
namespace {

bool is_sent_back(const MetadataRecord& record) {
  return std::holds_alternative<ProducerIdsReserved>(record) ||
         std::holds_alternative<TopicSettingsReplaced>(record) ||
         std::holds_alternative<BrokerSettingsReplaced>(record);
}

ChangeRequest::Response response_for(const Result<Decision>& decision) {
  if (!decision) return {.refusal = decision.code(), .reason = decision.error().message};
  ChangeRequest::Response response;
  for (const MetadataRecord& record : *decision) {
    if (is_sent_back(record)) response.records.push_back(encode_metadata_record(record));
  }
  return response;
}

}  // namespace

Office::Office(const Env& env, Quorum& quorum, Peers& peers, const ControllerSettings& settings)
    : env_(env),
      quorum_(quorum),
      peers_(peers),
      settings_(settings),
      epoch_(quorum.epoch()),
      grounds_{image_, settings_.file, env.safeguards, env.random, env.probes},
      leases_(settings.heartbeat_interval, settings.session_timeout) {}

bool Office::is_held() const {
  return quorum_.leads() && quorum_.epoch() == epoch_;
}

Result<void> Office::take() {
  TRY(wait_until_all_is_committed());
  Offset next{0};
  while (next < quorum_.committed()) {
    const CommittedEntries read = TRY(quorum_.read(next));
    if (read.start_afresh) image_ = {};
    for (const Bytes& entry : read.entries) image_.apply(TRY(decode_metadata_record(entry)));
    next = read.next;
  }

  for (const auto& [id, broker] : image_.brokers()) {
    if (broker.is_live()) leases_.inherit(id, env_.clock.now());
    if (broker.status == BrokerStatus::fenced) fenced_at_[id] = next;
  }
  for (const auto& [name, topic] : image_.topics()) {
    for (std::int32_t index = 0; index < std::ssize(topic.partitions); ++index) {
      if (!topic.partitions[index].leader.known()) leaderless_.insert({topic.id, index});
    }
  }
  adopt_settings();
  return {};
}

void Office::adopt_settings() {
  Decision left = review_settings(grounds_);
  while (!left.empty()) {
    const std::size_t count = std::min(left.size(), most_partitions_in_a_round);
    const auto part = left.end() - static_cast<std::ptrdiff_t>(count);
    if (!propose({part, left.end()})) return;
    left.erase(part, left.end());
  }
}

void Office::hold() {
  if (!is_held()) return;
  env_.log.info("this node is the controller, in epoch {}", epoch_);
  Scope duties{env_};
  duties.spawn([this] { watch_leases(); });
  duties.spawn([this] { fill_vacancies(); });
  if (settings_.rebalance_interval.count() > 0) duties.spawn([this] { rebalance_periodically(); });
  wait(env_, quorum_.progress(), [&] { return !is_held(); });
  changed_.notify();
  env_.log.info("this node is no longer the controller");
}

Result<ChangeRequest::Response> Office::answer(const ChangeRequest& request) {
  const Result<Change> change = decode_change(request.change);
  if (!change) return response_for(change.error());
  const Result<Decision> decision = carry_out(*change, request);
  if (decision.code() == ErrorCode::not_controller) return decision.error();

  ChangeRequest::Response response = response_for(decision);
  if (std::holds_alternative<ReserveProducerIds>(*change) &&
      !env_.safeguards.guard_against(Safeguard::producer_id_reused)) {
    return response;
  }
  response.visible_at = TRY(wait_until_all_is_committed());
  return response;
}

Result<Decision> Office::carry_out(const Change& change, const ChangeRequest& request) {
  Decision decision = TRY(decide(grounds_, change, request.id));
  if (request.effect != Effect::apply) return decision;
  TRY(propose(decision));
  const auto* elect = std::get_if<ElectLeader>(&change);
  if (elect != nullptr && elect->election == Election::unclean) {
    TRY(elect_unclean(elect->partition));
  }
  return decision;
}

Result<void> Office::propose(const Decision& decision) {
  if (decision.empty()) return {};
  std::vector<Bytes> entries;
  entries.reserve(decision.size());
  for (const MetadataRecord& record : decision) entries.push_back(encode_metadata_record(record));
  if (const Result<void> proposed = quorum_.propose(epoch_, entries); !proposed) {
    return Error{ErrorCode::not_controller, proposed.error().message};
  }
  for (const MetadataRecord& record : decision) {
    image_.apply(record);
    note(record);
  }
  changed_.notify();
  return {};
}

// Keeps what the office knows beside its image in step with it.
void Office::note(const MetadataRecord& record) {
  if (const auto* partition = std::get_if<PartitionChanged>(&record)) {
    const PartitionId id{partition->topic, partition->index};
    if (partition->state.leader.known()) {
      leaderless_.erase(id);
      return;
    }
    leaderless_.insert(id);
  } else if (const auto* deleted = std::get_if<TopicDeleted>(&record)) {
    std::erase_if(leaderless_, [&](const PartitionId& id) { return id.topic == deleted->topic; });
  } else if (const auto* life = std::get_if<BrokerRegistered>(&record)) {
    env_.log.info("broker {} has registered, in epoch {}", life->id, life->epoch);
    leases_.grant(life->id, env_.clock.now());
  } else if (const auto* broker = std::get_if<BrokerStatusChanged>(&record)) {
    if (broker->status != BrokerStatus::live) leases_.revoke(broker->id);
    if (broker->status == BrokerStatus::fenced) fenced_at_[broker->id] = quorum_.end();
    if (broker->status == BrokerStatus::stopped) env_.log.info("broker {} has left", broker->id);
  }
  call_survey();
}

Result<Offset> Office::wait_until_all_is_committed() {
  const Offset end = quorum_.end();
  TRY(quorum_.wait_until_committed(epoch_, end));
  return end;
}

}  // namespace reprise
