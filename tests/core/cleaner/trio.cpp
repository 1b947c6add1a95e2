#include "tests/core/cleaner/trio.hpp"

#include <algorithm>

#include "core/replica/headroom.hpp"
#include "core/replica/producer_census.hpp"

namespace reprise {

using namespace std::chrono_literals;

Batch batch_from(const Words& words, Timestamp time, Compression codec, ProducerSequence producer) {
  std::vector<Record> records;
  records.reserve(words.size());
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    Record record{.timestamp = time, .key = Bytes{word.substr(0, equals)}};
    if (equals != std::string::npos) record.value = Bytes{word.substr(equals + 1)};
    records.push_back(std::move(record));
  }
  return build_batch(records, codec, producer);
}

Words words_of(const std::vector<Batch>& batches) {
  Words words;
  for (const Batch& batch : batches) {
    if (batch.header.record_count == 0) words.emplace_back("-");
    if (const std::optional<Marker> marker = read_marker(batch)) {
      words.emplace_back(marker->commits ? "commit" : "abort");
      continue;
    }
    for (const Record& record : read_records(batch).value()) {
      words.emplace_back(record.key->view());
      if (record.value) words.back() += fmt::format("={}", record.value->view());
    }
  }
  return words;
}

Table table_of(const std::vector<Batch>& batches, const std::vector<AbortedTransaction>& aborted) {
  Table table;
  for (const Batch& batch : batches) {
    const BatchHeader& header = batch.header;
    const auto holds_it = [&](const AbortedTransaction& one) {
      return one.producer == header.producer_id && one.first <= header.base_offset &&
             header.base_offset < one.marker;
    };
    if (header.is_control() || std::ranges::any_of(aborted, holds_it)) continue;
    for (const Record& record : read_records(batch).value()) {
      const std::string key{record.key->view()};
      table.erase(key);
      if (record.value) table[key] = record.value->view();
    }
  }
  return table;
}

TrioPlan TrioPlan::alone() {
  TrioPlan plan;
  plan.state.replicas = {{0}};
  return plan;
}

struct Trio::Member {
  Member(const Env& env, NodeId self, const CleanerSettings& settings)
      : host{env, self, 1h, [](NodeId, BrokerEpoch) { return false; }, headroom, census},
        folder(DataFolder::open(env, {fmt::format("data-{}", self), self, 0, 5s}).value()) {
    constexpr TopicId topic{{1}};
    const WantedLog prices{topic, {"prices", 0}};
    if (!folder->find(topic, 0)) folder->create(std::array{prices}).value();
    replica = std::make_shared<Replica>(host, folder->find(topic, 0), ProducerId{0});
    cleaner.emplace(env, [this] { return std::vector{replica}; }, settings);
  }

  Headroom headroom;
  ProducerCensus census;
  const ReplicaHost host;
  std::unique_ptr<DataFolder> folder;
  std::shared_ptr<Replica> replica;
  std::optional<Cleaner> cleaner;
};

Trio::Trio(const Env& process, TrioPlan& plan) : env(process), plan_(plan) {
  for (int index = 0; index < 3; ++index) {
    members_.at(index) = std::make_unique<Member>(env, NodeId{index}, plan.cleaner);
  }
  elect(leader(), plan.state.isr);
}

Trio::~Trio() = default;

Replica& Trio::operator[](int index) const {
  return *members_.at(index)->replica;
}

void Trio::announce() {
  plan_.state.partition_epoch = plan_.state.partition_epoch.next();
  for (const auto& member : members_) {
    member->replica->update(plan_.state, resolve_topic_settings(plan_.topic));
  }
  (*this)[leader()].repair();
}

void Trio::elect(int index, std::vector<NodeId> isr) {
  plan_.state.leader = {index};
  plan_.state.isr = isr.empty() ? std::vector<NodeId>{{index}} : std::move(isr);
  plan_.state.leader_epoch = plan_.state.leader_epoch.next();
  announce();
}

void Trio::assign(std::vector<NodeId> replicas) {
  plan_.state.replicas = std::move(replicas);
  announce();
}

void Trio::restart(int index) {
  members_.at(index).reset();
  members_.at(index) = std::make_unique<Member>(env, NodeId{index}, plan_.cleaner);
  announce();
}

Batch Trio::append(Batch batch) {
  Replica& replica = (*this)[leader()];
  batch.header.base_offset = replica.append_own(batch, replica.blank_voucher())->base_offset;
  batch.header.leader_epoch = replica.leader_epoch();
  return batch;
}

Batch Trio::write(const Words& words, Compression codec) {
  return append(batch_from(words, env.clock.wall(), codec));
}

Batch Trio::write_in_transaction(ProducerId producer, const Words& words) {
  Batch batch = batch_from(words, env.clock.wall(), Compression::none, {producer, {0}});
  batch.header.attributes |= BatchHeader::transactional_bit;
  batch.header.crc = batch.checksum();
  return append(batch);
}

Batch Trio::end_transaction(ProducerId producer, bool commits) {
  return append(build_marker({producer, {0}, commits, {0}}, env.clock.wall()));
}

void Trio::fetch(int index, std::int64_t max_bytes) {
  Replica& follower = (*this)[index];
  const FindReplica find = [&](const PartitionId&) { return members_.at(leader())->replica; };
  Throttle throttle;
  FetchSession session{env, find, throttle, {{index}, {1}}};
  const ReplicaFetch request{.serial = 1,
                             .max_bytes = max_bytes,
                             .max_partition_bytes = max_bytes,
                             .positions = {follower.position()}};
  for (PartitionNews& news : session.serve(request).news) {
    if (const auto* range = std::get_if<FileRange>(&news.records)) {
      news.records = await(env, range->file->read(range->position, range->size)).value();
    }
    follower.take(news).value();
  }
  follower.repair();
}

void Trio::catch_up(int index) {
  for (int fetches = 0;; ++fetches) {
    invariant(fetches < 1000, "a follower catches up");
    fetch(index, 1 << 20);
    if ((*this)[index].agreed_holding() && log(index).synced() == log(leader()).end()) return;
    sleep_for(env, 20ms);
  }
}

void Trio::pass(Duration span, const std::vector<int>& followers) {
  for (const Instant end = env.clock.now() + span; env.clock.now() < end;) {
    for (const int index : followers) fetch(index, 1 << 20);
    sleep_for(env, std::min<Duration>(span, 250ms));
  }
}

std::vector<Batch> Trio::batches(int index) const {
  Log& source = log(index);
  wait(env, source.progress(), [&] { return source.written() == source.end(); });
  std::vector<Batch> all;
  for (Offset next = source.start();; next = all.back().header.next_offset()) {
    const std::vector<Batch> some = source.read_batches(next, source.written(), 1 << 20).value();
    if (some.empty()) return all;
    all.insert(all.end(), some.begin(), some.end());
  }
}

// A round that came between the two reads could only take records whose aborts are known.
Table Trio::table(int index) const {
  const auto aborted = log(index).aborted_between(log(index).start(), log(index).end()).value();
  return table_of(batches(index), aborted);
}

void with_trio(TrioPlan plan, const std::function<void(Trio&)>& story, Safeguards safeguards) {
  sim::World world{{.safeguards = safeguards, .rare_turns = false}};
  world.run([&](const Env& env) {
    Trio trio{env, plan};
    story(trio);
  });
}

}  // namespace reprise
