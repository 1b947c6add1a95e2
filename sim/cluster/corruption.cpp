// Where the fault `corrupt` does its harm.
#include <algorithm>

#include <fmt/core.h>

#include "core/base/settings.hpp"
#include "core/base/text.hpp"
#include "core/quorum/quorum.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/cluster/spell.hpp"

namespace reprise::sim {
namespace {

struct SegmentFile {
  TopicPartition log;
  std::string path;
};

// "orders-0"
std::optional<TopicPartition> log_in_folder(std::string_view folder) {
  const std::size_t dash = folder.rfind('-');
  if (dash == std::string_view::npos) return std::nullopt;
  const std::optional<std::int64_t> index = parse_integer(folder.substr(dash + 1));
  if (!index) return std::nullopt;
  return TopicPartition{std::string{folder.substr(0, dash)}, static_cast<std::int32_t>(*index)};
}

bool is_aimed_at(const Fault& fault, const TopicPartition& log) {
  if (fault.metadata || log.topic == Quorum::log_name) {
    return fault.metadata && log.topic == Quorum::log_name;
  }
  return (fault.topic.empty() || fault.topic == log.topic) &&
         fault.partition.value_or(log.partition) == log.partition;
}

// Those that hold anything, wherever the data folder is.
std::vector<SegmentFile> segments_for(const Fault& fault, const Drive& drive,
                                      const std::string& folder = ".") {
  const auto log = log_in_folder(std::string_view{folder}.substr(folder.rfind('/') + 1));
  std::vector<SegmentFile> found;
  for (const DirectoryEntry& entry : drive.list(folder)) {
    const std::string path = fmt::format("{}/{}", folder, entry.name);
    if (entry.is_directory) {
      std::ranges::move(segments_for(fault, drive, path), std::back_inserter(found));
    } else if (log && is_aimed_at(fault, *log) && entry.name.ends_with(".log") && entry.size > 0) {
      found.push_back({*log, path});
    }
  }
  return found;
}

// Small writes are synced in the journal, so a young log may have nothing on the platter itself.
std::vector<SegmentFile> synced_segments_for(const Fault& fault, Drive& drive) {
  std::vector<SegmentFile> segments = segments_for(fault, drive);
  const auto is_unsynced = [&](const SegmentFile& file) {
    return drive.durable_size(file.path) == 0;
  };
  if (std::ranges::all_of(segments, is_unsynced)) {
    for (const SegmentFile& file : segments) drive.write_back(file.path);
  }
  std::erase_if(segments, is_unsynced);
  return segments;
}

std::string folder_of(const std::string& path) {
  return path.substr(0, path.rfind('/'));
}

std::string path_of(HarmedFile file, const SegmentFile& segment) {
  if (file == HarmedFile::segment) return segment.path;
  std::string folder = folder_of(segment.path);
  if (file != HarmedFile::partition_meta) folder = folder_of(folder);
  return fmt::format("{}/{}", folder, harmed_file_names[static_cast<std::size_t>(file)]);
}

}  // namespace

bool choose_log(Fault& fault, Actor& node, Random& random) {
  const std::vector<SegmentFile> segments = segments_for(fault, node.machine().drive());
  if (segments.empty()) return false;
  if (fault.metadata) return true;
  const TopicPartition& log = segments[random.below(segments.size())].log;
  fault.topic = log.topic;
  fault.partition = log.partition;
  return true;
}

void harm_a_file(Cluster& cluster, const Fault& fault, Actor& node) {
  Drive& drive = node.machine().drive();
  const std::vector<SegmentFile> segments = synced_segments_for(fault, drive);
  if (segments.empty()) return;

  RandomStream random =
      cluster.world().stream(fmt::format("corruption/{}/{}", node.name(), node.lives()));
  const std::string path = path_of(
      fault.file, segments[fault.tail ? segments.size() - 1 : random.below(segments.size())]);
  constexpr std::uint64_t bits_of_a_tail = 256;
  const std::uint64_t bits = drive.durable_size(path) * 8;
  const std::uint64_t bit =
      bits - 1 - random.below(fault.tail ? std::min(bits, bits_of_a_tail) : bits);
  const std::string place = fmt::format("byte {} of {}", bit / 8, path.substr(2));
  if (fault.unreadable) {
    drive.spoil(path, bit / 8);
    cluster.note(fmt::format("on {}, {} can no longer be read", node.name(), place));
  } else {
    drive.flip_bit(path, bit);
    cluster.note(fmt::format("on {}, a bit flips in {}", node.name(), place));
  }
}

}  // namespace reprise::sim
