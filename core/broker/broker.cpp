// The life of a Broker: it opens its parts, joins its cluster, follows the metadata, and leaves.
#include "core/broker/broker.hpp"

#include "core/access/quota_meter.hpp"
#include "core/broker/assignments.hpp"
#include "core/broker/internal_topic_plans.hpp"
#include "core/broker/lease.hpp"
#include "core/broker/meters.hpp"
#include "core/cleaner/cleaner.hpp"
#include "core/controller/controller.hpp"
#include "core/env/wait.hpp"
#include "core/group/groups.hpp"
#include "core/log/data_folder.hpp"
#include "core/quorum/quorum.hpp"
#include "core/replica/headroom.hpp"

namespace reprise {
namespace {

FolderSettings folder_settings_of(const BrokerSettings& settings) {
  return {.path = settings.log_dir,
          .node = settings.node_id,
          .journal_bytes = static_cast<std::uint64_t>(settings.journal_bytes),
          .checkpoint_interval = settings.checkpoint_interval,
          .scrub_interval = settings.scrub_interval,
          .scrub_bytes_per_second = settings.scrub_bytes_per_second};
}

QuorumSettings quorum_settings_of(const BrokerSettings& settings) {
  QuorumSettings quorum{.is_controller = settings.is_controller,
                        .voters = settings.quorum_voters,
                        .bootstrap_servers = settings.quorum_bootstrap_servers,
                        .election_timeout = settings.quorum_election_timeout,
                        .fetch_timeout = settings.quorum_fetch_timeout,
                        .request_timeout = settings.quorum_request_timeout,
                        .bytes_between_snapshots = settings.bytes_between_snapshots};
  for (const ListenerSettings& listener : settings.listeners) {
    if (listener.is_controller && !quorum.address) quorum.address = listener.advertised;
  }
  return quorum;
}

ControllerSettings controller_settings_of(const BrokerSettings& settings) {
  constexpr std::int64_t longest_interval = std::int64_t{1} << 32;
  const std::chrono::seconds interval{
      std::min(settings.leader_imbalance_check_seconds, longest_interval)};
  return {.heartbeat_interval = settings.heartbeat_interval,
          .session_timeout = settings.session_timeout,
          .rebalance_interval = settings.auto_leader_rebalance ? interval : std::chrono::seconds{0},
          .file = settings.values};
}

ReplicationSettings replication_settings_of(const BrokerSettings& settings) {
  return {.most_lag = settings.replica_lag_max,
          .fetch = {.max_wait = settings.replica_fetch_wait_max,
                    .backoff = settings.replica_fetch_backoff,
                    .timeout = settings.replica_socket_timeout,
                    .max_bytes = settings.replica_fetch_response_max_bytes,
                    .max_partition_bytes = settings.replica_fetch_max_bytes},
          .has_spare_cores = settings.io_threads.value_or(0) > 0,
          .most_producers = settings.max_producer_states};
}

Result<std::unique_ptr<DataFolder>> open_folder(const Env& env, const BrokerSettings& node,
                                                ClaimedFolder claim) {
  const FolderSettings settings = folder_settings_of(node);
  TRY(check_quorum_versions(env, settings.path));
  auto folder = DataFolder::open(env, settings, claim);
  if (folder.code() != ErrorCode::corrupt_message) return folder;
  TRY(give_up_metadata(env, settings.path, settings.node, quorum_settings_of(node),
                       folder.error()));
  TRY(abandon_checkpoint(env, settings.path));
  return DataFolder::open(env, settings, std::move(claim));
}

Error superseded(NodeId node) {
  return fail(ErrorCode::stale_broker_epoch, "another process has registered as broker {}", node);
}

// A recreated topic takes any sequence from such a producer, so no new one should get that id.
bool is_inherited(ProducerId id, const Image& image) {
  return std::ranges::any_of(
      image.topics(), [&](const auto& entry) { return id < entry.second.inherited_producers; });
}

void forget_deleted_topics(Meters& meters, const Image& image) {
  std::erase_if(meters.topics,
                [&](const auto& entry) { return image.topic(entry.first) == nullptr; });
}

}  // namespace

Broker::Broker(const Env& env, BrokerSettings settings, Dialer dialer)
    : env_(env),
      settings_(std::move(settings)),
      peers_(env, settings_.node_id, std::move(dialer)),
      meters_(std::make_unique<Meters>()),
      headroom_(std::make_unique<Headroom>(settings_.disk_reserve_bytes)),
      tasks_(env) {}

Broker::~Broker() = default;

Result<std::unique_ptr<Broker>> Broker::open(const Env& env, BrokerSettings settings,
                                             ClaimedFolder claim, Dialer dialer) {
  std::unique_ptr<Broker> broker{new Broker{env, std::move(settings), std::move(dialer)}};
  TRY(broker->open_parts(std::move(claim)));
  return broker;
}

Result<void> Broker::open_parts(ClaimedFolder claim) {
  quota_meter_ = std::make_unique<access::QuotaMeter>(settings_.access);
  folder_ = TRY(open_folder(env_, settings_, std::move(claim)));
  measure(env_, settings_.log_dir, *headroom_);
  quorum_ = TRY(Quorum::open(env_, *folder_, peers_, quorum_settings_of(settings_)));
  feed_ = std::make_unique<MetadataFeed>(env_, *quorum_);
  controller_client_ = std::make_unique<ControllerClient>(env_, *quorum_);
  if (settings_.is_controller) {
    controller_ =
        std::make_unique<Controller>(env_, *quorum_, peers_, controller_settings_of(settings_));
  }
  if (settings_.is_broker) {
    lease_ = std::make_unique<Lease>(env_, settings_, *folder_, *controller_client_);
  }

  tasks_.spawn([this] { keep_measuring(env_, settings_.log_dir, *headroom_); });
  for (const auto job : {&Broker::watch_parts, &Broker::follow_metadata, &Broker::take_part}) {
    tasks_.spawn([this, job] {
      const Result<void> outcome = (this->*job)();
      if (outcome || !health_) return;
      health_ = outcome;
      changed_.notify();
    });
  }
  return {};
}

Result<void> Broker::watch_parts() {
  const Watch watch{folder_->failure(), env_.tasks.current()};
  wait(env_, quorum_->progress(), [&] { return !folder_->health() || !quorum_->health(); });
  return health();
}

Result<void> Broker::health() const {
  TRY(health_);
  TRY(folder_->health());
  return quorum_->health();
}

Result<void> Broker::readiness() const {
  TRY(health());
  const auto unready = [](const char* why) { return Error{ErrorCode::broker_not_available, why}; };
  if (is_leaving_) return unready("stopping");
  if (!quorum_->has_caught_up()) return unready("waiting for the leader of the quorum");
  if (!has_joined_) return unready("joining the cluster");
  if (!lease_) {
    return quorum_->leader().known() ? Result<void>{} : unready("the quorum has no leader");
  }
  if (!lease_->is_fresh()) return unready("the controller does not answer");
  const BrokerImage* self = lease_->find_in(image());
  if (self == nullptr || !self->is_live()) return unready("fenced by the controller");
  return {};
}

Result<void> Broker::follow_metadata() {
  constexpr std::chrono::seconds between_retries{1};
  const auto has_news = [&] { return quorum_->committed() > feed_->end(); };
  for (;;) {
    if (assignments_ && assignments_->has_unfinished_work()) {
      wait_until(env_, quorum_->progress(), env_.clock.after(between_retries), has_news);
    } else {
      wait(env_, quorum_->progress(), has_news);
    }
    Touched touched;
    if (has_news()) touched = TRY(feed_->advance());
    changed_.notify();
    if (lease_) TRY(act_on(std::move(touched)));
    applied_ = feed_->end();
    changed_.notify();
    feed_->snapshot_if_due();
  }
}

// What the metadata says of this node's id is meant for this process only while it has this life.
Result<void> Broker::act_on(Touched touched) {
  const BrokerImage* self = lease_->find_in(image());
  if (self == nullptr) return assignments_ ? superseded(settings_.node_id) : Result<void>{};
  if (!assignments_) {
    take_up_partitions(self->epoch);
    touched.everything = true;
  }
  if (touched.everything) replication_->set_throttles(resolve_throttle_rates(layers_under({})));
  assignments_->reconcile(touched);
  const bool topics_changed = touched.everything || touched.topic_shapes;
  if (topics_changed && is_inherited(producer_ids_.first, image())) producer_ids_ = {};
  if (topics_changed) forget_deleted_topics(*meters_, image());
  transactions_->on_metadata(topics_changed);
  groups_->on_metadata(topics_changed);
  has_joined_ = true;
  return {};
}

void Broker::take_up_partitions(BrokerEpoch epoch) {
  const auto ask = [this](Change change) -> Result<void> {
    TRY(request(std::move(change)));
    return {};
  };
  const auto settings_of = [this](const TopicImage& topic) {
    return resolve_topic_settings(layers_under(topic.settings));
  };
  epoch_ = epoch;
  replication_ = std::make_unique<Replication>(env_, peers_, image(), epoch,
                                               replication_settings_of(settings_), ask, *headroom_);
  assignments_ = std::make_unique<Assignments>(env_, image(), *folder_, *replication_, settings_of);
  cleaner_ = std::make_unique<Cleaner>(env_, *replication_, settings_.cleaner);
  tasks_.spawn([this] { expire_periodically(); });
  start_coordinators();
}

void Broker::start_coordinators() {
  coordinator_host_ = std::make_unique<CoordinatorHost>(
      CoordinatorHost{.env = env_,
                      .peers = peers_,
                      .image = image(),
                      .replica = std::bind_front(&Broker::replica, this),
                      .new_producer_id = std::bind_front(&Broker::new_producer_id, this),
                      .commit_timeout = settings_.coordinator_commit_timeout});
  transactions_ = std::make_unique<Transactions>(*coordinator_host_, settings_.transactions);
  groups_ = std::make_unique<Groups>(*coordinator_host_, settings_.groups, *transactions_);
  tasks_.spawn([this] { grow_internal_topics(); });
}

void Broker::grow_internal_topics() {
  constexpr std::chrono::seconds between_failures{1};
  for (;;) {
    std::optional<Reassign> step;
    wait(env_, changed_, [&] { return (step = plan_growth(image(), settings_)).has_value(); });
    env_.probes.reached("an internal topic gains replicas");
    if (!request(std::move(*step))) sleep_for(env_, between_failures);
  }
}

// It catches up before it registers, because clients are sent here from that moment on.
Result<void> Broker::take_part() {
  wait(env_, quorum_->progress(), [&] { return quorum_->has_caught_up(); });
  const Offset committed = quorum_->committed();
  wait(env_, changed_, [&] { return applied_ >= committed; });
  if (!lease_) {
    has_joined_ = true;
    changed_.notify();
    return {};
  }

  const Offset registered = TRY(lease_->obtain());
  wait(env_, changed_, [&] { return feed_->end() >= registered; });
  const BrokerImage* self = lease_->find_in(image());
  if (self == nullptr) return superseded(settings_.node_id);
  const Error end = lease_->keep(self->epoch, [this] { return applied_; });
  return is_leaving_ ? Result<void>{} : end;
}

void Broker::expire_periodically() {
  // The first comes early, or a broker that restarts often would never get to it.
  constexpr std::chrono::milliseconds latest_first_check = std::chrono::seconds{30};
  const std::chrono::milliseconds interval = settings_.retention_check_interval;
  for (auto delay = std::min(interval, latest_first_check);; delay = interval) {
    sleep_until(env_, env_.clock.after(delay));
    replication_->expire(settings_.producer_id_expiration);
  }
}

void Broker::hand_over() {
  constexpr std::chrono::seconds patience{3};
  is_leaving_ = true;
  const bool has_successors = epoch_.known() && image().brokers().size() > 1;
  if (has_successors && (settings_.controlled_shutdown || !health())) {
    const Result<void> retired = retire(env_.clock.after(patience));
    if (!retired) env_.log.warning("cannot hand over the partitions: {}", retired.error().message);
  }
  quorum_->hand_over(env_.clock.after(patience));
}

Result<void> Broker::retire(Instant deadline) {
  const ControllerClient::Answer answer = TRY(
      controller_client_->ask(RetireBroker{settings_.node_id, epoch_}, Effect::apply, deadline));
  if (!answer.decision) return answer.decision.error();
  wait_until(env_, changed_, deadline, [&] { return applied_ >= answer.visible_at || !health_; });

  // Clients that hear who leads now go there at once. Those that are only cut off must find out.
  constexpr std::chrono::milliseconds for_last_answers{50};
  sleep_for(env_, for_last_answers);
  return {};
}

Result<void> Broker::stop() {
  wait(env_, changed_, [&] { return applied_ >= feed_->end() || !health_; });
  tasks_.stop();
  controller_.reset();
  groups_.reset();
  transactions_.reset();
  cleaner_.reset();
  assignments_.reset();
  replication_.reset();
  return folder_->checkpoint_everything();
}

const Image& Broker::image() const {
  return feed_->image();
}

Offset Broker::image_end() const {
  return feed_->end();
}

const Uuid& Broker::cluster_id() const {
  return quorum_->cluster_id();
}

NodeId Broker::controller_id() const {
  return quorum_->leader();
}

SettingLayers Broker::layers_under(const SettingValues& topic_settings) const {
  return {topic_settings, image().broker_settings(settings_.node_id), image().broker_settings({}),
          settings_.values};
}

Result<void> recover_quorum(const Env& env, const BrokerSettings& settings) {
  const std::string identity = path_in(settings.log_dir, FolderIdentity::file_name);
  if (!TRY(await(env, env.disk.exists(identity)))) {
    return fail(ErrorCode::kafka_storage_error, "{} is not a node's data folder; check log.dirs",
                settings.log_dir);
  }
  TRY(check_quorum_versions(env, settings.log_dir));
  const std::unique_ptr<DataFolder> folder =
      TRY(DataFolder::open(env, folder_settings_of(settings)));
  return make_sole_voter(env, *folder);
}

}  // namespace reprise
