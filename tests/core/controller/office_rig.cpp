#include "tests/core/controller/office_rig.hpp"

#include "core/env/wait.hpp"
#include "core/quorum/quorum.hpp"
#include "net/peer/dialer.hpp"
#include "tests/net/peer/serve_peers.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;

constexpr std::uint16_t peer_port = 9093;

Address address_of(int id) {
  return {fmt::format("node-{}", id), peer_port};
}

QuorumSettings quorum_among(int count, int id) {
  QuorumSettings settings{.is_controller = true, .address = address_of(id)};
  for (int voter = 1; voter <= count; ++voter) {
    settings.voters.push_back({{voter}, address_of(voter)});
  }
  settings.bytes_between_snapshots = 1000;
  return settings;
}

void follow_metadata(OfficeRig::Node& node, const Uuid& incarnation, NodeId self) {
  for (;;) {
    wait(node.env, node.quorum.progress(), [&] { return node.quorum.committed() > node.applied; });
    const CommittedEntries read = node.quorum.read(node.applied).value();
    if (read.start_afresh) node.image = {};
    for (const Bytes& entry : read.entries) node.image.apply(decode_metadata_record(entry).value());
    node.applied = read.next;

    const BrokerImage* broker = node.image.broker(self);
    if (broker != nullptr && broker->incarnation == incarnation) node.epoch = broker->epoch;
    if (!node.quorum.wants_snapshot()) continue;
    std::vector<Bytes> entries;
    for (const MetadataRecord& record : node.image.snapshot()) {
      entries.push_back(encode_metadata_record(record));
    }
    node.quorum.save_snapshot(node.applied, entries).value();
  }
}

LogEndsRequest::Response log_ends_of(const OfficeRig::Node& node, const LogEndsRequest& request,
                                     const LogEnd& log) {
  LogEndsRequest::Response response{node.epoch};
  for (const auto& [id, leaderless_epoch] : request.partitions) {
    const PartitionState* state = node.image.partition(id);
    const bool has_reached = state != nullptr && state->leader_epoch == leaderless_epoch;
    response.ends.push_back(has_reached ? log : LogEnd{});
  }
  return response;
}

void keep_lease(OfficeRig::Node& node, NodeId self) {
  for (;; sleep_for(node.env, 500ms)) {
    if (!node.epoch.known()) continue;
    const auto beat =
        node.client.heartbeat(self, node.epoch, node.applied, node.env.clock.after(2s));
    if (!beat && beat.code() != ErrorCode::request_timed_out) return;
  }
}

}  // namespace

OfficeRig::OfficeRig(int count, ControllerSettings settings, std::uint64_t seed)
    : count_(count), settings_(std::move(settings)), world({.seed = seed}) {
  for (int id = 1; id <= count; ++id) boot(id);
  for (int id = 1; id <= count; ++id) wait_until_registered(id);
}

void OfficeRig::boot(int id, const std::vector<PartitionId>& in_doubt) {
  running_.erase(id);
  machine(id).boot([this, id, in_doubt](const Env& env) { run_node(env, id, in_doubt); });
}

void OfficeRig::wait_until_registered(int id) {
  const auto has_registered = [&] { return running_.contains(id) && node(id).epoch.known(); };
  invariant(world.run_until(has_registered, 1min), "a node registers");
}

int OfficeRig::controller_for(int id) {
  return node(id).quorum.leader().value;
}

void OfficeRig::start(int id, std::function<void(Node&)> body) {
  Node& host = node(id);
  host.tasks->spawn([&host, body = std::move(body)] { body(host); });
}

Result<Decision> OfficeRig::ask(int id, const Change& change, Effect effect) {
  std::optional<Result<ControllerClient::Answer>> answer;
  start(id,
        [&](Node& host) { answer = host.client.ask(change, effect, host.env.clock.after(30s)); });
  world.run_until(
      [&] { return answer && (!*answer || node(id).applied >= (*answer)->visible_at); });
  return TRY(*answer).decision;
}

void OfficeRig::run_node(const Env& env, int id, const std::vector<PartitionId>& in_doubt) {
  const auto listener = await(env, env.network.listen({"", peer_port})).value();
  const FolderSettings storage{
      .path = "/data", .node = {id}, .journal_bytes = 1 << 16, .checkpoint_interval = 1min};
  const auto folder = DataFolder::open(env, storage).value();
  Peers peers{env, {id}, peer::dialer(env)};
  const auto quorum = Quorum::open(env, *folder, peers, quorum_among(count_, id)).value();
  const Controller controller{env, *quorum, peers, settings_};
  ControllerClient client{env, *quorum};
  Node node{env, *quorum, client};
  peers.serve<LogEndsRequest>(
      [&](const LogEndsRequest& request) { return log_ends_of(node, request, logs[id]); });

  const BrokerRegistered life{.id = {id},
                              .endpoints = {{"PEERS", address_of(id).host, peer_port}},
                              .directory = {{static_cast<std::uint8_t>(id)}},
                              .incarnation = env.random.uuid(),
                              .peer_listener = "PEERS"};
  Scope tasks{env};
  node.tasks = &tasks;
  running_[id] = &node;
  tasks.spawn([&] { peer::serve_peers(env, peers, *listener); });
  tasks.spawn([&] { follow_metadata(node, life.incarnation, life.id); });
  tasks.spawn([&] { keep_lease(node, life.id); });
  client.ask(RegisterBroker{life, in_doubt}, Effect::apply, env.clock.after(1min)).value();
  tasks.join();
}

}  // namespace reprise
