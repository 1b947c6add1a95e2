#include "net/client/admin.hpp"

#include <reprise/admin.hpp>

#include "net/api/executor.hpp"
#include "net/api/translation.hpp"
#include "net/client/consumer.hpp"
#include "net/client/persist.hpp"

namespace reprise::inline v1 {
namespace {

std::vector<std::int32_t> numbers_of(const std::vector<NodeId>& ids) {
  std::vector<std::int32_t> numbers;
  numbers.reserve(ids.size());
  for (const NodeId id : ids) numbers.push_back(id.value);
  return numbers;
}

std::vector<PartitionDescription> partitions_in(const client::TopicLayout& layout) {
  std::vector<PartitionDescription> partitions;
  for (std::size_t index = 0; index < layout.leaders.size(); ++index) {
    const auto& [replicas, isr] = layout.members[index];
    partitions.push_back({layout.leaders[index].node.value, numbers_of(replicas), numbers_of(isr)});
  }
  return partitions;
}

}  // namespace

struct Admin::Parts {
  Parts(const Context& context, const Properties& properties)
      : values(settings_from(context, properties)),
        settings(or_throw(client::load_admin_settings(values))),
        admin(context.executor_, settings) {}

  template <class Request>
  auto insist(const Request& request) const {
    return admin.executor()->ask([&](const Env& env) {
      return client::persist(env, env.clock.after(settings.request_timeout),
                             [&] { return std::invoke(request, admin.in_task()); });
    });
  }

  template <class Request>
  Expected<> change(const Request& request) const {
    const auto result = insist(request);
    return result ? Expected<>{} : outer(result.error());
  }

  const SettingValues values;
  const client::ClientSettings settings;
  Resident<client::Admin> admin;
};

Admin::Admin(const Context& context, const Properties& properties)
    : parts_(std::make_unique<Parts>(context, properties)) {}

Admin::Admin(Admin&& other) noexcept = default;
Admin& Admin::operator=(Admin&& other) noexcept = default;
Admin::~Admin() = default;

Expected<std::vector<BrokerDescription>> Admin::list_brokers() {
  return outer(parts_->insist(&client::Admin::list_brokers), [](const auto& addresses) {
    std::vector<BrokerDescription> brokers;
    brokers.reserve(addresses.size());
    for (const auto& [id, address] : addresses) {
      brokers.push_back({id.value, address.host, address.port});
    }
    return brokers;
  });
}

Expected<std::vector<std::string>> Admin::list_topics() {
  return outer(parts_->insist(&client::Admin::list_topics),
               [](const auto& names) { return names; });
}

Expected<> Admin::create_topic(const NewTopic& topic) {
  const client::NewTopic wish{
      topic.name, topic.partitions, topic.replicas, {topic.config.begin(), topic.config.end()}};
  return parts_->change([&](client::Admin& admin) { return admin.create_topic(wish); });
}

// By its id, so that a request that comes late cannot delete a successor.
Expected<> Admin::delete_topic(const std::string& topic) {
  const auto layout =
      parts_->insist([&](client::Admin& admin) { return admin.describe_topic(topic); });
  if (!layout) return outer(layout.error());
  return parts_->change([&](client::Admin& admin) -> Result<void> {
    const Result<void> deleted = admin.delete_topic(topic, layout->id);
    return deleted.code() == ErrorCode::unknown_topic_id ? Result<void>{} : deleted;
  });
}

Expected<std::vector<PartitionDescription>> Admin::describe_topic(const std::string& topic) {
  const auto describe = [&](client::Admin& admin) { return admin.describe_topic(topic); };
  return outer(parts_->insist(describe), partitions_in);
}

Expected<> Admin::create_partitions(const std::string& topic, std::int32_t count) {
  return parts_->change(
      [&](client::Admin& admin) { return admin.create_partitions(topic, count); });
}

Expected<Properties> Admin::topic_config(const std::string& topic) {
  const auto describe = [&](client::Admin& admin) { return admin.topic_config(topic); };
  return outer(parts_->insist(describe), [](const SettingValues& values) {
    return Properties{values.begin(), values.end()};
  });
}

Expected<> Admin::set_topic_config(const std::string& topic, const Properties& config) {
  const SettingValues values{config.begin(), config.end()};
  return parts_->change(
      [&](client::Admin& admin) { return admin.set_topic_config(topic, values); });
}

Expected<OffsetRange> Admin::offsets(const Partition& partition) {
  const auto look_up = [&](client::Admin& admin) -> Result<OffsetRange> {
    const Offset start = TRY(admin.earliest_offset(inner(partition)));
    return OffsetRange{start.value, TRY(admin.latest_offset(inner(partition))).value};
  };
  return outer(parts_->insist(look_up), [](OffsetRange range) { return range; });
}

Expected<> Admin::delete_records(const Partition& partition, std::int64_t below) {
  return parts_->change(
      [&](client::Admin& admin) { return admin.delete_records(inner(partition), Offset{below}); });
}

Expected<> Admin::reassign(const Partition& partition, const std::vector<std::int32_t>& replicas) {
  std::vector<NodeId> ids;
  ids.reserve(replicas.size());
  for (const std::int32_t replica : replicas) ids.push_back({replica});
  return parts_->change(
      [&](client::Admin& admin) { return admin.reassign(inner(partition), ids); });
}

Expected<std::vector<Partition>> Admin::list_reassignments() {
  return outer(parts_->insist(&client::Admin::list_reassignments), [](const auto& moves) {
    std::vector<Partition> partitions;
    partitions.reserve(moves.size());
    for (const client::Reassignment& move : moves) partitions.push_back(outer(move.partition));
    return partitions;
  });
}

Expected<> Admin::elect_preferred_leader(const Partition& partition) {
  return parts_->change([&](client::Admin& admin) {
    return admin.elect_leader(inner(partition), wire::ElectionType::preferred);
  });
}

Expected<std::vector<std::string>> Admin::list_groups() {
  return outer(parts_->insist(&client::Admin::list_groups), [](const auto& groups) {
    std::vector<std::string> names;
    names.reserve(groups.size());
    for (const client::GroupListing& group : groups) names.push_back(group.group_id);
    return names;
  });
}

Expected<GroupDescription> Admin::describe_group(const std::string& group) {
  const auto describe = [&](client::Admin& admin) { return admin.describe_group(group); };
  return outer(parts_->insist(describe), [](const client::GroupDescription& found) {
    GroupDescription description{found.state};
    for (const client::MemberDescription& member : found.members) {
      description.members.push_back({member.member_id, member.client_id, outer(member.assignment)});
    }
    return description;
  });
}

Expected<Offsets> Admin::group_offsets(const std::string& group) {
  const auto fetch = [&](client::Admin& admin) { return admin.group_offsets(group); };
  return outer(parts_->insist(fetch), [](const client::GroupOffsets& all) { return outer(all); });
}

// Only a consumer commits, and one that never joins is let do so while the group is empty.
Expected<> Admin::set_group_offsets(const std::string& group, const Offsets& offsets) {
  SettingValues values = parts_->values;
  values["group.id"] = group;
  values["enable.auto.commit"] = "false";
  values["fetch.max.wait.ms"] = "0";
  values["default.api.timeout.ms"] = fmt::to_string(parts_->settings.request_timeout.count());
  return outer(parts_->admin.executor()->ask([&](const Env& env) -> Result<void> {
    client::Consumer outsider{env, TRY(client::load_consumer_settings(values))};
    return outsider.commit(inner(offsets)).result();
  }));
}

Expected<> Admin::delete_group(const std::string& group) {
  return parts_->change([&](client::Admin& admin) { return admin.delete_group(group); });
}

}  // namespace reprise::inline v1
