#include "sim/world/stored_directory.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace reprise::sim {
namespace {

Inode look_up(const StoredDirectory::Entries& entries, std::string_view name) {
  const auto found = entries.find(name);
  return found == entries.end() ? Inode{} : found->second;
}

}  // namespace

// A change is skipped if it depends on one that was undone: no file gets two names, and none is
// replaced unless somebody asked for that.
void StoredDirectory::Change::apply_to(Entries& entries) const {
  if (!from.empty() && look_up(entries, from) != inode) return;
  if (const Inode in_the_way = look_up(entries, to); in_the_way && in_the_way != replaced) return;
  entries.erase(from);
  if (!to.empty()) entries[to] = inode;
}

Inode StoredDirectory::find(std::string_view name) const {
  return look_up(cached_, name);
}

std::uint64_t StoredDirectory::total_size() const {
  std::uint64_t total = 0;
  for (const auto& [name, inode] : cached_) {
    total += inode.file ? inode.file->content().size() : inode.directory->total_size();
  }
  return total;
}

void StoredDirectory::add(std::string_view name, Inode inode) {
  make({.inode = std::move(inode), .to = std::string{name}});
}

void StoredDirectory::rename(std::string_view from, std::string_view to) {
  make({find(from), std::string{from}, std::string{to}, find(to)});
}

void StoredDirectory::remove(std::string_view name) {
  make({.inode = find(name), .from = std::string{name}});
}

void StoredDirectory::make(Change change) {
  change.apply_to(cached_);
  unsynced_.push_back(std::move(change));
}

void StoredDirectory::sync(std::uint64_t version) {
  if (version <= synced_version_) return;
  const std::size_t count = version - synced_version_;
  for (const Change& change : std::span{unsynced_}.first(count)) change.apply_to(durable_);
  unsynced_.erase(unsynced_.begin(), unsynced_.begin() + static_cast<std::ptrdiff_t>(count));
  synced_version_ = version;
}

void StoredDirectory::lose_unsynced() {
  revert_to_durable();
  for (const auto& [name, inode] : cached_) {
    if (inode.file) inode.file->lose_unsynced();
    if (inode.directory) inode.directory->lose_unsynced();
  }
}

void StoredDirectory::lose_power(Random& random) {
  const std::uint64_t undo_one_in = random.one_in(2) ? 2 : 8;
  for (const Change& change : unsynced_) {
    if (!random.one_in(undo_one_in)) change.apply_to(durable_);
  }
  revert_to_durable();
  for (const auto& [name, inode] : cached_) {
    if (inode.file) inode.file->lose_power(random);
    if (inode.directory) inode.directory->lose_power(random);
  }
}

void StoredDirectory::revert_to_durable() {
  synced_version_ = version();
  unsynced_.clear();
  cached_ = durable_;
}

}  // namespace reprise::sim
