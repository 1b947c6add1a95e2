#include <limits>

#include <fmt/format.h>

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

class TomlText {
 public:
  void heading(std::string_view title) { text_ += fmt::format("\n{}\n", title); }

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

  void put(std::string_view key, const Trigger& trigger) {
    std::string subject;
    if (!trigger.subject.empty()) {
      subject = fmt::format(" {} = {},", trigger.event == EventKind::reached ? "branch" : "api",
                            toml_string(trigger.subject));
    }
    line(key,
         fmt::format("{{ event = \"{}\",{} nth = {} }}",
                     event_names[static_cast<std::size_t>(trigger.event)], subject, trigger.nth));
  }

  template <class T>
  void put_names(std::string_view key, const std::vector<T>& items) {
    std::vector<std::string> names;
    names.reserve(items.size());
    for (const T& item : items) names.push_back(toml_string(name_of(item)));
    line(key, fmt::format("[{}]", fmt::join(names, ", ")));
  }

  const std::string& text() const { return text_; }

 private:
  void line(std::string_view key, std::string_view value) {
    text_ += fmt::format("{} = {}\n", key, value);
  }

  std::string text_;
};

void write_clients(TomlText& out, const Plan& plan) {
  for (const ProducerPlan& producer : plan.producers) {
    out.heading("[[producer]]");
    out.put("topic", producer.topic);
    out.put("rate", producer.rate);
    out.put("burst", producer.burst);
    out.put("size", producer.size);
    if (producer.large_size > 0) {
      out.put("large_size", producer.large_size);
      out.put("large_one_in", producer.large_one_in);
    }
    out.put("lifetime", producer.lifetime);
    out.put("config", producer.config);
  }
  for (const ConsumerPlan& consumer : plan.consumers) {
    out.heading("[[consumer]]");
    out.put("topic", consumer.topic);
    out.put("group", consumer.group);
    out.put("config", consumer.config);
  }
  for (const AuditorPlan& auditor : plan.auditors) {
    out.heading("[[auditor]]");
    out.put("topic", auditor.topic);
    out.put("every", auditor.every);
  }
}

void write_fault(TomlText& out, const Fault& fault) {
  out.heading("[[fault]]");
  out.put("at", fault.at);
  out.put("on", fault.on);
  if (fault.after > Duration::zero()) out.put("after", fault.after);
  out.put("do", fault_names[static_cast<std::size_t>(fault.kind)]);
  if (is_operators(fault.kind)) {
    out.put("topic", fault.topic);
  } else {
    out.put("target", name_of(fault.target));
  }
  if (!fault.with.empty()) out.put_names("with", fault.with);
  out.put("for", fault.length);
  if (fault.kind == FaultKind::add_partitions) out.put("count", fault.count);
  if (fault.kind == FaultKind::trim) {
    out.put("partition", fault.partition);
    out.put("percent", fault.percent);
  }
  out.put("config", fault.config);
}

}  // namespace

std::string write_scenario(const Scenario& scenario) {
  invariant(!scenario.chaos, "chaos is expanded before it is written");
  const Plan& plan = scenario.plan;
  TomlText out;
  out.put("version", scenario_version);
  out.put("description", scenario.description);
  out.put("duration", plan.duration);
  if (scenario.seed <= std::numeric_limits<std::int64_t>::max()) {
    out.put("seed", static_cast<std::int64_t>(scenario.seed));
  } else {
    out.put("seed", fmt::to_string(scenario.seed));
  }
  if (!scenario.expect.empty()) out.put_names("expect", scenario.expect);
  if (scenario.proves) {
    out.heading("[proves]");
    out.put_names("without", scenario.proves->without);
    out.put_names("expect", scenario.proves->expect);
  }

  out.heading("[cluster]");
  out.put("brokers", plan.brokers);
  out.put("config", plan.config);
  for (const TopicPlan& topic : plan.topics) {
    out.heading("[[topic]]");
    out.put("name", topic.name);
    out.put("partitions", topic.partitions);
    out.put("replicas", topic.replicas);
    out.put("config", topic.config);
  }
  write_clients(out, plan);
  for (const Fault& fault : plan.faults) write_fault(out, fault);
  return out.text();
}

}  // namespace reprise::sim
