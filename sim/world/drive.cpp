#include "sim/world/drive.hpp"

#include <stdexcept>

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

}  // namespace reprise::sim
