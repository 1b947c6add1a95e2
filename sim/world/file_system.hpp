#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/env/disk.hpp"
#include "sim/world/stored_directory.hpp"

namespace reprise::sim {

// Paths and the rules about them, as POSIX has them. An error holds only the cause, in the words
// of strerror.
class FileSystem {
 public:
  StoredDirectory& root() { return *root_; }
  std::uint64_t total_size() const { return root_->total_size(); }

  Result<Inode> find(std::string_view path) const;
  Result<std::shared_ptr<StoredFile>> file(std::string_view path) const;
  Result<std::shared_ptr<StoredDirectory>> directory(std::string_view path) const;
  Result<std::vector<DirectoryEntry>> list(std::string_view path) const;

  Result<std::shared_ptr<StoredFile>> open(std::string_view path, Open mode);
  Result<void> make_directory(std::string_view path);
  Result<void> rename(std::string_view from, std::string_view to);
  Result<void> remove(std::string_view path);

  // The directory that holds, or would hold, the last name of a path. The root has no name.
  struct Place {
    std::shared_ptr<StoredDirectory> parent;
    std::string_view name;

    Inode inode() const { return name.empty() ? Inode{.directory = parent} : parent->find(name); }
  };
  Result<Place> locate(std::string_view path) const;

 private:
  std::shared_ptr<StoredDirectory> root_ = std::make_shared<StoredDirectory>();
};

}  // namespace reprise::sim
