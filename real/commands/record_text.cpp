#include "real/commands/record_text.hpp"

#include <algorithm>

#include <boost/nowide/utf/utf.hpp>
#include <nlohmann/json.hpp>

#include "core/access/base64.hpp"
#include "core/base/text.hpp"
#include "real/commands/command.hpp"

namespace reprise::cli {
namespace {

using Json = nlohmann::ordered_json;

bool is_utf8(ByteView bytes) {
  namespace utf = boost::nowide::utf;
  for (const auto* next = bytes.begin(); next != bytes.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, bytes.end()))) return false;
  }
  return true;
}

void put_bytes(Json& object, const std::string& name, const std::optional<Bytes>& bytes) {
  if (!bytes) {
    object[name] = nullptr;
  } else if (is_utf8(bytes->view())) {
    object[name] = bytes->view();
  } else {
    object[name + "_base64"] = to_base64(bytes->view());
  }
}

Result<std::optional<Bytes>> get_bytes(const Json& object, const std::string& name) {
  if (const auto coded = object.find(name + "_base64"); coded != object.end()) {
    auto bytes = coded->is_string() ? from_base64(coded->get<std::string>()) : std::nullopt;
    if (!bytes) return bad_usage("{}_base64 is not base 64", name);
    return Bytes{std::move(*bytes)};
  }
  const auto text = object.find(name);
  if (text == object.end() || text->is_null()) return std::nullopt;
  if (!text->is_string()) return bad_usage("{} must be a string, or null", name);
  return Bytes{text->get<std::string>()};
}

std::string record_as_json(const TopicPartition& partition, const Record& record, bool in_ascii) {
  Json object{{"topic", partition.topic},
              {"partition", partition.partition},
              {"offset", record.offset.value},
              {"timestamp", record.timestamp.value}};
  put_bytes(object, "key", record.key);
  put_bytes(object, "value", record.value);
  Json& headers = object["headers"] = Json::array();
  for (const RecordHeader& header : record.headers) {
    Json& one = headers.emplace_back(Json::object());
    put_bytes(one, "key", header.key);
    put_bytes(one, "value", header.value);
  }
  return object.dump(-1, ' ', in_ascii, Json::error_handler_t::replace);
}

Result<std::vector<RecordHeader>> headers_in(const Json& record) {
  std::vector<RecordHeader> headers;
  const auto list = record.find("headers");
  if (list == record.end()) return headers;
  const Error malformed = bad_usage(R"(write headers as [{{"key": "...", "value": "..."}}])");
  if (!list->is_array()) return malformed;
  for (const Json& one : *list) {
    const std::optional<Bytes> key = TRY(get_bytes(one, "key"));
    if (!key) return malformed;
    headers.push_back({*key, TRY(get_bytes(one, "value"))});
  }
  return headers;
}

// Any other object would make a tombstone without a word.
Result<void> check_record_fields(const Json& record) {
  constexpr std::string_view known[] = {"topic",     "partition",    "offset",
                                        "timestamp", "key",          "key_base64",
                                        "value",     "value_base64", "headers"};
  if (!record.is_object()) return bad_usage("it is no JSON object");
  for (const auto& field : record.items()) {
    if (std::ranges::count(known, field.key()) > 0) continue;
    return bad_usage("a record has no field {}; to send JSON as the value, leave out --from-json",
                     quote(field.key()));
  }
  if (record.contains("value") || record.contains("value_base64")) return {};
  return bad_usage("it has no value; write null for a tombstone");
}

}  // namespace

std::string format_record(const RecordFormat& format, const TopicPartition& partition,
                          const Record& record) {
  if (format.is_json) return record_as_json(partition, record, format.is_for_terminal) + '\n';
  std::string line;
  const auto put = [&](const std::optional<Bytes>& bytes) {
    if (!bytes) return;
    line += format.is_for_terminal ? printable(bytes->view()) : std::string{bytes->view()};
  };
  if (format.shows_offset) {
    line += fmt::format("{}@{}\t", printable(to_string(partition)), record.offset);
  }
  if (format.shows_key) {
    put(record.key);
    line += '\t';
  }
  if (format.shows_headers) {
    for (const RecordHeader& header : record.headers) {
      if (&header != &record.headers.front()) line += ',';
      put(header.key);
      line += '=';
      put(header.value);
    }
    line += '\t';
  }
  put(record.value);
  return line + '\n';
}

Result<client::ProducerRecord> parse_json_record(std::string_view line) {
  const Json object = Json::parse(line, nullptr, false);
  TRY(check_record_fields(object));
  client::ProducerRecord record;
  record.key = TRY(get_bytes(object, "key"));
  record.value = TRY(get_bytes(object, "value"));
  record.headers = TRY(headers_in(object));
  if (const auto time = object.find("timestamp"); time != object.end()) {
    if (!time->is_number_integer()) return bad_usage("timestamp must be milliseconds since 1970");
    record.timestamp = Timestamp{time->get<std::int64_t>()};
  }
  return record;
}

}  // namespace reprise::cli
