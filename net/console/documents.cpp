#include "net/console/documents.hpp"

#include <algorithm>
#include <map>

#include <boost/nowide/utf/utf.hpp>
#include <nlohmann/json.hpp>

#include "core/access/base64.hpp"

namespace reprise::console {
namespace {

using nlohmann::json;

// A name that is not UTF-8 gets replacement characters. A record's bytes never do.
std::string written(const json& document) {
  return document.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

template <class Items, class Describe>
json list_of(const Items& items, Describe describe) {
  json list = json::array();
  for (const auto& item : items) list.push_back(describe(item));
  return list;
}

template <class Tag>
json wide(Id<Tag, std::int64_t> number) {
  return number.known() ? json(fmt::to_string(number.value)) : json();
}

template <class Value>
json or_null(const std::optional<Value>& value) {
  return value ? json(*value) : json();
}

json node_json(NodeId id) {
  return id.known() ? json(id.value) : json();
}

// The bytes as text, unless they are not UTF-8 or have control characters. A character that the
// excerpt's end has cut in two is left off.
std::optional<std::string_view> as_text(const Excerpt& excerpt) {
  namespace utf = boost::nowide::utf;
  const std::string_view bytes = excerpt.bytes;
  for (const auto* next = bytes.begin(); next != bytes.end();) {
    const auto* start = next;
    const utf::code_point point = utf::utf_traits<char>::decode(next, bytes.end());
    if (point == utf::incomplete && bytes.size() < excerpt.whole_size) {
      return std::string_view{bytes.begin(), start};
    }
    const bool is_control = point < ' ' && point != '\t' && point != '\n' && point != '\r';
    if (is_control || !utf::is_valid_codepoint(point)) return std::nullopt;
  }
  return bytes;
}

json excerpt_json(const std::optional<Excerpt>& excerpt) {
  if (!excerpt) return nullptr;
  json told{{"size", excerpt->whole_size}, {"is_cut", excerpt->bytes.size() < excerpt->whole_size}};
  if (const std::optional<std::string_view> text = as_text(*excerpt)) {
    told["text"] = std::string{*text};
  } else {
    told["base64"] = to_base64(excerpt->bytes);
  }
  return told;
}

json header_json(const FoundHeader& header) {
  return {{"key", excerpt_json(header.key)}, {"value", excerpt_json(header.value)}};
}

json record_json(const FoundRecord& record) {
  return {{"partition", record.partition},       {"offset", wide(record.offset)},
          {"timestamp", wide(record.timestamp)}, {"key", excerpt_json(record.key)},
          {"value", excerpt_json(record.value)}, {"headers", list_of(record.headers, header_json)},
          {"header_count", record.header_count}};
}

json broker_json(const admin::BrokerView& broker) {
  return {{"id", broker.id.value},
          {"address", broker.address.host.empty() ? json() : json(to_string(broker.address))},
          {"rack", or_null(broker.rack)},
          {"is_live", broker.is_live},
          {"replicas", broker.replicas},
          {"leaders", broker.leaders}};
}

json quorum_node_json(const admin::QuorumNode& node) {
  return {{"id", node.id.value}, {"lag", node.lag}, {"is_in_touch", node.is_in_touch}};
}

json quorum_json(const admin::QuorumView& quorum) {
  return {{"leader", node_json(quorum.leader)},
          {"epoch", quorum.epoch.value},
          {"voters", list_of(quorum.voters, quorum_node_json)},
          {"observers", list_of(quorum.observers, quorum_node_json)}};
}

// The sum of the partitions' ends, which grows by what is written. Unknown if any of them is.
Offset written_to(const admin::TopicView& topic) {
  Offset sum{0};
  for (const admin::PartitionView& partition : topic.partitions) {
    if (!partition.end.known()) return {};
    if (__builtin_add_overflow(sum.value, partition.end.value, &sum.value)) return {};
  }
  return sum;
}

json topic_summary_json(const admin::TopicView& topic) {
  using admin::PartitionView;
  const std::vector<PartitionView>& partitions = topic.partitions;
  const auto is_short = [](const PartitionView& one) {
    return one.is_under_replicated() && !one.is_offline();
  };
  return {{"name", topic.name},
          {"is_internal", topic.is_internal},
          {"partition_count", partitions.size()},
          {"replicas", partitions.empty() ? 0 : partitions.front().replicas.size()},
          {"offline", std::ranges::count_if(partitions, &PartitionView::is_offline)},
          {"under_replicated", std::ranges::count_if(partitions, is_short)},
          {"records", topic.offsets()},
          {"written", wide(written_to(topic))}};
}

json partition_json(const admin::PartitionView& partition) {
  return {{"index", partition.index},
          {"leader", node_json(partition.leader)},
          {"epoch", partition.epoch.value},
          {"replicas", list_of(partition.replicas, node_json)},
          {"isr", list_of(partition.isr, node_json)},
          {"start", wide(partition.start)},
          {"end", wide(partition.end)}};
}

json setting_json(const admin::SettingView& setting) {
  return {{"name", setting.name},
          {"value", or_null(setting.value)},
          {"source", std::string{admin::name_of_source(setting.source)}},
          {"is_read_only", setting.is_read_only},
          {"is_secret", setting.is_secret},
          {"meaning", setting.meaning}};
}

json group_summary_json(const admin::GroupView& group) {
  std::map<std::string, std::int64_t> lags;
  for (const admin::GroupPosition& position : group.positions) {
    lags[position.partition.topic] += position.lag().value_or(0);
  }
  const auto topic_lag_json = [](const auto& entry) {
    return json{{"name", entry.first}, {"lag", entry.second}};
  };
  return {{"id", group.id},
          {"state", group.state},
          {"protocol", group.type},
          {"assignor", group.assignor},
          {"coordinator", node_json(group.coordinator)},
          {"member_count", group.members.size()},
          {"lag", group.lag()},
          {"topics", list_of(lags, topic_lag_json)}};
}

json member_json(const admin::MemberView& member) {
  return {{"id", member.id},
          {"instance_id", or_null(member.instance_id)},
          {"client_id", member.client_id},
          {"host", member.host},
          {"partition_count", member.assignment.size()}};
}

json position_json(const admin::GroupPosition& position) {
  return {{"topic", position.partition.topic},     {"partition", position.partition.partition},
          {"committed", wide(position.committed)}, {"end", wide(position.end)},
          {"lag", or_null(position.lag())},        {"member", position.member}};
}

json change_json(const admin::OffsetChange& change) {
  return {{"topic", change.partition.topic},
          {"partition", change.partition.partition},
          {"from", wide(change.from)},
          {"to", wide(change.to)}};
}

const char* access_through(Entrance::Kind kind) {
  if (kind == Entrance::Kind::open) return "open";
  return kind == Entrance::Kind::sign_in ? "sign-in" : "closed";
}

}  // namespace

std::string error_document(const Error& error) {
  return written({{"error", error.message}, {"code", std::string{name_of(error.code)}}});
}

std::string session_document(const Entrance& entrance, const Visit* visit, bool is_simulated) {
  const bool has_user = entrance.kind == Entrance::Kind::sign_in && visit != nullptr;
  return written({{"access", access_through(entrance.kind)},
                  {"reason", entrance.reason},
                  {"user", has_user ? json(visit->client.login.user) : json()},
                  {"is_simulated", is_simulated}});
}

std::string cluster_document(const admin::Health& health) {
  return written(
      {{"id", health.cluster_id},
       {"problems", health.problems()},
       {"brokers", list_of(health.brokers, broker_json)},
       {"quorum", health.quorum ? quorum_json(*health.quorum) : json()},
       {"quorum_error", health.quorum_error ? json(health.quorum_error->message) : json()},
       {"topics", health.topics},
       {"partitions", health.partitions},
       {"offline", health.offline.size()},
       {"under_replicated", health.under_replicated.size()},
       {"moving", health.moving}});
}

std::string topics_document(std::span<const admin::TopicView> topics) {
  return written({{"topics", list_of(topics, topic_summary_json)}});
}

std::string topic_document(const admin::TopicView& topic) {
  json document = topic_summary_json(topic);
  document["id"] = to_string(topic.id);
  document["partitions"] = list_of(topic.partitions, partition_json);
  return written(document);
}

std::string settings_document(std::span<const admin::SettingView> settings) {
  return written({{"settings", list_of(settings, setting_json)}});
}

std::string findings_document(const Findings& findings) {
  json document{{"records", list_of(findings.records, record_json)},
                {"is_complete", findings.is_complete},
                {"records_seen", findings.records_seen},
                {"faults", findings.faults},
                {"from", json::object()},
                {"to", json::object()},
                {"ends", json::object()}};
  for (const auto& [index, range] : findings.rest) {
    const std::string partition = fmt::to_string(index);
    document["from"][partition] = wide(range.from);
    document["to"][partition] = wide(range.to);
    document["ends"][partition] = wide(findings.ends.at(index));
  }
  return written(document);
}

std::string delivery_document(const client::Delivery& delivery) {
  return written({{"partition", delivery.partition}, {"offset", wide(delivery.offset)}});
}

std::string groups_document(std::span<const admin::GroupView> groups) {
  return written({{"groups", list_of(groups, group_summary_json)}});
}

std::string group_document(const admin::GroupView& group) {
  json document = group_summary_json(group);
  document["members"] = list_of(group.members, member_json);
  document["positions"] = list_of(group.positions, position_json);
  return written(document);
}

std::string plan_document(const admin::ResetPlan& plan) {
  return written({{"group", plan.group}, {"changes", list_of(plan.changes, change_json)}});
}

}  // namespace reprise::console
