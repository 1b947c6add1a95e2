#include "sim/world/drive.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

namespace reprise::sim {
namespace {

template <class T>
T or_throw(const Result<T>& result, std::string_view path) {
  if (!result) throw std::runtime_error{fmt::format("{}: {}", path, result.error().message)};
  return result.value();
}

void sync_name(const FileSystem& files, std::string_view path) {
  const auto parent = or_throw(files.locate(path), path).parent;
  parent->sync(parent->version());
}

}  // namespace

Drive::Drive(std::uint64_t seed, std::string_view machine)
    : timing_(seed, fmt::format("disk/{}", machine)),
      damage_(seed, fmt::format("damage/{}", machine)) {}

std::string Drive::read(std::string_view path) const {
  const auto file = or_throw(files_.file(path), path);
  return std::string{file->content().read(0, file->content().size()).view()};
}

std::vector<DirectoryEntry> Drive::list(std::string_view directory) const {
  return or_throw(files_.list(directory), directory);
}

bool Drive::exists(std::string_view path) const {
  return files_.find(path).ok();
}

void Drive::write(std::string_view path, ByteView content) {
  for (auto slash = path.find('/', 1); slash != path.npos; slash = path.find('/', slash + 1)) {
    const std::string_view parent = path.substr(0, slash);
    or_throw(files_.make_directory(parent), parent);
    sync_name(files_, parent);
  }
  or_throw(files_.open(path, Open::or_create), path)->resize(0);
  sync_name(files_, path);
  overwrite(path, 0, content);
}

void Drive::overwrite(std::string_view path, std::uint64_t position, ByteView bytes) {
  const auto file = or_throw(files_.file(path), path);
  file->write(position, Bytes::copy_of(bytes));
  file->sync(file->version());
}

void Drive::remove(std::string_view path) {
  or_throw(files_.remove(path), path);
  sync_name(files_, path);
}

void Drive::lose_power() {
  if (damage_.one_in(2)) {
    files_.root().lose_unsynced();
  } else {
    files_.root().lose_power(damage_);
  }
}

std::uint64_t Drive::durable_size(std::string_view path) const {
  return or_throw(files_.file(path), path)->durable_size();
}

void Drive::flip_bit(std::string_view path, std::uint64_t bit) {
  or_throw(files_.file(path), path)->flip_bit(bit);
}

void Drive::spoil(std::string_view path, std::uint64_t position) {
  or_throw(files_.file(path), path)->spoil(position);
}

void Drive::write_back(std::string_view path) {
  overwrite(path, 0, {});
}

Remedy Drive::afflict(DiskTrouble trouble) {
  std::optional<std::uint64_t> capacity;
  if (trouble.free_bytes) capacity = files_.total_size() + *trouble.free_bytes;
  const auto added = afflictions_.insert(afflictions_.end(), {std::move(trouble), capacity});
  return [this, added] { afflictions_.erase(added); };
}

bool Drive::draw_failure(DiskOperation operation, std::string_view path) {
  for (const auto& [trouble, capacity] : afflictions_) {
    if (trouble.failing.contains(operation) && damage_.one_in(trouble.one_in)) return true;
  }
  return fails && fails(operation, path);
}

Duration Drive::slowness() const {
  Duration sum{};
  for (const Affliction& affliction : afflictions_) sum += affliction.trouble.delay;
  return sum;
}

std::uint64_t Drive::room() const {
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  for (const auto& [trouble, capacity] : afflictions_) {
    if (capacity) least = std::min(least, *capacity - std::min(*capacity, files_.total_size()));
  }
  return least;
}

}  // namespace reprise::sim
