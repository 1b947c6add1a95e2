#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "sim/scenario/fault_keys.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/scenario/words.hpp"

namespace reprise::sim {
namespace {

std::string toml_string(std::string_view text) {
  std::string out = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\') out += '\\';
    out += code < 0x20 || code == 0x7f ? fmt::format("\\u{:04x}", code) : std::string{letter};
  }
  return out + '"';
}

std::string toml_item(std::int64_t number) {
  return fmt::to_string(number);
}

std::string toml_item(const std::string& text) {
  return toml_string(text);
}

template <class Named>
std::string toml_item(const Named& named) {
  return toml_string(name_of(named));
}

template <class T>
std::string toml_item(const std::vector<T>& items) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const T& item : items) texts.push_back(toml_item(item));
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

class TomlText {
 public:
  void heading(std::string_view title) { text_ += fmt::format("\n{}\n", title); }

  void heading(std::string_view title, std::string_view remark) {
    text_ += '\n';
    comment(remark);
    text_ += fmt::format("{}\n", title);
  }
  void comment(std::string_view remark) {
    text_ += remark.empty() ? "#\n" : fmt::format("# {}\n", printable(remark));
  }

  template <class T>
  void put_unless(std::string_view key, const T& value, const T& usual) {
    if (value != usual) put(key, value);
  }

  void put(std::string_view key, std::string_view text) { line(key, toml_string(text)); }
  void put(std::string_view key, std::int64_t number) { line(key, fmt::to_string(number)); }
  void put(std::string_view key, double number) { line(key, fmt::to_string(number)); }
  void put(std::string_view key, Duration duration) { put(key, format_duration(duration)); }

  template <class T>
  void put(std::string_view key, const std::optional<T>& value) {
    if (value) put(key, *value);
  }

  void put(std::string_view key, const SettingValues& config) {
    for (const auto& [name, value] : config) {
      line(fmt::format("{}.{}", key, toml_string(name)), toml_string(value));
    }
  }

  // Only if it is set.
  void put_flag(std::string_view key, bool flag) {
    if (flag) line(key, "true");
  }
  void put_flag(std::string_view key, std::optional<bool> flag) {
    if (flag) line(key, *flag ? "true" : "false");
  }

  void put(std::string_view key, const Trigger& trigger) {
    std::string text =
        fmt::format("event = \"{}\"", event_names[static_cast<std::size_t>(trigger.event)]);
    if (!trigger.subject.empty()) {
      text += fmt::format(", {} = {}", subject_key_of(trigger.event), toml_string(trigger.subject));
    }
    if (trigger.node) text += ", node = " + toml_item(*trigger.node);
    line(key, fmt::format("{{ {}, nth = {} }}", text, trigger.nth));
  }

  // Only if it holds anything.
  template <class T>
  void put_list(std::string_view key, const std::vector<T>& items) {
    if (!items.empty()) line(key, toml_item(items));
  }

  const std::string& text() const { return text_; }

 private:
  void line(std::string_view key, std::string_view value) {
    text_ += fmt::format("{} = {}\n", key, value);
  }

  std::string text_;
};

void write_producer(TomlText& out, const ProducerPlan& producer) {
  out.heading("[[producer]]");
  out.put("topic", producer.topic);
  out.put("rate", producer.rate);
  out.put_unless("burst", producer.burst, ProducerPlan{}.burst);
  out.put_unless("size", producer.size, ProducerPlan{}.size);
  out.put_unless("start", producer.start, Duration{});
  if (producer.large_size > 0) {
    out.put("large_size", producer.large_size);
    out.put("large_one_in", producer.large_one_in);
  }
  out.put("lifetime", producer.lifetime);
  if (producer.keys > 0) {
    out.put("keys", producer.keys);
    out.put("tombstone_one_in", producer.tombstone_one_in);
  }
  if (producer.is_transactional()) {
    out.put("hold", producer.hold);
    out.put("abort_one_in", producer.abort_one_in);
  }
  out.put_flag("late_requests", producer.late_requests);
  out.put("config", producer.config);
}

void write_consumer(TomlText& out, const ConsumerPlan& consumer) {
  out.heading("[[consumer]]");
  out.put("topic", consumer.topic);
  out.put("group", consumer.group);
  if (consumer.group) {
    out.put("commit", consumer.commits_first ? "before" : "after");
    out.put("work", consumer.work);
  }
  out.put("lifetime", consumer.lifetime);
  out.put_flag("exactly_once", consumer.claims_exactly_once);
  out.put_flag("no_gaps", consumer.claims_no_gaps);
  out.put_flag("hangs", consumer.hangs);
  out.put("config", consumer.config);
}

void write_pipeline(TomlText& out, const PipelinePlan& pipeline) {
  const auto& [input, output] = pipeline;
  out.heading("[[pipeline]]");
  out.put("from", input.topic);
  out.put("to", output.topic);
  out.put("group", input.group);
  out.put("work", input.work);
  out.put("lifetime", input.lifetime);
  out.put("abort_one_in", output.abort_one_in);
  out.put_flag("late_requests", output.late_requests);
  out.put("consumer", input.config);
  out.put("producer", output.config);
}

void write_clients(TomlText& out, const Plan& plan) {
  for (const ProducerPlan& producer : plan.producers) write_producer(out, producer);
  for (const ConsumerPlan& consumer : plan.consumers) write_consumer(out, consumer);
  for (const PipelinePlan& pipeline : plan.pipelines) write_pipeline(out, pipeline);
  for (const AuditorPlan& auditor : plan.auditors) {
    out.heading("[[auditor]]");
    out.put("topic", auditor.topic);
    out.put("every", auditor.every);
  }
}

void write_app(TomlText& out, const Plan& plan) {
  for (const DeliveryCheck& check : plan.checks) {
    out.heading("[[check]]");
    out.put("kind", name_of(check.kind));
    out.put("from", check.from);
    out.put("to", check.to);
    out.put("by", check.by);
  }
  out.heading("[app]");
  out.put("group", plan.app->group);
  out.put_flag("restart", plan.app->restarts);
  out.put("settle", plan.app->settle);
  out.put("session_timeout", plan.app->session_timeout);
  out.put_flag("late_requests", plan.app->late_requests);
}

std::vector<std::string> words_for(const FailingOperations& failing) {
  std::vector<std::string> words;
  if (failing.writes) words.emplace_back("write");
  if (failing.syncs) words.emplace_back("sync");
  if (failing.reads) words.emplace_back("read");
  return words;
}

// Leaves out the fields that the fault's kind does not read.
void write_parameters(TomlText& out, const Fault& fault) {
  const std::vector<std::string_view> keys = keys_of(fault.kind);
  const auto has = [&](std::string_view key) { return std::ranges::count(keys, key) > 0; };
  if (has("with") && fault.groups.empty()) out.put_list("with", fault.with);
  if (has("groups")) out.put_list("groups", fault.groups);
  if (has("bridge")) out.put_list("bridge", fault.bridge);
  if (has("one_way")) out.put_flag("one_way", fault.one_way);
  if (has("for")) out.put("for", fault.length);
  if (has("api")) out.put("api", fault.api.empty() ? "any" : fault.api);
  if (has("count")) out.put("count", fault.count);
  if (has("delay")) out.put("delay", fault.delay);
  if (has("bandwidth")) out.put("bandwidth", fault.bandwidth);
  if (has("hang_up")) out.put_flag("hang_up", fault.hang_up);
  if (has("free")) out.put("free", fault.free_bytes);
  if (has("fails")) out.put_list("fails", words_for(fault.failing));
  if (has("one_in")) out.put("one_in", fault.one_in);
  if (has("rate")) out.put("rate", fault.rate);
  if (has("offset")) out.put("offset", fault.offset);
  if (has("metadata")) out.put_flag("metadata", fault.metadata);
  if (has("tail")) out.put_flag("tail", fault.tail);
  if (has("file")) out.put("file", harmed_file_names[static_cast<std::size_t>(fault.file)]);
  if (has("unreadable")) out.put_flag("unreadable", fault.unreadable);
  if (has("topic") && !fault.metadata && !fault.topic.empty()) out.put("topic", fault.topic);
  if (has("partition") && !fault.metadata) out.put("partition", fault.partition);
  if (has("percent")) out.put("percent", fault.percent);
  if (has("to") && !fault.cancel) out.put_list("to", fault.to);
  if (has("throttle") && !fault.cancel) out.put("throttle", fault.bandwidth);
  if (has("cancel")) out.put_flag("cancel", fault.cancel);
  if (has("unclean")) out.put_flag("unclean", fault.unclean);
  if (has("config")) out.put("config", fault.config);
}

void write_fault(TomlText& out, const Fault& fault) {
  out.put("at", fault.at);
  out.put("on", fault.on);
  if (fault.after > Duration::zero()) out.put("after", fault.after);
  out.put("do", name_of(fault.kind));
  if (!is_operators(fault.kind) && fault.groups.empty()) out.put("target", name_of(fault.target));
  write_parameters(out, fault);
  out.put_flag("guarded", fault.guarded);
}

}  // namespace

std::string write_scenario(const Scenario& scenario, const Remarks& remarks) {
  invariant(!scenario.chaos, "chaos is expanded before it is written");
  const Plan& plan = scenario.plan;
  TomlText out;
  for (const std::string& line : remarks.at_top) out.comment(line);
  out.put("version", scenario_version);
  out.put("description", scenario.description);
  out.put("duration", plan.duration);
  if (scenario.seed <= std::numeric_limits<std::int64_t>::max()) {
    out.put("seed", static_cast<std::int64_t>(scenario.seed));
  } else {
    out.put("seed", fmt::to_string(scenario.seed));
  }
  out.put_list("expect", scenario.expect);
  if (scenario.proves) {
    out.heading("[proves]");
    out.put_list("without", scenario.proves->without);
    out.put_list("expect", scenario.proves->expect);
  }
  if (!scenario.cure.empty()) {
    out.heading("[cure]");
    out.put_list("set", scenario.cure);
  }

  out.heading("[cluster]");
  out.put("brokers", plan.brokers);
  if (plan.controllers > 0) out.put("controllers", plan.controllers);
  if (plan.controllers == 0) out.put("voters", plan.voters);
  if (plan.racks > 0) out.put("racks", plan.racks);
  out.put("config", plan.config);
  for (const TopicPlan& topic : plan.topics) {
    out.heading("[[topic]]");
    out.put("name", topic.name);
    out.put("partitions", topic.partitions);
    out.put("replicas", topic.replicas);
    out.put("config", topic.config);
  }
  write_clients(out, plan);
  if (plan.app) write_app(out, plan);
  for (std::size_t place = 0; place < plan.faults.size(); ++place) {
    const auto remark = remarks.on_faults.find(place);
    if (remark == remarks.on_faults.end()) {
      out.heading("[[fault]]");
    } else {
      out.heading("[[fault]]", remark->second);
    }
    write_fault(out, plan.faults[place]);
  }
  return out.text();
}

}  // namespace reprise::sim
