#include "sim/world/file_system.hpp"

#include <algorithm>
#include <string>

namespace reprise::sim {
namespace {

constexpr std::size_t longest_name = 255;

Error refusal(const char* cause) {
  return {ErrorCode::kafka_storage_error, cause};
}

Error no_such_name() {
  return refusal("No such file or directory");
}

std::vector<std::string_view> names_in(std::string_view path) {
  constexpr std::size_t usual_depth = 4;
  std::vector<std::string_view> names;
  names.reserve(usual_depth);
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(name.size() + 1, path.size()));
    if (name == "..") {
      if (!names.empty()) names.pop_back();
    } else if (!name.empty() && name != ".") {
      names.push_back(name);
    }
  }
  return names;
}

Result<void> may_replace(const Inode& old, const Inode& by) {
  if (old.file && by.directory) return refusal("Not a directory");
  if (old.directory && by.file) return refusal("Is a directory");
  if (old.directory && !old.directory->entries().empty()) return refusal("Directory not empty");
  return {};
}

}  // namespace

Result<FileSystem::Place> FileSystem::locate(std::string_view path) const {
  if (path.empty()) return no_such_name();
  Place place{root_, {}};
  for (const std::string_view name : names_in(path)) {
    const Inode above = place.inode();
    if (!above) return no_such_name();
    if (above.file) return refusal("Not a directory");
    if (name.size() > longest_name) return refusal("File name too long");
    place = {above.directory, name};
  }
  return place;
}

Result<Inode> FileSystem::find(std::string_view path) const {
  Inode inode = TRY(locate(path)).inode();
  if (!inode) return no_such_name();
  return inode;
}

Result<std::shared_ptr<StoredFile>> FileSystem::file(std::string_view path) const {
  const Inode inode = TRY(find(path));
  if (!inode.file) return refusal("Is a directory");
  return inode.file;
}

Result<std::shared_ptr<StoredDirectory>> FileSystem::directory(std::string_view path) const {
  const Inode inode = TRY(find(path));
  if (!inode.directory) return refusal("Not a directory");
  return inode.directory;
}

Result<std::vector<DirectoryEntry>> FileSystem::list(std::string_view path) const {
  const auto listed = TRY(directory(path));
  std::vector<DirectoryEntry> entries;
  for (const auto& [name, inode] : listed->entries()) {
    entries.push_back({name, !inode.file, inode.file ? inode.file->content().size() : 0});
  }
  return entries;
}

Result<std::shared_ptr<StoredFile>> FileSystem::open(std::string_view path, Open mode) {
  const Place place = TRY(locate(path));
  if (mode == Open::or_create && !place.inode()) {
    place.parent->add(place.name, {.file = std::make_shared<StoredFile>()});
  }
  return file(path);
}

Result<void> FileSystem::make_directory(std::string_view path) {
  const Place place = TRY(locate(path));
  const Inode inode = place.inode();
  if (inode.file) return refusal("File exists");
  if (!inode) place.parent->add(place.name, {.directory = std::make_shared<StoredDirectory>()});
  return {};
}

Result<void> FileSystem::rename(std::string_view from, std::string_view to) {
  const Place source = TRY(locate(from));
  const Place target = TRY(locate(to));
  if (source.name.empty() || target.name.empty()) return refusal("Device or resource busy");
  if (source.parent != target.parent) return refusal("Invalid cross-device link");
  if (!source.inode()) return no_such_name();
  if (source.name == target.name) return {};
  TRY(may_replace(target.inode(), source.inode()));
  source.parent->rename(source.name, target.name);
  return {};
}

Result<void> FileSystem::remove(std::string_view path) {
  const Result<Place> place = locate(path);
  if (!place || !place->inode()) return {};
  if (place->name.empty()) return refusal("Device or resource busy");
  const Inode inode = place->inode();
  if (inode.directory && !inode.directory->entries().empty()) return refusal("Directory not empty");
  place->parent->remove(place->name);
  return {};
}

}  // namespace reprise::sim
