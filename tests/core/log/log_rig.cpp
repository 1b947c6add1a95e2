#include "tests/core/log/log_rig.hpp"

#include "core/log/rewrite.hpp"
#include "core/record/marker.hpp"

namespace reprise {

Batch batch_of(const std::vector<std::string>& values, Timestamp time, ProducerSequence producer) {
  std::vector<Record> records;
  records.reserve(values.size());
  for (const std::string& value : values) {
    records.push_back({.timestamp = time, .value = Bytes{value}});
    time = time.next();
  }
  return build_batch(records, Compression::none, producer);
}

Batch OpenLog::append(const std::vector<std::string>& values, Timestamp time,
                      ProducerSequence producer, LeaderEpoch epoch) const {
  return append_batch(batch_of(values, time, producer), epoch);
}

Batch OpenLog::append_batch(Batch batch, LeaderEpoch epoch) const {
  batch.header.base_offset = log.end();
  batch.header.leader_epoch = epoch;
  log.append(batch);
  return batch;
}

Batch OpenLog::transact(std::int64_t producer, const std::string& value, LeaderEpoch epoch) const {
  Batch batch = batch_of({value}, {1000}, {{producer}, {0}});
  batch.header.attributes |= BatchHeader::transactional_bit;
  batch.header.crc = batch.checksum();
  return append_batch(batch, epoch);
}

Batch OpenLog::end_transaction(std::int64_t producer, bool commits, LeaderEpoch epoch) const {
  return append_batch(build_marker({{producer}, {0}, commits, {0}}, {1000}), epoch);
}

Result<void> OpenLog::compact(Offset from, Offset below,
                              const std::set<std::int64_t>& dropped) const {
  wait_until_written();
  const auto rewrite = TRY(Rewrite::begin(log, from, below, 1 << 30));
  for (;;) {
    const std::vector<Batch> some = TRY(rewrite->read(200));
    if (some.empty()) return rewrite->commit({.compacted_below = rewrite->end()});
    for (const Batch& batch : some) {
      if (!dropped.contains(batch.header.base_offset.value)) TRY(rewrite->keep(batch));
    }
  }
}

void OpenLog::copy_from(Log& leader, std::uint64_t bytes_at_once) const {
  while (log.end() < leader.written()) {
    const CopyRange range = leader.read_copy(log.end(), bytes_at_once).value();
    for (const Batch& batch : batches_in(range.records)) {
      log.skip_gaps(range.omissions);
      log.append(batch);
    }
    log.skip_gaps(range.omissions);
  }
}

void OpenLog::wait_until_written() const {
  wait(env, log.progress(), [&] { return log.written() == log.end() || !log.writable(); });
}

void OpenLog::wait_until_synced() const {
  wait(env, log.progress(), [&] { return log.synced() == log.end() || !log.writable(); });
}

std::vector<Batch> OpenLog::batches() const {
  wait_until_written();
  std::vector<Batch> all;
  for (Offset next = log.start(); next < log.written(); next = all.back().header.next_offset()) {
    const std::vector<Batch> some = log.read_batches(next, log.written(), 4096).value();
    if (some.empty()) break;
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

std::vector<std::string> OpenLog::values() const {
  std::vector<std::string> all;
  for (const Batch& batch : batches()) {
    for (const Record& record : read_records(batch).value()) {
      if (record.offset >= log.start()) all.emplace_back(record.value->view());
    }
  }
  return all;
}

std::vector<Batch> OpenLog::batches_in(const FileRange& range) const {
  std::vector<Batch> all;
  if (range.size == 0) return all;
  Bytes rest = await(env, range.file->read(range.position, range.size)).value();
  for (; !rest.empty(); rest = rest.from(all.back().header.size())) {
    all.push_back(parse_batch(rest).value());
  }
  return all;
}

std::vector<Batch> OpenLog::visible_in(const StableRange& range) const {
  std::vector<Batch> visible;
  std::set<ProducerId> aborting;
  std::set<Offset> begun;
  for (const Batch& batch : batches_in(range.records)) {
    const BatchHeader& header = batch.header;
    for (const AbortedTransaction& aborted : range.aborted) {
      const bool begins =
          aborted.first <= header.last_offset() && begun.insert(aborted.marker).second;
      if (begins) aborting.insert(aborted.producer);
    }
    const std::optional<Marker> marker = read_marker(batch);
    if (marker && !marker->commits) aborting.erase(header.producer_id);
    if (!header.is_control() && !aborting.contains(header.producer_id)) visible.push_back(batch);
  }
  return visible;
}

std::vector<std::string> OpenLog::committed_values(std::uint64_t bytes_at_once) const {
  wait_until_synced();
  log.note_committed(log.held());
  std::vector<std::string> all;
  for (Offset next = log.start();;) {
    const StableRange range = log.read_stable(next, log.last_stable(), bytes_at_once, true).value();
    if (range.records.size == 0) return all;
    next = batches_in(range.records).back().header.next_offset();
    for (const Batch& batch : visible_in(range)) {
      all.emplace_back(read_records(batch)->front().value->view());
    }
  }
}

OpenLog OpenLog::partition(std::int32_t index) const {
  folder.create(logs_of_orders({index})).value();
  return {env, folder, *folder.find(orders_id, index)};
}

void LogRig::run(const std::function<void(const OpenLog&)>& body) {
  world.run(machine, [&](const Env& env) {
    const auto folder = DataFolder::open(env, folder_settings).value();
    if (!folder->find(orders_id, 0)) folder->create(logs_of_orders({0})).value();
    const std::shared_ptr<Log> log = folder->find(orders_id, 0);
    log->configure(log_settings);
    wait(env, log->progress(),
         [&] { return log->caching() == log_settings.caches_writes || !log->writable(); });
    body({env, *folder, *log});
  });
}

Result<void> LogRig::try_to_open() {
  Result<void> outcome;
  world.run(machine, [&](const Env& env) {
    const auto folder = DataFolder::open(env, folder_settings);
    if (!folder) outcome = folder.error();
  });
  return outcome;
}

void LogRig::fail_next_sync_of(std::string suffix) {
  drive.fails = [suffix = std::move(suffix), spent = false](sim::DiskOperation operation,
                                                            std::string_view path) mutable {
    return operation == sim::DiskOperation::sync && path.ends_with(suffix) &&
           !std::exchange(spent, true);
  };
}

std::vector<std::string> LogRig::files_ending(std::string_view suffix) const {
  std::vector<std::string> paths;
  for (const DirectoryEntry& entry : drive.list("data/orders-0")) {
    if (entry.name.ends_with(suffix)) paths.push_back("data/orders-0/" + entry.name);
  }
  return paths;
}

std::map<std::string, std::string> LogRig::contents(const std::string& folder) const {
  std::map<std::string, std::string> files;
  for (const DirectoryEntry& entry : drive.list(folder)) {
    const std::string path = path_in(folder, entry.name);
    if (entry.is_directory) {
      files.merge(contents(path));
    } else {
      files[path] = drive.read(path);
    }
  }
  return files;
}

}  // namespace reprise
