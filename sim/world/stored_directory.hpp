#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/env/disk.hpp"
#include "core/env/random.hpp"
#include "sim/world/stored_file.hpp"

namespace reprise::sim {

class StoredDirectory;

// What a name stands for: a file, a directory, or with neither, nothing.
struct Inode {
  std::shared_ptr<StoredFile> file;
  std::shared_ptr<StoredDirectory> directory;

  explicit operator bool() const { return file || directory; }
  bool operator==(const Inode&) const = default;
};

// Like a StoredFile, it knows its cached state, its durable state, and the changes between them.
class StoredDirectory {
 public:
  using Entries = std::map<std::string, Inode, std::less<>>;

  const Entries& entries() const { return cached_; }
  Inode find(std::string_view name) const;
  // Of all files in it and below it.
  std::uint64_t total_size() const;

  void add(std::string_view name, Inode inode);
  void rename(std::string_view from, std::string_view to);
  void remove(std::string_view name);

  std::uint64_t version() const { return synced_version_ + unsynced_.size(); }
  void sync(std::uint64_t version);

  // These two go on into all that the directory then holds.
  void lose_unsynced();
  // Undoes any subset of the unsynced changes.
  void lose_power(Random& random);

  std::weak_ptr<DirectoryLock> lock;

 private:
  // Moves an inode between names. A creation comes from no name, and a removal goes to none.
  struct Change {
    Inode inode;
    std::string from;
    std::string to;
    Inode replaced;

    void apply_to(Entries& entries) const;
  };

  void make(Change change);
  void revert_to_durable();

  Entries cached_;
  Entries durable_;
  std::vector<Change> unsynced_;
  std::uint64_t synced_version_ = 0;
};

}  // namespace reprise::sim
