#include "tests/soak/testimony.hpp"

#include <sstream>

namespace reprise::soak {
namespace {

const std::string topic = "orders";

struct Line {
  explicit Line(const std::string& text) {
    std::istringstream words{text};
    std::int64_t nanoseconds = 0;
    words >> kind >> key >> nanoseconds;
    at = sim::Time{nanoseconds};
    if (kind != "send") words >> partition >> offset.value >> timestamp.value;
    words >> digest;
  }

  std::string kind;
  std::string key;
  sim::Time at{};
  std::int32_t partition = 0;
  Offset offset;
  Timestamp timestamp;
  std::uint32_t digest = 0;
};

std::vector<Line> lines_of(const Testimony& testimony) {
  std::vector<Line> lines;
  std::istringstream stream{testimony.lines};
  // A last line without its end was cut short.
  for (std::string text; std::getline(stream, text) && !stream.eof();) lines.emplace_back(text);
  return lines;
}

class Clerk {
 public:
  void take_sends(const Testimony& testimony, int producer) {
    const std::size_t before = history.sends.size();
    for (const Line& line : lines_of(testimony)) {
      if (line.kind != "send") continue;
      records_[line.key] = {std::ssize(history.sends)};
      history.sends.push_back(
          {.topic = topic, .producer = producer, .at = line.at, .digest = line.digest});
    }
    if (history.sends.size() > before) history.subscriptions.push_back({testimony.witness, topic});
  }

  void take_the_rest(const Testimony& testimony) {
    for (const Line& line : lines_of(testimony)) {
      if (line.kind == "ack" || line.kind == "fail") take_answer(line);
      if (line.kind == "read") take_read(testimony.witness, line);
      if (line.kind == "kept") take_kept(line);
    }
  }

  // A partition of which nothing was kept has been read back too.
  void close() {
    for (auto& [partition, log] : history.topics[{topic}].logs) {
      if (!log.read_back) log.read_back = {sim::Time::max(), Offset{0}};
    }
  }

  sim::History history;

 private:
  sim::LogHistory& log_of(const Line& line) { return history.log({topic}, line.partition); }

  sim::Entry entry_of(const Line& line) const {
    const auto known = records_.find(line.key);
    const sim::RecordId record = known != records_.end() ? known->second : sim::RecordId{};
    return {record, line.offset, line.timestamp, line.digest};
  }

  void take_answer(const Line& line) {
    const sim::RecordId record = records_.at(line.key);
    sim::Send& sent = history.sends.at(static_cast<std::size_t>(record.value));
    sent.answered_at = line.at;
    sent.outcome = line.kind == "ack" ? sim::Outcome::acknowledged : sim::Outcome::unknown;
    if (line.kind == "fail") {
      // No fault lasts nearly as long as a producer retries.
      history.waits_given_up.push_back({line.at, "a producer gave up on record " + line.key});
      return;
    }
    sent.partition = line.partition;
    log_of(line).acknowledgements.push_back({record, line.offset, line.timestamp, line.at});
  }

  void take_read(const std::string& witness, const Line& line) {
    std::vector<sim::Reading>& readings = log_of(line).readings;
    if (readings.empty() || readings.back().reader != witness) {
      readings.push_back({.reader = witness, .from = Offset{0}});
    }
    readings.back().polls.push_back({line.at, {entry_of(line)}});
  }

  void take_kept(const Line& line) {
    std::optional<sim::ReadBack>& read_back = log_of(line).read_back;
    if (!read_back) read_back = {line.at, Offset{0}};
    read_back->entries.push_back(entry_of(line));
  }

  std::map<std::string, sim::RecordId> records_;
};

}  // namespace

sim::History history_of(const std::vector<Testimony>& testimonies) {
  Clerk clerk;
  for (int producer = 0; const Testimony& one : testimonies) clerk.take_sends(one, producer++);
  for (const Testimony& one : testimonies) clerk.take_the_rest(one);
  clerk.close();
  return std::move(clerk.history);
}

}  // namespace reprise::soak
