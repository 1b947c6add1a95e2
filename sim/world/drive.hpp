#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/env/disk.hpp"
#include "sim/world/file_system.hpp"
#include "sim/world/random_stream.hpp"
#include "sim/world/remedy.hpp"

namespace reprise::sim {

enum class DiskOperation {
  open,
  exists,
  list,
  make_directory,
  rename,
  remove,
  sync_directory,
  lock,
  write,
  read,
  size,
  truncate,
  sync,
  drop_cache,
  space,
};

struct DiskTrouble {
  // Each sync takes about so much longer, and now and then another operation up to so much.
  Duration delay{};
  // Files may grow by so much in all, and by what is freed. A write that does not fit is cut short
  // and fails; with no room at all, no file or directory is made either.
  std::optional<std::uint64_t> free_bytes;
  // These fail with an input/output error, one time in so many.
  std::set<DiskOperation> failing;
  std::uint64_t one_in = 1;
};

struct DriveCounters {
  std::uint64_t bytes_read = 0;  // By File::read; not those sent as file ranges.
  std::uint64_t bytes_written = 0;
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  std::uint64_t syncs = 0;  // Of files.
  std::uint64_t directory_syncs = 0;
  std::uint64_t opens = 0;
};

// A machine's storage, which outlives its processes. They reach it through their Disk; tests and
// checkers through this, which takes no time and counts nothing. "/" and "." are one directory.
class Drive {
 public:
  Drive(std::uint64_t seed, std::string_view machine);

  // These see what a process would, and throw std::runtime_error if there is no such path.
  std::string read(std::string_view path) const;
  std::vector<DirectoryEntry> list(std::string_view directory) const;
  bool exists(std::string_view path) const;

  // These are durable at once, and so is all else that is unsynced in the file or directory that
  // they change. write() replaces a file's content, and makes it and its parents if need be.
  void write(std::string_view path, ByteView content);
  void overwrite(std::string_view path, std::uint64_t position, ByteView bytes);
  void remove(std::string_view path);

  // Half of the time all that was not synced is lost. Otherwise each file and each directory meets
  // a fate of its own.
  void lose_power();
  // For when no process runs.
  void wipe() { files_ = {}; }

  // The bytes at a file's beginning that are on the platter. One of their bits can be flipped,
  // or one of them be made unreadable.
  std::uint64_t durable_size(std::string_view path) const;
  void flip_bit(std::string_view path, std::uint64_t bit);
  void spoil(std::string_view path, std::uint64_t position);
  // Syncs a file, as the kernel may at any time.
  void write_back(std::string_view path);

  Remedy afflict(DiskTrouble trouble);

  std::size_t open_files() const { return static_cast<std::size_t>(open_token_.use_count() - 1); }

  // Asked as each operation of a process takes effect. If it says yes, the operation fails with an
  // input/output error instead. A file's path is the one that it was opened by. What a failed sync
  // should have written stays in the cache, and never reaches the platter.
  std::function<bool(DiskOperation, std::string_view path)> fails;
  // What Disk::open_file_budget() says. Nothing enforces it: compare it with open_files().
  std::size_t open_file_budget = 1024;
  DriveCounters counters;

 private:
  friend class ProcessDisk;

  struct Affliction {
    DiskTrouble trouble;
    std::optional<std::uint64_t> capacity;
  };

  bool draw_failure(DiskOperation operation, std::string_view path);
  Duration slowness() const;
  std::uint64_t room() const;

  FileSystem files_;
  std::list<Affliction> afflictions_;
  RandomStream timing_;
  RandomStream damage_;
  std::shared_ptr<const void> open_token_ = std::make_shared<char>();  // Each open file holds one.
};

}  // namespace reprise::sim
