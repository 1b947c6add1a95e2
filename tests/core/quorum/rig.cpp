#include "tests/core/quorum/rig.hpp"

#include <algorithm>
#include <cstdlib>

#include "net/peer/dialer.hpp"
#include "tests/net/peer/serve_peers.hpp"

namespace reprise {
namespace {

constexpr std::chrono::seconds operators_patience{10};

sim::Machines machines_of(const std::vector<int>& ids) {
  sim::Machines machines;
  for (const int id : ids) machines.names.insert(Rig::address_of(id).host);
  return machines;
}

// Lets the rig see into a process for as long as it lives.
class Exposure {
 public:
  explicit Exposure(Rig::Node& node) : node_(node) {}
  Exposure(const Exposure&) = delete;
  Exposure& operator=(const Exposure&) = delete;
  ~Exposure() { node_.quorum = nullptr; }

 private:
  Rig::Node& node_;
};

}  // namespace

Rig::Rig(int voters, sim::WorldOptions options)
    : world(with_eyes(std::move(options))), voters_(voters) {}

sim::WorldOptions Rig::with_eyes(sim::WorldOptions options) {
  if (std::getenv("QUORUM_LOG") != nullptr) {  // NOLINT(concurrency-mt-unsafe): one thread.
    options.log_level = Level::debug;
    options.log = [](const sim::LogLine& line) { fmt::print("{}\n", to_string(line)); };
  }
  options.witness = [this](std::string_view name, const Fact& fact) {
    if (fact.kind == Fact::Kind::damaged) damaged_machines.emplace(name);
    if (fact.kind == Fact::Kind::cut) damaged_machines.erase(std::string{name});
    if (fact.kind == Fact::Kind::leads && !led_.insert(fact.epoch).second) {
      anomalies.push_back(fmt::format("epoch {} has two leaders", fact.epoch));
    }
  };
  return options;
}

Rig::Node& Rig::node(int id) {
  const auto [place, is_new] = nodes_.try_emplace(id);
  Node& made = place->second;
  if (!is_new) return made;
  made.machine = &world.machine(address_of(id).host);
  made.settings.is_controller = id <= voters_;
  if (id <= voters_) made.settings.address = address_of(id);
  for (int voter = 1; voter <= voters_; ++voter) {
    made.settings.voters.push_back({{voter}, address_of(voter)});
  }
  return made;
}

void Rig::make_spare(int id) {
  QuorumSettings& settings = node(id).settings;
  settings.is_controller = true;
  settings.address = address_of(id);
  for (const PeerAddress& voter : std::exchange(settings.voters, {})) {
    settings.bootstrap_servers.push_back(voter.address);
  }
}

void Rig::start(int id) {
  node(id).outcome = {};
  machine(id).boot([this, id](const Env& env) { node(id).outcome = live(env, id); });
}

void Rig::start(std::initializer_list<int> ids) {
  for (const int id : ids) start(id);
}

Result<void> Rig::live(const Env& env, int id) {
  Node& self = node(id);
  const auto folder = TRY(DataFolder::open(env, folder_of(id)));
  Peers peers{env, {id}, peer::dialer(env)};
  const auto opened = TRY(Quorum::open(env, *folder, peers, self.settings));
  std::shared_ptr<Listener> listener;
  if (const std::optional<Address>& address = self.settings.address) {
    listener = TRY(await(env, env.network.listen({"", address->port})));
  }

  Scope tasks{env};
  if (listener) tasks.spawn([&] { peer::serve_peers(env, peers, *listener); });
  const Exposure exposure{self};
  self.quorum = opened.get();
  self.folder = folder.get();
  self.applied.clear();
  self.spawn = [&](const Job& job) { tasks.spawn([&, job] { job(env, *opened); }); };
  const Result<void> applied = apply_all(env, self);
  // As a broker does, it stays for a while with a disk that has failed.
  self.outcome = applied;
  if (applied.code() == ErrorCode::kafka_storage_error) sleep_for(env, std::chrono::minutes{1});
  return applied;
}

Result<void> Rig::apply_all(const Env& env, Node& node) {
  Quorum& quorum = *node.quorum;
  for (Offset next{0};;) {
    wait(env, quorum.progress(), [&] { return quorum.committed() > next || !quorum.health(); });
    TRY(quorum.health());
    const CommittedEntries read = TRY(quorum.read(next));
    if (read.start_afresh) node.applied.clear();
    node.applied.insert(node.applied.end(), read.entries.begin(), read.entries.end());
    next = read.next;
    compare(node);
    if (quorum.wants_snapshot()) TRY(quorum.save_snapshot(next, node.applied));
  }
}

void Rig::compare(const Node& node) {
  if (!cluster_id.known()) cluster_id = node.quorum->cluster_id();
  if (node.quorum->cluster_id() != cluster_id) anomalies.emplace_back("a second cluster");
  const auto [mine, theirs] = std::ranges::mismatch(node.applied, agreed);
  if (theirs == agreed.end()) {
    agreed = node.applied;
  } else if (mine != node.applied.end()) {
    anomalies.push_back(fmt::format("{} has {} where another has {}", node.machine->name(),
                                    mine->view(), theirs->view()));
  }
}

void Rig::wipe(int id) {
  machine(id).power_loss();
  machine(id).drive().wipe();
}

sim::Remedy Rig::cut(const std::vector<int>& some, const std::vector<int>& others, bool one_way) {
  return world.network().hinder(
      {.from = machines_of(some), .to = machines_of(others), .one_way = one_way, .cuts = true});
}

int Rig::leader() const {
  int found = 0;
  LeaderEpoch latest;
  for (const auto& [id, node] : nodes_) {
    if (node.quorum == nullptr || !node.quorum->leads() || node.quorum->epoch() < latest) continue;
    latest = node.quorum->epoch();
    found = id;
  }
  return found;
}

bool Rig::soon(const std::function<bool()>& holds, Duration limit) {
  return world.run_until(holds, limit);
}

int Rig::await_leader(int other_than) {
  if (!soon([&] { return leader() != 0 && leader() != other_than; })) {
    throw std::runtime_error{"no leader is elected"};
  }
  return leader();
}

void Rig::run(int id, const Job& job) {
  world.run_until([&] { return node(id).quorum != nullptr; });
  bool is_done = false;
  node(id).spawn([&](const Env& env, Quorum& quorum) {
    job(env, quorum);
    is_done = true;
  });
  world.run_until([&] { return is_done; });
}

void Rig::propose(int id, const std::string& entry) {
  if (node(id).quorum == nullptr) return;
  node(id).spawn([this, entry = Bytes{entry}](const Env&, Quorum& quorum) {
    const LeaderEpoch epoch = quorum.epoch();
    if (quorum.propose(epoch, {entry}) && quorum.wait_until_committed(epoch, quorum.end())) {
      acknowledged.push_back(entry);
    }
  });
}

bool Rig::write(const std::string& entry) {
  const auto is_acknowledged = [&] {
    return !acknowledged.empty() && acknowledged.back().view() == entry;
  };
  for (int tries = 0; tries < 10; ++tries) {
    if (!soon([&] { return leader() != 0; })) return false;
    propose(leader(), entry);
    if (soon(is_acknowledged, std::chrono::seconds{4})) {
      return soon([&] { return std::ranges::count(agreed, Bytes{entry}) > 0; });
    }
  }
  return false;
}

Result<QuorumDescription> Rig::describe(int through) {
  Result<QuorumDescription> description = Error{};
  run(through, [&](const Env& env, Quorum& quorum) {
    description = quorum.describe(env.clock.after(operators_patience));
  });
  return description;
}

Voter Rig::identity_of(int id) {
  world.run_until([&] { return node(id).quorum != nullptr; });
  return {{id}, node(id).folder->identity().directory, address_of(id)};
}

Result<void> Rig::add_voter(int through, const Voter& voter) {
  Result<void> outcome;
  run(through, [&](const Env& env, Quorum& quorum) {
    outcome = quorum.add_voter(voter, env.clock.after(operators_patience));
  });
  return outcome;
}

Result<void> Rig::remove_voter(int through, const Voter& voter) {
  Result<void> outcome;
  run(through, [&](const Env& env, Quorum& quorum) {
    outcome = quorum.remove_voter(voter.node, voter.directory, env.clock.after(operators_patience));
  });
  return outcome;
}

}  // namespace reprise
