// Files and directories, as honest as the ones underneath: nothing is durable until it is synced.
// A crash of the process loses nothing that had completed. A power loss may drop, tear or reorder
// unsynced writes, and undo any creation, rename or removal whose directory was not synced.
//
// Operations that are under way together take effect in any order, and a sync covers only what had
// completed when it began. Errors are kafka_storage_error, and name the path and the cause.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/env/future.hpp"

namespace reprise {

// An open file. It stays usable after its name is removed, and closes with its last reference.
class File {
 public:
  virtual ~File() = default;

  // Writes all of the pieces, one after another. A gap before them reads as zeros.
  virtual Future<void> write(std::uint64_t position, std::vector<Bytes> pieces) = 0;
  // Returns fewer bytes only at the end of the file.
  virtual Future<Bytes> read(std::uint64_t position, std::size_t size) = 0;
  virtual Future<std::uint64_t> size() = 0;
  virtual Future<void> truncate(std::uint64_t size) = 0;
  // Makes the content and the size durable, whichever handle wrote them; but not the name.
  virtual Future<void> sync() = 0;
  // A failed sync leaves pages in the cache that the disk lacks, and that no later sync will write.
  // This forgets all pages that are not waiting to be written, so that reads show what is there.
  virtual Future<void> drop_cache() = 0;
};

struct DirectoryEntry {
  std::string name;
  bool is_directory = false;
  std::uint64_t size = 0;  // Of a file.

  bool operator==(const DirectoryEntry&) const = default;
};

// Of a whole file system, in bytes.
struct DiskSpace {
  std::int64_t total = 0;
  std::int64_t free = 0;  // For this process, and for whoever else writes there.
};

// Released when it is destroyed, or when its process dies.
class DirectoryLock {
 public:
  virtual ~DirectoryLock() = default;
};

enum class Open {
  existing,
  or_create,  // Keeps what an existing file holds.
};

// Paths are joined with '/'. A relative one starts at ".".
class Disk {
 public:
  virtual ~Disk() = default;

  virtual Future<std::shared_ptr<File>> open(std::string path, Open mode) = 0;
  virtual Future<bool> exists(std::string path) = 0;
  // Sorted by name.
  virtual Future<std::vector<DirectoryEntry>> list(std::string directory) = 0;
  // The parent must exist. Succeeds if the directory does too.
  virtual Future<void> make_directory(std::string path) = 0;
  // Atomic, within one directory. Replaces a file; never a directory that holds anything.
  virtual Future<void> rename(std::string from, std::string to) = 0;
  // A file or an empty directory. Succeeds if there is no such name.
  virtual Future<void> remove(std::string path) = 0;
  // Makes the names in it durable.
  virtual Future<void> sync_directory(std::string directory) = 0;
  // Writes nothing. Fails at once if the lock is held, even by this process.
  virtual Future<std::shared_ptr<DirectoryLock>> lock(std::string directory) = 0;
  virtual Future<DiskSpace> space(std::string directory) = 0;

  // Completes when all that this process had begun is over, abandoned operations included.
  virtual Future<void> settle() = 0;

  // How many files the caller may keep open without starving the Network of descriptors.
  virtual std::size_t open_file_budget() const = 0;
};

}  // namespace reprise
