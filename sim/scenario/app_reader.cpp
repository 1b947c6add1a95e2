// [app] and [[check]].
#include <fmt/core.h>

#include "core/base/text.hpp"
#include "sim/scenario/plan_reader.hpp"
#include "sim/scenario/words.hpp"

namespace reprise::sim {
namespace {

DeliveryCheck read_check(const Section& section, const Plan& plan) {
  section.allow_only({"kind", "from", "to", "by"});
  section.require("kind", "\"exactly-once\"");
  section.require("from", "\"orders\"");
  section.require("to", "\"invoices\"");
  const std::string word = section.text("kind").value_or("");
  const auto kind = section.accept("kind", find_word(word, guarantee_names, "kind of check"));
  DeliveryCheck check{.kind = static_cast<Guarantee>(kind.value_or(0)),
                      .from = read_topic_name(section, plan, "from"),
                      .to = read_topic_name(section, plan, "to"),
                      .by = section.text("by").value_or("key")};
  if (check.from == check.to) section.complain_at("to", "to and from must be different topics");
  if (!check.has_valid_mark()) {
    section.complain_at(
        "by", fmt::format("by cannot be {}: write key, value or header:NAME", quote(check.by)));
  }
  return check;
}

// A test should not wait for what only a large cluster needs.
void add_quick_settings(const AppPlan& app, SettingValues& config) {
  config.emplace("offsets.topic.num.partitions", "3");
  config.emplace("transaction.state.log.num.partitions", "3");
  config.emplace("group.initial.rebalance.delay.ms", "0");
  config.emplace("group.min.session.timeout.ms", "100");
  if (!app.session_timeout) return;
  const std::int64_t session = *app.session_timeout / std::chrono::milliseconds{1};
  config.emplace("group.consumer.session.timeout.ms", fmt::to_string(session));
  config.emplace("group.consumer.heartbeat.interval.ms", fmt::to_string(session / 4));
}

}  // namespace

AppPlan read_app(const Section& root, AppKind kind) {
  using namespace std::chrono_literals;
  AppPlan app{.is_outside = kind == AppKind::outside};
  const std::optional<Section> section = root.table("app");
  if (!section) return app;
  std::vector<std::string_view> keys{"group", "restart", "settle", "late_requests"};
  keys.emplace_back(app.is_outside ? "session_timeout" : "instances");
  section->allow_only(keys);
  app.instances = section->integer("instances", 0, most_tables).value_or(app.instances);
  app.group = section->text("group");
  app.restarts = section->flag("restart").value_or(app.restarts);
  app.settle = section->duration("settle", {}, 30min).value_or(app.settle);
  app.session_timeout = section->duration("session_timeout", 100ms, 1min);
  app.late_requests = section->flag("late_requests");
  return app;
}

void read_checks(const Section& root, Plan& plan) {
  std::vector<std::string> id_headers{"id"};
  for (const Section& section : root.tables("check", most_tables)) {
    plan.checks.push_back(read_check(section, plan));
    const std::optional<std::string> header = plan.checks.back().header();
    if (header && std::ranges::count(id_headers, *header) == 0) id_headers.push_back(*header);
  }
  for (ProducerPlan* producer : all_producers(plan)) producer->id_headers = id_headers;
  add_quick_settings(*plan.app, plan.config);
}

}  // namespace reprise::sim
