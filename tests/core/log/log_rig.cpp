#include "tests/core/log/log_rig.hpp"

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
  Batch batch = batch_of(values, time, producer);
  batch.header.base_offset = log.end();
  batch.header.leader_epoch = epoch;
  log.append(batch);
  return batch;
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

void LogRig::run(const std::function<void(const OpenLog&)>& body) {
  world.run(machine, [&](const Env& env) {
    const auto folder = DataFolder::open(env, folder_settings).value();
    if (!folder->find(orders_id, 0)) folder->create(orders_id, "orders", std::array{0}).value();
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
