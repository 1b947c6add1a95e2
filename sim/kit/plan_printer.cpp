#include <ostream>

#include <fmt/format.h>
#include <reprise/cluster.hpp>

namespace reprise::testkit::inline v1 {
namespace {

// A designated initialiser, without the members that have their defaults.
class Initialiser {
 public:
  template <class T>
  void put(std::string_view name, const T& value, const T& usual = {}) {
    const std::string text = as_code(value);
    if (text != as_code(usual)) members_.push_back(fmt::format(".{} = {}", name, text));
  }

  std::string text(std::string_view between = ", ") const {
    return fmt::format("{{{}}}", fmt::join(members_, between));
  }

  static std::string as_code(const Fault& fault) {
    Initialiser out;
    out.put("what", fault.what);
    out.put("target", fault.target);
    out.put("at", fault.at);
    out.put("lasts", fault.lasts);
    out.put("options", fault.options);
    return out.text();
  }

 private:
  static std::string as_code(std::integral auto number) { return fmt::to_string(number); }
  static std::string as_code(double number) { return fmt::to_string(number); }
  static std::string as_code(const std::string& text) { return fmt::format("{:?}", text); }
  static std::string as_code(Milliseconds time) { return fmt::format("{}ms", time.count()); }
  static std::string as_code(const std::optional<Milliseconds>& time) {
    return time ? as_code(*time) : "{}";
  }

  static std::string as_code(const Properties& properties) {
    std::vector<std::string> pairs;
    for (const auto& [name, value] : properties) {
      pairs.push_back(fmt::format("{{{:?}, {:?}}}", name, value));
    }
    return fmt::format("{{{}}}", fmt::join(pairs, ", "));
  }

  static std::string as_code(const NewTopic& topic) {
    Initialiser out;
    out.put("name", topic.name);
    out.put("partitions", topic.partitions, NewTopic{}.partitions);
    out.put("replicas", topic.replicas, NewTopic{}.replicas);
    out.put("config", topic.config);
    return out.text();
  }

  static std::string as_code(const Feed& feed) {
    Initialiser out;
    out.put("topic", feed.topic);
    out.put("rate", feed.rate, Feed{}.rate);
    out.put("config", feed.config);
    return out.text();
  }

  template <class T>
  static std::string as_code(const std::vector<T>& items) {
    std::vector<std::string> texts;
    texts.reserve(items.size());
    for (const T& item : items) texts.push_back(as_code(item));
    return fmt::format("{{{}}}",
                       fmt::join(texts, std::same_as<T, Fault> ? ",\n            " : ", "));
  }

  std::vector<std::string> members_;
};

}  // namespace

std::ostream& operator<<(std::ostream& out, const Fault& fault) {
  return out << Initialiser::as_code(fault);
}

std::ostream& operator<<(std::ostream& out, const Plan& plan) {
  const Plan usual;
  Initialiser code;
  code.put("seed", plan.seed, usual.seed);
  code.put("brokers", plan.brokers, usual.brokers);
  code.put("config", plan.config);
  code.put("topics", plan.topics);
  code.put("feeds", plan.feeds);
  code.put("apps", plan.apps, usual.apps);
  code.put("group", plan.group);
  code.put("settle", plan.settle, usual.settle);
  code.put("duration", plan.duration, usual.duration);
  code.put("faults", plan.faults);
  return out << code.text(",\n ");
}

}  // namespace reprise::testkit::inline v1
