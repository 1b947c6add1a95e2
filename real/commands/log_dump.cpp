// `reprise log dump`
#include <cstdio>

#include <unistd.h>

#include "core/base/settings.hpp"
#include "core/base/text.hpp"
#include "core/record/marker.hpp"
#include "real/commands/commands.hpp"
#include "real/commands/log_files.hpp"
#include "real/commands/output.hpp"
#include "real/commands/record_text.hpp"

namespace reprise::cli {
namespace {

// As a partition's folder is named: "orders-0".
TopicPartition partition_at(const std::filesystem::path& segment) {
  const std::string name = std::filesystem::canonical(segment).parent_path().filename();
  const std::size_t dash = name.rfind('-');
  const auto index = dash == name.npos ? std::nullopt : parse_integer(name.substr(dash + 1));
  if (!index) return {name};
  return {name.substr(0, dash), static_cast<std::int32_t>(*index)};
}

Facts facts_of(const Batch& batch, std::uint64_t position) {
  constexpr const char* codecs[] = {"none", "gzip", "snappy", "lz4", "zstd", "5", "6", "7"};
  const BatchHeader& header = batch.header;
  const std::optional<Marker> marker = read_marker(batch);
  return {{"offset", header.base_offset},
          {"last_offset", header.last_offset()},
          {"records", header.record_count},
          {"position", position},
          {"bytes", header.size()},
          {"epoch", header.leader_epoch},
          {"max_timestamp", header.max_timestamp},
          {"compression", codecs[static_cast<std::size_t>(header.compression())]},
          {"producer", header.producer_id},
          {"producer_epoch", header.producer_epoch},
          {"sequence", header.base_sequence < 0 ? Cell{} : Cell{header.base_sequence}},
          {"transactional", header.is_transactional()},
          {"marker", marker ? Cell{marker->commits ? "commit" : "abort"} : Cell{}}};
}

struct Dump {
  RecordFormat format;
  bool shows_batches = false;
  Offset from;
  std::int64_t left = 0;

  Result<void> print_segment(const std::filesystem::path& path) {
    SegmentScan scan = TRY(SegmentScan::open(path));
    const TopicPartition partition = partition_at(path);
    while (left > 0) {
      const std::uint64_t position = scan.position();
      const std::optional<Batch> batch = TRY(scan.next());
      if (!batch) break;
      if (batch->header.last_offset() < from) continue;
      if (shows_batches) {
        Output{format.is_json}.line(facts_of(*batch, position));
        --left;
      } else if (!batch->header.is_control()) {
        TRY(print_records(partition, *batch));
      }
    }
    return {};
  }

  Result<void> print_records(const TopicPartition& partition, const Batch& batch) {
    for (const Record& record : TRY(read_records(batch))) {
      if (record.offset < from || left == 0) continue;
      fmt::print("{}", format_record(format, partition, record));
      --left;
    }
    return {};
  }
};

Result<void> log_dump(const Arguments& arguments) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  Dump dump{.format = {arguments.has("--json"), true, true, true, ::isatty(STDOUT_FILENO) != 0},
            .shows_batches = arguments.has("--batches")};
  dump.from = Offset{TRY(arguments.number("--from", 0, most)).value_or(0)};
  dump.left = TRY(arguments.number("--count", 1, most)).value_or(most);
  const std::filesystem::path path = arguments.text("path");
  if (is_regular_file(path)) return dump.print_segment(path);

  if (!is_directory(path) || segments_in(path).empty()) {
    return bad_usage("{} is no .log file, and holds none; name a folder such as data/orders-0",
                     quote(path.native()));
  }
  const auto segments = segments_in(path);
  auto segment = segments.upper_bound(dump.from);
  if (segment != segments.begin()) --segment;
  for (; segment != segments.end(); ++segment) TRY(dump.print_segment(segment->second));
  return {};
}

}  // namespace

Command log_dump_command() {
  return {"dump",
          "Print the records in a partition's files",
          "reprise log dump data/orders-0 --from 1500 --count 10\n"
          "reprise log dump data/orders-0/00000000000000000000.log --batches",
          {{"path", "PATH", "A partition's folder, or one .log file", Occurs::once},
           {"--from", "OFFSET", "Where to begin"},
           {"-n,--count", "N", "Stop after so many lines"},
           {"--batches", "", "Print batches and markers, not records"},
           json_option()},
          log_dump};
}

}  // namespace reprise::cli
