#include "real/runtime/system_disk.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "real/runtime/system_file.hpp"

namespace reprise::real {
namespace {

struct Flock final : DirectoryLock {
  explicit Flock(Descriptor locked) : directory(std::move(locked)) {}

  Descriptor directory;
};

Descriptor open_path(const std::string& path, int flags) {
  return Descriptor{uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC, 0666); })};
}

bool means_no_such_name(int error_number) {
  return error_number == ENOENT || error_number == ENOTDIR;
}

Result<std::vector<DirectoryEntry>> list_now(const std::string& directory) {
  std::vector<DirectoryEntry> entries;
  std::error_code error;
  std::filesystem::directory_iterator entry{directory, error};
  for (; !error && entry != std::filesystem::directory_iterator{}; entry.increment(error)) {
    struct stat status{};
    if (::stat(entry->path().c_str(), &status) < 0) {
      const int cause = errno;
      // Removed since it was listed. A link that leads nowhere is an error: it may be lost data.
      if (cause == ENOENT && ::lstat(entry->path().c_str(), &status) < 0) continue;
      return disk_error("look at", entry->path().native(), cause);
    }
    const bool is_directory = S_ISDIR(status.st_mode);
    const auto size = static_cast<std::uint64_t>(is_directory ? 0 : status.st_size);
    entries.push_back({entry->path().filename(), is_directory, size});
  }
  if (error) return disk_error("list", directory, error.value());
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  return entries;
}

}  // namespace

Future<std::shared_ptr<File>> SystemDisk::open(std::string path, Open mode) {
  return pools_.files.run([this, path = std::move(path), mode]() -> Result<std::shared_ptr<File>> {
    Descriptor descriptor = open_path(path, mode == Open::or_create ? O_RDWR | O_CREAT : O_RDWR);
    if (!descriptor) return disk_error("open", path);
    return std::make_shared<SystemFile>(pools_, buffers_, path, std::move(descriptor));
  });
}

Future<bool> SystemDisk::exists(std::string path) {
  return pools_.files.run([path = std::move(path)]() -> Result<bool> {
    if (::access(path.c_str(), F_OK) == 0) return true;
    if (means_no_such_name(errno)) return false;
    return disk_error("look for", path);
  });
}

Future<std::vector<DirectoryEntry>> SystemDisk::list(std::string directory) {
  return pools_.files.run([directory = std::move(directory)] { return list_now(directory); });
}

Future<void> SystemDisk::make_directory(std::string path) {
  return pools_.files.run([path = std::move(path)]() -> Result<void> {
    if (::mkdir(path.c_str(), 0777) == 0) return {};
    const int cause = errno;
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) return {};
    return disk_error("make directory", path, cause);
  });
}

Future<void> SystemDisk::rename(std::string from, std::string to) {
  return pools_.files.run([from = std::move(from), to = std::move(to)]() -> Result<void> {
    if (::rename(from.c_str(), to.c_str()) == 0) return {};
    const int cause = errno;
    return disk_error("rename", from + " to " + to, cause);
  });
}

Future<void> SystemDisk::remove(std::string path) {
  return pools_.files.run([path = std::move(path)]() -> Result<void> {
    if (std::remove(path.c_str()) == 0 || means_no_such_name(errno)) return {};
    return disk_error("remove", path);
  });
}

Future<void> SystemDisk::sync_directory(std::string directory) {
  return pools_.syncs.run([directory = std::move(directory)]() -> Result<void> {
    const Descriptor opened = open_path(directory, O_RDONLY | O_DIRECTORY);
    if (opened && uninterrupted([&] { return ::fsync(opened.get()); }) == 0) return {};
    return disk_error("sync", directory);
  });
}

Future<std::shared_ptr<DirectoryLock>> SystemDisk::lock(std::string directory) {
  return pools_.files.run(
      [path = std::move(directory)]() -> Result<std::shared_ptr<DirectoryLock>> {
        Descriptor opened = open_path(path, O_RDONLY | O_DIRECTORY);
        if (opened && ::flock(opened.get(), LOCK_EX | LOCK_NB) == 0) {
          return std::make_shared<Flock>(std::move(opened));
        }
        if (errno != EWOULDBLOCK) return disk_error("lock", path);
        return fail(ErrorCode::kafka_storage_error, "cannot lock {}: it is in use", path);
      });
}

Future<DiskSpace> SystemDisk::space(std::string directory) {
  return pools_.files.run([path = std::move(directory)]() -> Result<DiskSpace> {
    std::error_code error;
    const std::filesystem::space_info space = std::filesystem::space(path, error);
    if (error) return disk_error("measure", path, error.value());
    return DiskSpace{static_cast<std::int64_t>(space.capacity),
                     static_cast<std::int64_t>(space.available)};
  });
}

Future<void> SystemDisk::settle() {
  const Promise<void> promise;
  const auto pools_left = std::make_shared<int>(3);
  const auto count_down = [promise, pools_left] {
    if (--*pools_left == 0) promise.complete({});
  };
  pools_.files.after_present_jobs(count_down);
  pools_.syncs.after_present_jobs(count_down);
  pools_.transfers.after_present_jobs(count_down);
  return promise.future();
}

}  // namespace reprise::real
