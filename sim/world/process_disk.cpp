#include "sim/world/process_disk.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;

Error disk_error(DiskOperation operation, std::string_view path, const Error& cause) {
  constexpr std::array verbs{
      "open",   "look for", "list", "make directory", "rename",   "remove", "sync",
      "lock",   "write",    "read", "measure",        "truncate", "sync",   "drop the cache of",
      "measure"};
  return fail(ErrorCode::kafka_storage_error, "cannot {} {}: {}",
              verbs.at(static_cast<std::size_t>(operation)), path, cause.message);
}

Error no_space() {
  return {.message = "No space left on device"};
}

Error bad_sector() {
  return {.message = "Input/output error"};
}

bool is_sync(DiskOperation operation) {
  return operation == DiskOperation::sync || operation == DiskOperation::sync_directory;
}

}  // namespace

template <class Effect, class T>
Future<T> ProcessDisk::perform(DiskOperation operation, const std::string& path, Effect effect,
                               std::function<void()> on_disk_error) {
  const auto attempt = [this, operation, on_disk_error = std::move(on_disk_error)](
                           const std::string& on, const Effect& act) -> Result<T> {
    const Result<void> admitted = admit(operation, on, on_disk_error);
    Result<T> result = admitted ? act() : Result<T>{admitted.error()};
    timeline_.record("disk", static_cast<int>(operation), stable_hash(on), result.ok());
    if (!result) return disk_error(operation, on, result.error());
    return result;
  };
  // A dead process gets no answer at once, so that it has to wait, and so finds itself cancelled.
  const Duration delay = dead_ ? 1ns : draw_delay(operation);
  if (delay == 0ns) return attempt(path, effect);

  const Promise<T> promise;
  complete_after(delay, [attempt, promise, path, effect = std::move(effect)] {
    promise.complete(attempt(path, effect));
  });
  return promise.future();
}

class ProcessDisk::OpenFile final : public File {
 public:
  OpenFile(ProcessDisk& disk, std::string path, std::shared_ptr<StoredFile> stored)
      : disk_(disk),
        path_(std::move(path)),
        stored_(std::move(stored)),
        token_(disk.drive_.open_token_) {}

  Future<void> write(std::uint64_t position, std::vector<Bytes> pieces) override {
    return disk_.perform(DiskOperation::write, path_,
                         [&disk = disk_, file = stored_, position, whole = join(pieces)] {
                           return disk.write_now(*file, position, whole);
                         });
  }

  Future<Bytes> read(std::uint64_t position, std::size_t size) override {
    return disk_.perform(DiskOperation::read, path_,
                         [&counters = disk_.drive_.counters, file = stored_, position, size] {
                           if (!file->can_read(position, size)) return Result<Bytes>{bad_sector()};
                           const Bytes bytes = file->content().read(position, size);
                           ++counters.reads;
                           counters.bytes_read += bytes.size();
                           return Result<Bytes>{bytes};
                         });
  }

  Future<std::uint64_t> size() override {
    return disk_.perform(DiskOperation::size, path_, [file = stored_] {
      return Result<std::uint64_t>{file->content().size()};
    });
  }

  Future<void> truncate(std::uint64_t size) override {
    return disk_.perform(DiskOperation::truncate, path_, [file = stored_, size] {
      file->resize(size);
      return Result<void>{};
    });
  }

  Future<void> sync() override {
    return disk_.perform(
        DiskOperation::sync, path_,
        [&counters = disk_.drive_.counters, file = stored_, version = stored_->version()] {
          ++counters.syncs;
          file->sync(version);
          return Result<void>{};
        },
        [file = stored_, version = stored_->version()] { file->fail_sync(version); });
  }

  Future<void> drop_cache() override {
    return disk_.perform(DiskOperation::drop_cache, path_, [file = stored_] {
      file->drop_cache();
      return Result<void>{};
    });
  }

  const Extents& content() const { return stored_->content(); }

 private:
  ProcessDisk& disk_;
  std::string path_;
  std::shared_ptr<StoredFile> stored_;
  std::shared_ptr<const void> token_;
};

class ProcessDisk::Lock final : public DirectoryLock {
 public:
  explicit Lock(const ProcessDisk& owner) : owner_(owner) {}

  static bool is_held(const StoredDirectory& directory) {
    const auto lock = std::static_pointer_cast<Lock>(directory.lock.lock());
    return lock && !lock->owner_.dead_;
  }

 private:
  const ProcessDisk& owner_;
};

ProcessDisk::ProcessDisk(Timeline& timeline, Drive& drive)
    : timeline_(timeline), drive_(drive), delay_one_in_(drive.timing_.one_in(2) ? 2 : 8) {}

Future<std::shared_ptr<File>> ProcessDisk::open(std::string path, Open mode) {
  return perform(DiskOperation::open, path, [this, path, mode]() -> Result<std::shared_ptr<File>> {
    ++drive_.counters.opens;
    if (mode == Open::or_create) TRY(find_room_for(path));
    const auto stored = TRY(drive_.files_.open(path, mode));
    return std::make_shared<OpenFile>(*this, path, stored);
  });
}

Future<bool> ProcessDisk::exists(std::string path) {
  return perform(DiskOperation::exists, path,
                 [this, path] { return Result<bool>{drive_.exists(path)}; });
}

Future<std::vector<DirectoryEntry>> ProcessDisk::list(std::string directory) {
  return perform(DiskOperation::list, directory,
                 [this, directory] { return drive_.files_.list(directory); });
}

Future<void> ProcessDisk::make_directory(std::string path) {
  return perform(DiskOperation::make_directory, path, [this, path]() -> Result<void> {
    TRY(find_room_for(path));
    return drive_.files_.make_directory(path);
  });
}

Future<void> ProcessDisk::rename(std::string from, std::string to) {
  return perform(DiskOperation::rename, from,
                 [this, from, to] { return drive_.files_.rename(from, to); });
}

Future<void> ProcessDisk::remove(std::string path) {
  return perform(DiskOperation::remove, path, [this, path] { return drive_.files_.remove(path); });
}

Future<void> ProcessDisk::sync_directory(std::string directory) {
  const auto stored = drive_.files_.directory(directory);
  const std::uint64_t version = stored ? (*stored)->version() : 0;
  return perform(DiskOperation::sync_directory, directory,
                 [this, stored, version]() -> Result<void> {
                   ++drive_.counters.directory_syncs;
                   TRY(stored)->sync(version);
                   return {};
                 });
}

Future<std::shared_ptr<DirectoryLock>> ProcessDisk::lock(std::string directory) {
  return perform(DiskOperation::lock, directory,
                 [this, directory]() -> Result<std::shared_ptr<DirectoryLock>> {
                   const auto stored = TRY(drive_.files_.directory(directory));
                   if (Lock::is_held(*stored)) return Error{.message = "it is in use"};
                   auto lock = std::make_shared<Lock>(*this);
                   stored->lock = lock;
                   return lock;
                 });
}

// Whatever is not free belongs to other programs.
Future<DiskSpace> ProcessDisk::space(std::string directory) {
  return perform(DiskOperation::space, directory, [this]() -> Result<DiskSpace> {
    constexpr std::uint64_t total = std::uint64_t{1} << 40;
    return DiskSpace{total, static_cast<std::int64_t>(std::min(total, drive_.room()))};
  });
}

Future<void> ProcessDisk::settle() {
  if (under_way_.empty() && !dead_) return Result<void>{};
  Duration longest = 1ns;
  for (const auto& [id, operation] : under_way_) {
    longest = std::max(longest, operation.ticket.due - timeline_.now());
  }
  const Promise<void> promise;
  complete_after(longest, [promise] { promise.complete({}); });
  return promise.future();
}

void ProcessDisk::cut() {
  dying_ = true;
  for (const auto& [id, operation] : std::exchange(under_way_, {})) {
    timeline_.cancel(operation.ticket);
    operation.complete();
  }
  dead_ = true;
}

Bytes ProcessDisk::read_now(const FileRange& range) {
  const auto* file = dynamic_cast<const OpenFile*>(range.file.get());
  invariant(file != nullptr, "a range is of a file that the Disk opened");
  return file->content().read(range.position, range.size);
}

void ProcessDisk::complete_after(Duration delay, std::function<void()> complete) {
  const std::uint64_t id = ++last_operation_;
  const Timeline::Ticket ticket =
      timeline_.after(delay, [this, id] { under_way_.extract(id).mapped().complete(); });
  under_way_.emplace(id, UnderWay{ticket, std::move(complete)});
}

Result<void> ProcessDisk::write_now(StoredFile& file, std::uint64_t position, Bytes bytes) {
  RandomStream& damage = drive_.damage_;
  if (dying_ && !damage.one_in(2)) bytes = bytes.slice(0, damage.below(bytes.size() + 1));
  const std::uint64_t size = file.content().size();
  const std::uint64_t growth =
      position + bytes.size() - std::clamp(size, position, position + bytes.size());
  const std::uint64_t excess = growth == 0 ? 0 : growth - std::min(growth, drive_.room());
  bytes = bytes.slice(0, bytes.size() - excess);

  timeline_.record("write", position, bytes.size());
  ++drive_.counters.writes;
  drive_.counters.bytes_written += bytes.size();
  file.write(position, std::move(bytes));
  if (excess > 0) return no_space();
  return {};
}

Result<void> ProcessDisk::find_room_for(const std::string& path) const {
  if (drive_.room() == 0 && !drive_.exists(path)) return no_space();
  return {};
}

Duration ProcessDisk::draw_delay(DiskOperation operation) {
  const Duration healthy = draw_healthy_delay(operation);
  const Duration slowness = drive_.slowness();
  if (slowness == 0ns) return healthy;
  RandomStream& random = drive_.timing_;
  if (is_sync(operation)) return healthy + random.duration(slowness / 2, slowness * 3 / 2);
  return random.one_in(8) ? healthy + random.duration(0ns, slowness) : healthy;
}

Duration ProcessDisk::draw_healthy_delay(DiskOperation operation) {
  RandomStream& random = drive_.timing_;
  if (is_sync(operation)) {
    return random.one_in(32) ? random.duration(3ms, 40ms) : random.duration(100us, 3ms);
  }
  if (!random.one_in(delay_one_in_)) return 0ns;
  return random.one_in(32) ? random.duration(1ms, 20ms) : random.duration(5us, 300us);
}

Result<void> ProcessDisk::admit(DiskOperation operation, const std::string& path,
                                const std::function<void()>& on_disk_error) {
  if (dead_ || (dying_ && drive_.damage_.one_in(2))) return Error{.message = "the process is dead"};
  if (!drive_.draw_failure(operation, path)) return {};
  if (on_disk_error) on_disk_error();
  return Error{.message = "Input/output error"};
}

}  // namespace reprise::sim
