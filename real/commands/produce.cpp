// `reprise produce`
#include <unistd.h>

#include "core/base/text.hpp"
#include "net/client/producer.hpp"
#include "real/commands/call.hpp"
#include "real/commands/commands.hpp"
#include "real/commands/record_text.hpp"
#include "real/commands/spelling.hpp"
#include "real/runtime/descriptor.hpp"

namespace reprise::cli {
namespace {

// A worker waits for standard input, so that what has been read is delivered meanwhile.
class InputLines {
 public:
  InputLines(const Env& env, std::size_t longest) : env_(env), longest_(longest) {}

  // Nothing at the end. The line lasts until the next call.
  Result<std::optional<std::string_view>> next() {
    std::size_t end = held_.find('\n', start_);
    while (end == std::string::npos && !has_ended_) {
      held_.erase(0, std::exchange(start_, 0));
      if (held_.size() > longest_) {
        return Error{ErrorCode::message_too_large, "it is far longer than max.request.size"};
      }
      const std::string more = TRY(offload(env_, read_some));
      has_ended_ = more.empty();
      held_ += more;
      end = held_.find('\n', held_.size() - more.size());
    }
    if (start_ >= held_.size()) return std::nullopt;
    end = std::min(end, held_.size());
    const std::size_t start = std::exchange(start_, end + 1);
    return std::string_view{held_}.substr(start, end - start);
  }

 private:
  static Result<std::string> read_some() {
    std::string bytes(64 * 1024, '\0');
    const ssize_t size =
        real::uninterrupted([&] { return ::read(STDIN_FILENO, bytes.data(), bytes.size()); });
    if (size < 0) return real::disk_error("read", "standard input");
    bytes.resize(static_cast<std::size_t>(size));
    return bytes;
  }

  const Env& env_;
  std::size_t longest_;
  std::string held_;
  std::size_t start_ = 0;
  bool has_ended_ = false;
};

// How a line becomes a record.
struct LineFormat {
  client::ProducerRecord model;
  bool is_json = false;
  std::string separator;

  Result<client::ProducerRecord> record_of(std::string_view line) const {
    client::ProducerRecord record = model;
    if (is_json) {
      client::ProducerRecord parsed = TRY(parse_json_record(line));
      if (parsed.key) record.key = parsed.key;
      record.value = parsed.value;
      record.timestamp = parsed.timestamp;
      record.headers.insert(record.headers.begin(), parsed.headers.begin(), parsed.headers.end());
      return record;
    }
    if (!separator.empty()) {
      const std::size_t place = line.find(separator);
      if (place == line.npos) return bad_usage("it lacks the separator {}", quote(separator));
      record.key = Bytes::copy_of(line.substr(0, place));
      line.remove_prefix(place + separator.size());
    }
    record.value = Bytes::copy_of(line);
    return record;
  }
};

Result<LineFormat> line_format_of(const Arguments& arguments) {
  TRY(arguments.at_most_one_of("--key", "--key-separator"));
  TRY(arguments.at_most_one_of("--from-json", "--key-separator"));
  LineFormat format{
      {arguments.text("topic")}, arguments.has("--from-json"), arguments.text("--key-separator")};
  if (arguments.has("--key-separator") && format.separator.empty()) {
    return bad_usage("--key-separator cannot be empty");
  }
  if (const auto partition = TRY(arguments.number("--partition", 0))) {
    format.model.partition = static_cast<std::int32_t>(*partition);
  }
  if (arguments.has("--key")) format.model.key = Bytes{arguments.text("--key")};
  for (const auto& [name, value] : TRY(parse_pairs("--header", arguments.all("--header")))) {
    format.model.headers.push_back({Bytes{name}, Bytes{value}});
  }
  return format;
}

class Production {
 public:
  Production(const Env& env, const client::ProducerSettings& settings, LineFormat format)
      : env_(env),
        format_(std::move(format)),
        is_transactional_(settings.transactional_id.has_value()),
        lines_(env, static_cast<std::size_t>(settings.max_request_size) * most_json_per_byte),
        producer_(env, settings) {}

  Result<std::int64_t> run() {
    TRY(check_topic());
    if (is_transactional_) {
      TRY(producer_.init_transactions());
      TRY(producer_.begin_transaction());
    }
    for (std::int64_t line = 1; !failure_; ++line) {
      const Result<bool> sent = send_next(line);
      if (!sent) note_failure(line, sent.error());
      if (!sent || !*sent) break;
    }
    producer_.flush();
    if (is_transactional_) return end_transaction();
    if (!failure_) return written_;
    const std::string doubt = in_doubt_ > 0 ? fmt::format(", and {} in doubt", in_doubt_) : "";
    return fail(failure_->code, "{}; {} written{}", failure_->message, count_of(written_, "record"),
                doubt);
  }

 private:
  static constexpr std::size_t most_json_per_byte = sizeof "\\u0000";

  Result<void> check_topic() {
    const client::ProducerRecord& model = format_.model;
    const std::int32_t count =
        TRY(producer_.await_partition_count(model.topic, env_.clock.after(Call::patience)));
    if (model.partition.value_or(0) < count) return {};
    return fail(ErrorCode::unknown_topic_or_partition, "topic {} has only {}", quote(model.topic),
                count_of(count, "partition"));
  }

  Result<bool> send_next(std::int64_t line) {
    const std::optional<std::string_view> text = TRY(lines_.next());
    if (!text || failure_) return false;
    client::ProducerRecord record = TRY(format_.record_of(*text));
    TRY(producer_.send(std::move(record), [this, line](const client::Delivery& delivery) {
      if (!delivery.error) ++written_;
      if (delivery.error && delivery.maybe_written) ++in_doubt_;
      if (delivery.error) note_failure(line, *delivery.error);
    }));
    return true;
  }

  void note_failure(std::int64_t line, const Error& error) {
    if (!failure_) failure_ = fail(error.code, "line {}: {}", line, error.message);
  }

  Result<std::int64_t> end_transaction() {
    if (failure_) {
      producer_.abort_transaction();
      return fail(failure_->code, "{}; the transaction is not committed", failure_->message);
    }
    const client::TransactionEnd end = producer_.commit_transaction();
    if (end.fate == client::Fate::committed) return written_;
    const Error error = end.error.value_or(Error{});
    return fail(error.code, "{}; the transaction {}", error.message,
                end.fate == client::Fate::unknown ? "may have committed" : "is not committed");
  }

  const Env& env_;
  const LineFormat format_;
  const bool is_transactional_;
  InputLines lines_;
  std::int64_t written_ = 0;
  std::int64_t in_doubt_ = 0;
  std::optional<Error> failure_;
  client::Producer producer_;
};

Result<void> produce_lines(Call& call) {
  const LineFormat format = TRY(line_format_of(call.arguments));
  const client::ProducerSettings settings = TRY(client::load_producer_settings(call.settings));
  TRY(call.reach());
  const std::int64_t written = TRY(Production{call.env, settings, format}.run());
  const std::string& topic = format.model.topic;
  call.output.outcome(fmt::format("wrote {} to {}", count_of(written, "record"), topic),
                      {{"topic", topic}, {"records", written}});
  return {};
}

}  // namespace

Command produce_command() {
  return calling_cluster(
      {"produce",
       "Send each line of standard input as a record",
       "echo hello | reprise produce orders --key alice --header trace=42\n"
       "reprise produce orders --key-separator : --set compression.type=zstd < orders.txt\n"
       "reprise consume orders --json --until-end | reprise produce copy --from-json",
       {{"topic", "TOPIC", "Where the records go", Occurs::once},
        {"-k,--key", "KEY", "The key of every record"},
        {"--key-separator", "TEXT", "Each line is a key, this, and a value"},
        {"-H,--header", "NAME=VALUE", "A header for every record", Occurs::any_times},
        {"--partition", "P", "Else it follows from the key"},
        {"--from-json", "", "Each line is a record, as consume --json prints it"}}},
      produce_lines, ClientKind::producer);
}

}  // namespace reprise::cli
