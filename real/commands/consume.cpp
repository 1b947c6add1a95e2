// `reprise consume`
#include <algorithm>
#include <cstdio>

#include <unistd.h>

#include "core/env/scope.hpp"
#include "net/client/consumer.hpp"
#include "real/commands/call.hpp"
#include "real/commands/commands.hpp"
#include "real/commands/record_text.hpp"
#include "real/commands/spelling.hpp"
#include "real/runtime/descriptor.hpp"

namespace reprise::cli {
namespace {

using Locations = std::map<TopicPartition, admin::Location>;

// Returns the error's number, or 0. It is for a worker, so that heartbeats go on while a pager or a
// slow pipe holds it up.
int write_output(std::string_view text) {
  while (!text.empty()) {
    const ssize_t size =
        real::uninterrupted([&] { return ::write(STDOUT_FILENO, text.data(), text.size()); });
    if (size < 0) return errno;
    text.remove_prefix(static_cast<std::size_t>(size));
  }
  return 0;
}

class Consumption {
 public:
  Consumption(Call& call, client::ConsumerSettings settings, std::optional<std::int64_t> count)
      : call_(call),
        format_{call.output.is_json(), call.arguments.has("--offsets"),
                call.arguments.has("--keys"), call.arguments.has("--headers"),
                ::isatty(STDOUT_FILENO) != 0},
        left_(count.value_or(std::numeric_limits<std::int64_t>::max())),
        commits_(std::exchange(settings.auto_commit, false)),
        consumer_(call.env, std::move(settings)) {}

  Result<void> join(const std::vector<admin::TopicChoice>& topics) {
    std::vector<std::string> names;
    names.reserve(topics.size());
    for (const admin::TopicChoice& topic : topics) names.push_back(topic.name);
    return consumer_.subscribe(names);
  }

  Result<void> start_at(const Locations& locations, const std::vector<admin::TopicChoice>& topics) {
    std::vector<TopicPartition> partitions;
    for (const auto& [partition, location] : locations) partitions.push_back(partition);
    consumer_.assign(partitions);
    for (const auto& [partition, location] : locations) {
      TRY(consumer_.seek(partition, location.place));
    }
    for (const admin::TopicChoice& topic : topics) {
      if (topic.partitions.empty()) consumer_.assign_all(topic.name);
    }
    return {};
  }

  Result<void> run(const Locations& locations) {
    Scope listener{call_.env};
    listener.spawn([this] {
      call_.runtime.wait_for_stop_signal();
      is_stopped_ = true;
    });
    const bool stops_at_end = call_.arguments.has("--until-end");
    Result<void> outcome;
    while (outcome && left_ > 0 && !is_stopped_ && !(stops_at_end && has_read_all(locations))) {
      outcome = print_some();
    }
    consumer_.close();
    return outcome;
  }

 private:
  bool has_read_all(const Locations& locations) const {
    const std::vector<TopicPartition> held = consumer_.assignment();
    return !held.empty() && std::ranges::all_of(held, [&](const TopicPartition& partition) {
      const auto found = locations.find(partition);
      return found == locations.end() || consumer_.position(partition) >= found->second.end;
    });
  }

  Result<void> print_some() {
    std::string text;
    client::GroupOffsets printed;
    for (const client::PolledRecords& polled : TRY(consumer_.poll(Call::pause))) {
      const std::int64_t count = std::min(left_, std::ssize(polled.records));
      if (count == 0) continue;
      const auto taken = std::span{polled.records}.first(static_cast<std::size_t>(count));
      for (const Record& record : taken) text += format_record(format_, polled.partition, record);
      left_ -= count;
      client::CommittedOffset& next = printed[polled.partition] = polled.next;
      if (taken.size() < polled.records.size()) next.offset = taken.back().offset + 1;
    }
    if (text.empty()) return {};

    const int error = offload(call_.env, [whole = std::move(text)] { return write_output(whole); });
    if (error == EPIPE) {
      is_stopped_ = true;  // The reader has had enough.
      return {};
    }
    if (error != 0) return real::disk_error("write to", "standard output", error);
    return commits_ ? commit(printed) : Result<void>{};
  }

  // A rebalance only has the next owner print those records again.
  Result<void> commit(const client::GroupOffsets& offsets) {
    Result<void> outcome = consumer_.commit(offsets).result();
    switch (outcome.code()) {
      case ErrorCode::rebalance_in_progress:
      case ErrorCode::illegal_generation:
      case ErrorCode::unknown_member_id:
      case ErrorCode::stale_member_epoch:
      case ErrorCode::fenced_member_epoch:
        remark("the group is rebalancing, so the last records may be delivered again");
        return {};
      default:
        return outcome;
    }
  }

  Call& call_;
  const RecordFormat format_;
  std::int64_t left_;
  const bool commits_;
  bool is_stopped_ = false;
  client::Consumer consumer_;
};

Result<client::ConsumerSettings> consumer_settings_of(const Call& call, admin::ResetTo from) {
  SettingValues values = call.settings;
  if (call.arguments.has("--group")) values["group.id"] = call.arguments.text("--group");
  if (!values.contains("group.id") && values.erase("enable.auto.commit") > 0) {
    remark("enable.auto.commit is ignored: there is no --group");
  }
  if (call.arguments.has("--from")) values.erase("auto.offset.reset");
  values.emplace("auto.offset.reset", from == admin::ResetTo::latest ? "latest" : "earliest");
  values.emplace("allow.auto.create.topics", "false");
  client::ConsumerSettings settings = TRY(client::load_consumer_settings(values));
  if (settings.group_id && (from == admin::ResetTo::offset || from == admin::ResetTo::time)) {
    return bad_usage("a group goes on from its own offsets; move them with `reprise group reset`");
  }
  return settings;
}

Result<void> consume_records(Call& call) {
  const Arguments& arguments = call.arguments;
  const std::vector<admin::TopicChoice> topics = TRY(parse_topics(arguments.all("topics")));
  const auto count = TRY(arguments.number("--count", 1, std::numeric_limits<std::int64_t>::max()));
  admin::ResetTarget from =
      TRY(parse_log_position(arguments.text("--from", "earliest"), call.env.clock.wall()));
  const client::ConsumerSettings settings = TRY(consumer_settings_of(call, from.kind));
  if (settings.offset_reset == client::OffsetReset::latest) from = {admin::ResetTo::latest};
  for (const admin::TopicChoice& topic : topics) {
    if (settings.group_id && !topic.partitions.empty()) {
      return bad_usage("a group shares out the partitions; name only topics");
    }
  }

  const auto isolation = settings.reads_committed ? wire::Isolation::read_committed
                                                  : wire::Isolation::read_uncommitted;
  const auto locate = [&](admin::Cluster& cluster) -> Result<Locations> {
    return admin::locate(cluster, TRY(admin::find_topics(cluster, topics)), from, isolation);
  };
  const Locations locations = TRY(call.ask(locate));
  Consumption consumption{call, settings, count};
  TRY(settings.group_id ? consumption.join(topics) : consumption.start_at(locations, topics));
  return consumption.run(locations);
}

}  // namespace

Command consume_command() {
  return calling_cluster(
      {"consume",
       "Print the records of topics",
       "reprise consume orders --keys --until-end\n"
       "reprise consume orders:0 --from 1500 --count 10 --json\n"
       "reprise consume orders --from 10m\n"
       "reprise consume orders --group audit",
       {{"topics", "TOPIC[:P,P]", "Topics, or some of their partitions", Occurs::at_least_once},
        {"--from", "earliest|latest|OFFSET|TIME", "Where to begin (earliest)"},
        {"-n,--count", "N", "Stop after so many records"},
        {"-e,--until-end", "", "Stop once all is read that was there at the start"},
        {"-g,--group", "GROUP", "Join this group, and commit what is printed"},
        {"--offsets", "", "Print each record's partition and offset"},
        {"--keys", "", "Print its key"},
        {"--headers", "", "Print its headers"}}},
      consume_records, ClientKind::consumer);
}

}  // namespace reprise::cli
