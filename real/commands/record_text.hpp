// Records as lines of text or of JSON.
#pragma once

#include <string>

#include "core/record/records.hpp"
#include "net/client/delivery.hpp"

namespace reprise::cli {

struct RecordFormat {
  bool is_json = false;
  bool shows_offset = false;
  bool shows_key = false;
  bool shows_headers = false;
  // Bytes that a terminal would obey are then escaped.
  bool is_for_terminal = true;
};

// With its newline.
std::string format_record(const RecordFormat& format, const TopicPartition& partition,
                          const Record& record);

// What format_record() writes as JSON, less where the record was.
Result<client::ProducerRecord> parse_json_record(std::string_view line);

}  // namespace reprise::cli
