#include "net/console/routes.hpp"

#include <limits>
#include <utility>

#include "net/client/producer.hpp"
#include "net/console/bodies.hpp"
#include "net/console/documents.hpp"
#include "net/http/parameters.hpp"

namespace reprise::console {
namespace {

using Answer = Result<http::Response>;

Result<std::string> text_parameter(const http::Request& request, std::string_view name) {
  std::optional<std::string> value = http::query_parameter(request, name);
  if (!value) return fail(ErrorCode::invalid_request, "add ?{}=... to the address", name);
  return std::move(*value);
}

template <class Number>
Result<Number> number_parameter(const http::Request& request, std::string_view name) {
  const std::int64_t number = parse_integer(TRY(text_parameter(request, name))).value_or(-1);
  constexpr std::int64_t most = std::numeric_limits<Number>::max() - 1;
  if (number >= 0 && number <= most) return static_cast<Number>(number);
  return fail(ErrorCode::invalid_request, "{} must be a whole number from 0 to {}", name, most);
}

Answer get_cluster(Visit& visit, const http::Request& /*request*/) {
  return json_response(cluster_document(TRY(admin::check_health(visit.cluster))));
}

Answer get_topics(Visit& visit, const http::Request& /*request*/) {
  return json_response(topics_document(TRY(admin::describe_topics(visit.cluster))));
}

Answer get_topic(Visit& visit, const http::Request& request) {
  const std::string name = TRY(text_parameter(request, "name"));
  return json_response(topic_document(TRY(admin::describe_topic(visit.cluster, name))));
}

Answer post_topic(Visit& visit, const http::Request& request) {
  const client::NewTopic topic = TRY(read_new_topic(request.body));
  TRY(client::Admin{visit.cluster.env(), visit.client}.create_topic(topic));
  return json_response("{}\n");
}

Answer get_settings(Visit& visit, const http::Request& request) {
  if (const std::optional<std::string> topic = http::query_parameter(request, "topic")) {
    return json_response(settings_document(TRY(admin::topic_settings(visit.cluster, *topic))));
  }
  const NodeId broker{TRY(number_parameter<std::int32_t>(request, "broker"))};
  return json_response(settings_document(TRY(admin::broker_settings(visit.cluster, broker))));
}

Answer post_settings(Visit& visit, const http::Request& request) {
  const SettingsWish wish = TRY(read_settings_wish(request.body));
  TRY(admin::change_topic_settings(visit.cluster, wish.topic, wish.changes));
  return json_response("{}\n");
}

Answer post_search(Visit& visit, const http::Request& request) {
  const Search wanted = TRY(read_search(request.body));
  return json_response(findings_document(TRY(search(visit.cluster, wanted))));
}

// As a download, which no browser takes for a page.
Answer get_value(Visit& visit, const http::Request& request) {
  const std::string topic = TRY(text_parameter(request, "topic"));
  const std::int32_t partition = TRY(number_parameter<std::int32_t>(request, "partition"));
  const Offset offset{TRY(number_parameter<std::int64_t>(request, "offset"))};
  const Search wanted{.topic = topic,
                      .partitions = {partition},
                      .from = {{partition, offset}},
                      .to = {{partition, offset + 1}},
                      .most_records = 1,
                      .excerpt_bytes = largest_unpacked_batch};
  Findings findings = TRY(search(visit.cluster, wanted));
  if (!findings.faults.empty()) return Error{ErrorCode::offset_not_available, findings.faults[0]};
  if (findings.records.empty() || !findings.records[0].value) {
    return fail(ErrorCode::offset_out_of_range, "there is no value at offset {}", offset);
  }
  return http::Response{.body = std::move(findings.records[0].value->bytes),
                        .content_type = "application/octet-stream",
                        .headers = {{"Content-Disposition", "attachment"}}};
}

// One attempt, so that a record is never written twice, and needs no right but to write.
Answer post_record(Visit& visit, const http::Request& request) {
  client::ProducerRecord record = TRY(read_new_record(request.body));
  admin::TopicView topic = TRY(admin::find_topic(visit.cluster, record.topic));
  if (record.partition) TRY(admin::narrow(std::move(topic), {*record.partition}));

  client::ProducerSettings settings =
      TRY(client::load_producer_settings({{"bootstrap.servers", "localhost:9092"},
                                          {"enable.idempotence", "false"},
                                          {"retries", "0"},
                                          {"max.block.ms", "5000"},
                                          {"request.timeout.ms", "5000"},
                                          {"delivery.timeout.ms", "10000"}}));
  settings.client = visit.client;
  client::Delivery delivery;
  client::Producer producer{visit.cluster.env(), std::move(settings)};
  TRY(producer.send(std::move(record), [&](const client::Delivery& told) { delivery = told; }));
  producer.flush();
  if (!delivery.error) return json_response(delivery_document(delivery));
  return fail(delivery.error->code, "{}; the record {}", delivery.error->message,
              delivery.maybe_written ? "may have been written all the same" : "was not written");
}

Answer get_groups(Visit& visit, const http::Request& /*request*/) {
  return json_response(groups_document(TRY(admin::describe_groups(visit.cluster))));
}

Answer get_group(Visit& visit, const http::Request& request) {
  const std::string id = TRY(text_parameter(request, "id"));
  return json_response(group_document(TRY(admin::describe_group(visit.cluster, id))));
}

Answer post_reset_plan(Visit& visit, const http::Request& request) {
  const ResetWish wish = TRY(read_reset_wish(request.body));
  return json_response(
      plan_document(TRY(admin::plan_reset(visit.cluster, wish.group, wish.topics, wish.target))));
}

Answer post_reset(Visit& visit, const http::Request& request) {
  const admin::ResetPlan plan = TRY(read_reset_plan(request.body));
  TRY(admin::apply_reset(visit.cluster, plan));
  return json_response("{}\n");
}

constexpr Route all_routes[] = {
    {"GET", "cluster", Effect::reads, get_cluster},
    {"GET", "topics", Effect::reads, get_topics},
    {"POST", "topics", Effect::writes, post_topic},
    {"GET", "topic", Effect::reads, get_topic},
    {"GET", "settings", Effect::reads, get_settings},
    {"POST", "settings", Effect::writes, post_settings},
    {"POST", "records", Effect::writes, post_record},
    {"POST", "records/search", Effect::reads, post_search},
    {"GET", "records/value", Effect::reads, get_value},
    {"GET", "groups", Effect::reads, get_groups},
    {"GET", "group", Effect::reads, get_group},
    {"POST", "reset/plan", Effect::reads, post_reset_plan},
    {"POST", "reset", Effect::writes, post_reset},
};

}  // namespace

std::span<const Route> routes() {
  return all_routes;
}

http::Response json_response(std::string document) {
  return {200, std::move(document), "application/json"};
}

}  // namespace reprise::console
