#include "sim/report/trace.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/report/json_report.hpp"
#include "sim/report/text_report.hpp"

namespace reprise::sim {
namespace {

struct PlayedRun {
  const RunResult& result;
  const std::string& description;
  const std::vector<KeptLogLine>& log;
};

using TraceJson = nlohmann::ordered_json;

constexpr auto role_words = std::to_array<std::string_view>(
    {"routine", "fault", "remedy", "election", "shrinkage", "loss"});
constexpr auto fact_words = std::to_array<std::string_view>(
    {"recovered", "damaged", "created", "removed", "appended", "synced", "cut", "restarted",
     "compacted", "leads", "committed"});
constexpr auto outcome_words =
    std::to_array<std::string_view>({"pending", "acknowledged", "refused", "unknown"});
constexpr auto level_words = std::to_array<std::string_view>({"debug", "info", "warning", "error"});

std::string_view word_for(const auto& words, auto choice) {
  return words.at(static_cast<std::size_t>(choice));
}

// To the microsecond.
double trace_time(Time time) {
  return static_cast<double>(time / std::chrono::microseconds{1}) / 1e6;
}

std::string trace_line(const TraceJson& json) {
  return json.dump(-1, ' ', false, TraceJson::error_handler_t::replace) + '\n';
}

// Pairs of an offset and a record.
TraceJson entries_as_json(const std::vector<Entry>& entries) {
  TraceJson pairs = TraceJson::array();
  for (const Entry& entry : entries) pairs.push_back({entry.offset.value, entry.record.value});
  return pairs;
}

class TraceWriter {
 public:
  explicit TraceWriter(const PlayedRun& played) : played_(played), history_(played.result.history) {
    number_topics();
  }

  std::string write(std::string_view replay_command) {
    add_story();
    add_replicas();
    add_sends();
    for (const auto& [key, topic] : history_.topics) {
      for (const auto& [index, log] : topic.logs) add_clients(label_of(key, index), log);
    }
    for (const Finding& finding : played_.result.findings) add_finding(finding);

    std::string text = opening_line(replay_command);
    for (const auto& [time, line] : lines_) text += line;
    return text;
  }

 private:
  std::string opening_line(std::string_view replay_command) const {
    TraceJson run{{"t", 0}, {"type", "run"}, {"version", 1}};
    run.update(TraceJson::parse(report_as_json(played_.result, replay_command)));
    run["description"] = played_.description;
    run["nodes"] = TraceJson::array();
    for (const auto& [id, name] : history_.node_names) run["nodes"].push_back(name);
    return trace_line(run);
  }

  Time within_run(Time time) const { return std::min(time, played_.result.simulated); }

  void add(Time at, std::string_view type, const TraceJson& fields) {
    TraceJson line{{"t", trace_time(within_run(at))}, {"type", type}};
    line.update(fields);
    lines_.emplace(within_run(at), trace_line(line));
  }

  // A topic that is created again is another topic, and must not share a label with the first.
  void number_topics() {
    std::map<std::string, int> namesakes;
    for (const Appointment& appointment : history_.appointments) {
      const TopicId topic = appointment.partition.topic;
      if (incarnations_.contains(topic)) continue;
      incarnations_[topic] = ++namesakes[history_.topic_names.at(topic)];
    }
  }

  std::string numbered(std::string name, TopicId topic) const {
    const auto number = incarnations_.find(topic);
    if (number == incarnations_.end() || number->second == 1) return name;
    return fmt::format("{} ({})", name, number->second);
  }
  std::string label_of(const PartitionId& log) const {
    return numbered(history_.name_of(log), log.topic);
  }
  std::string label_of(const TopicKey& topic, std::int32_t index) const {
    return numbered(to_string(TopicPartition{topic.name, index}), topic.id);
  }

  TraceJson name_of_node(NodeId id) const {
    const auto name = history_.node_names.find(id);
    return name == history_.node_names.end() ? TraceJson{} : TraceJson(name->second);
  }
  TraceJson names_of_nodes(const std::vector<NodeId>& ids) const {
    TraceJson names = TraceJson::array();
    for (const NodeId id : ids) names.push_back(name_of_node(id));
    return names;
  }

  void add_story() {
    for (const Strike& strike : history_.strikes) {
      add(strike.from, "fault",
          {{"do", strike.kind}, {"victims", strike.victims}, {"until", trace_time(strike.until)}});
    }
    for (const Event& event : history_.events) {
      TraceJson fields{{"role", word_for(role_words, event.role)}, {"text", event.text}};
      if (!event.log.empty()) fields["log"] = event.log;
      add(event.at, "event", fields);
    }
    for (KeptLogLine line : played_.log) {
      std::ranges::replace(line.machine, '-', ' ');
      add(line.at, "log",
          {{"node", line.machine},
           {"level", word_for(level_words, line.level)},
           {"text", line.text}});
    }
  }

  void add_replicas() {
    for (const Appointment& appointment : history_.appointments) {
      add(appointment.at, "partition",
          {{"log", label_of(appointment.partition)},
           {"leader", name_of_node(appointment.leader)},
           {"epoch", appointment.epoch.value},
           {"replicas", names_of_nodes(appointment.replicas)},
           {"isr", names_of_nodes(appointment.isr)}});
    }
    for (const auto& [at, node, fact] : history_.testimonies) {
      TraceJson fields{{"node", name_of_node(node)}, {"log", label_of(fact.partition)}};
      fields["offset"] = fact.offset.value;
      if (fact.kind == Fact::Kind::appended || fact.kind == Fact::Kind::compacted) {
        fields["end"] = fact.end.value;
      }
      if (fact.epoch.known()) fields["epoch"] = fact.epoch.value;
      if (fact.kind == Fact::Kind::appended) fields["checksum"] = fact.checksum;
      add(at, word_for(fact_words, fact.kind), fields);
    }
  }

  void add_sends() {
    for (std::int64_t record = 0; const Send& send : history_.sends) {
      const std::string client = history_.name_of_producer(send.producer);
      TraceJson fields{{"client", client}, {"record", record}, {"topic", send.topic}};
      if (send.transaction.known()) fields["transaction"] = send.transaction.value;
      if (send.source.known()) fields["source"] = send.source.value;
      add(send.at, "sent", fields);
      if (send.outcome == Outcome::refused || send.outcome == Outcome::unknown) {
        add(send.answered_at, "failed",
            {{"client", client},
             {"record", record},
             {"outcome", word_for(outcome_words, send.outcome)}});
      }
      ++record;
    }
    for (std::int64_t number = 0; const Transaction& transaction : history_.transactions) {
      if (transaction.committed_at) {
        add(*transaction.committed_at, "transaction",
            {{"client", history_.name_of_producer(transaction.producer)}, {"transaction", number}});
      }
      ++number;
    }
  }

  void add_clients(const std::string& label, const LogHistory& log) {
    for (const Acknowledgement& ack : log.acknowledgements) {
      add(ack.at, "acknowledged",
          {{"client", history_.name_of_producer(history_.find(ack.record)->producer)},
           {"record", ack.record.value},
           {"log", label},
           {"offset", ack.offset.value}});
    }
    for (const Reading& reading : log.readings) {
      for (const Poll& poll : reading.polls) {
        if (poll.entries.empty()) continue;
        add(poll.at, "delivered",
            {{"client", reading.reader},
             {"log", label},
             {"records", entries_as_json(poll.entries)}});
      }
    }
    for (const auto& [group, progress] : log.groups) {
      for (const Commit& commit : progress.commits) add_commit(label, group, commit);
    }
    if (!log.read_back) return;
    add(log.read_back->at, "read-back",
        {{"log", label},
         {"start", log.read_back->start.value},
         {"records", entries_as_json(log.read_back->entries)}});
  }

  void add_commit(const std::string& label, const std::string& group, const Commit& commit) {
    TraceJson fields{{"client", commit.reader},
                     {"group", group},
                     {"log", label},
                     {"offset", commit.offset.value}};
    if (commit.transaction.known()) {
      fields["transaction"] = commit.transaction.value;
    } else {
      fields["outcome"] = word_for(outcome_words, commit.outcome);
    }
    add(commit.asked_at, "offset-commit", fields);
  }

  void add_finding(const Finding& finding) {
    const Anomaly& anomaly = finding.anomaly;
    TraceJson story = TraceJson::array();
    for (const Event& event : finding.story) {
      story.push_back({{"t", trace_time(within_run(event.at))}, {"text", event.text}});
    }
    add(anomaly.moments.empty() ? Time::max() : anomaly.moments.front().at, "anomaly",
        {{"kind", name_of(anomaly.kind)},
         {"count", anomaly.count},
         {"detail", anomaly.detail},
         {"expected", finding.expected},
         {"log", anomaly.log},
         {"story", story}});
  }

  const PlayedRun played_;
  const History& history_;
  std::map<TopicId, int> incarnations_;
  std::multimap<Time, std::string> lines_;
};

}  // namespace

std::function<void(const LogLine&)> keeper_of(std::vector<KeptLogLine>& log) {
  return [&log](const LogLine& line) {
    log.push_back({line.time, std::string{line.machine}, line.level, std::string{line.text}});
  };
}

std::string trace_of(const RunResult& result, const std::string& description,
                     const std::vector<KeptLogLine>& log, std::string_view replay_command) {
  return TraceWriter{{result, description, log}}.write(replay_command);
}

Recording record_run(const Player& player, Run run, std::string_view replay_command) {
  std::vector<KeptLogLine> log;
  run.log = keeper_of(log);
  const auto write_up = [&](const RunResult& result) {
    return std::vector{report_with_story(result, replay_command),
                       trace_of(result, run.scenario.description, log, replay_command)};
  };
  const std::vector<Bytes> texts = play_one(player, run, write_up).texts;
  return {.story = std::string{texts.at(0).view()}, .trace = std::string{texts.at(1).view()}};
}

}  // namespace reprise::sim
