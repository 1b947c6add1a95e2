#include "net/client/consumer.hpp"

#include <exception>
#include <utility>

#include <reprise/consumer.hpp>

#include "net/api/executor.hpp"
#include "net/api/translation.hpp"
#include "net/wire/list_offsets.hpp"

namespace reprise::inline v1 {

struct Consumer::Parts {
  Parts(const Context& context, const Properties& properties)
      : consumer(context.executor_,
                 or_throw(client::load_consumer_settings(settings_from(context, properties)))) {}

  ~Parts() {
    is_listening = false;  // What the listeners use may be gone already.
    if (is_closed || std::uncaught_exceptions() > exceptions_at_start) return;
    try {
      consumer.with(&client::Consumer::close);
    } catch (...) {
      return;  // Its simulated process has been killed, or its world has ended.
    }
  }

  client::RebalanceListener::Callback relayed(RebalanceListener::Callback callback) {
    if (!callback) return {};
    return [this, callback = std::move(callback)](const std::vector<TopicPartition>& partitions) {
      if (is_listening) consumer.executor()->call_back([&] { callback(outer(partitions)); });
    };
  }

  client::RebalanceListener relayed(RebalanceListener listener) {
    return {relayed(std::move(listener.assigned)), relayed(std::move(listener.revoked)),
            relayed(std::move(listener.lost))};
  }

  Expected<> attempt(const std::function<Result<void>(client::Consumer&)>& action) const {
    return outer(is_closed ? closed() : consumer.with(action));
  }

  Expected<> seek(const Partition& partition, auto place) const {
    return attempt([&](client::Consumer& self) { return self.seek(inner(partition), place); });
  }

  Expected<> set_paused(const std::vector<Partition>& partitions, bool is_paused) const {
    return attempt([&](client::Consumer& self) -> Result<void> {
      for (const Partition& partition : partitions) {
        TRY(self.set_paused(inner(partition), is_paused));
      }
      return {};
    });
  }

  static Error closed() { return {ErrorCode::invalid_request, "the consumer is closed"}; }

  const int exceptions_at_start = std::uncaught_exceptions();
  bool is_listening = true;
  bool is_closed = false;
  Resident<client::Consumer> consumer;
};

Consumer::Consumer(const Context& context, const Properties& properties)
    : parts_(std::make_unique<Parts>(context, properties)) {}

Consumer::Consumer(Consumer&& other) noexcept = default;
Consumer& Consumer::operator=(Consumer&& other) noexcept = default;
Consumer::~Consumer() = default;

Expected<> Consumer::subscribe(const std::vector<std::string>& topics, RebalanceListener listener) {
  return parts_->attempt([&](client::Consumer& self) {
    return self.subscribe(topics, parts_->relayed(std::move(listener)));
  });
}

Expected<> Consumer::subscribe_to_pattern(const std::string& pattern, RebalanceListener listener) {
  return parts_->attempt([&](client::Consumer& self) {
    return self.subscribe_to_pattern(pattern, parts_->relayed(std::move(listener)));
  });
}

void Consumer::assign(const std::vector<Partition>& partitions) {
  parts_->consumer.with([&](client::Consumer& self) { self.assign(inner(partitions)); });
}

std::vector<Partition> Consumer::assignment() const {
  return outer(parts_->consumer.with(&client::Consumer::assignment));
}

void Consumer::unsubscribe() {
  parts_->consumer.with(&client::Consumer::unsubscribe);
}

void Consumer::close() {
  if (parts_->is_closed) return;
  parts_->consumer.with(&client::Consumer::close);
  parts_->is_closed = true;
}

Expected<std::vector<ConsumerRecord>> Consumer::poll(std::chrono::milliseconds timeout) {
  if (parts_->is_closed) return outer(Parts::closed());
  const auto bounded = std::min<std::chrono::milliseconds>(timeout, std::chrono::years{100});
  return parts_->consumer.with(
      [&](client::Consumer& self) -> Expected<std::vector<ConsumerRecord>> {
        const Result<std::vector<client::PolledRecords>> polled = self.poll(bounded);
        if (!polled) return outer(polled.error());
        std::vector<ConsumerRecord> records;
        for (const client::PolledRecords& some : *polled) {
          for (const Record& record : some.records) {
            records.push_back(outer(some.partition, record));
          }
        }
        return records;
      });
}

Expected<> Consumer::seek(const Partition& partition, std::int64_t offset) {
  return parts_->seek(partition, Offset{offset});
}

Expected<> Consumer::seek_to_beginning(const Partition& partition) {
  return parts_->seek(partition, wire::ListOffsetsRequest::earliest);
}

Expected<> Consumer::seek_to_end(const Partition& partition) {
  return parts_->seek(partition, wire::ListOffsetsRequest::latest);
}

Expected<> Consumer::seek_to_time(const Partition& partition, std::int64_t timestamp) {
  return parts_->seek(partition, Timestamp{std::max<std::int64_t>(timestamp, 0)});
}

Expected<> Consumer::pause(const std::vector<Partition>& partitions) {
  return parts_->set_paused(partitions, true);
}

Expected<> Consumer::resume(const std::vector<Partition>& partitions) {
  return parts_->set_paused(partitions, false);
}

std::vector<Partition> Consumer::paused() const {
  return outer(parts_->consumer.with(&client::Consumer::paused));
}

void Consumer::rewind() {
  parts_->consumer.with(&client::Consumer::rewind);
}

std::optional<std::int64_t> Consumer::position(const Partition& partition) const {
  const Offset offset = parts_->consumer.with(
      [&](client::Consumer& self) { return self.position(inner(partition)); });
  return offset.known() ? std::optional{offset.value} : std::nullopt;
}

Offsets Consumer::positions() const {
  return outer(parts_->consumer.with(&client::Consumer::positions));
}

Expected<> Consumer::commit() {
  return parts_->attempt([](client::Consumer& self) { return self.commit().result(); });
}

Expected<> Consumer::commit(const Offsets& offsets) {
  return parts_->attempt(
      [&](client::Consumer& self) { return self.commit(inner(offsets)).result(); });
}

Expected<Offsets> Consumer::committed(const std::vector<Partition>& partitions) {
  const Result<client::GroupOffsets> offsets = parts_->consumer.with(
      [&](client::Consumer& self) { return self.committed(inner(partitions)); });
  return outer(offsets, [](const client::GroupOffsets& found) { return outer(found); });
}

GroupIdentity Consumer::group_identity() const {
  const client::GroupMember member = parts_->consumer.with(&client::Consumer::member);
  return {member.group_id, member.member_id, member.generation, member.instance_id};
}

}  // namespace reprise::inline v1
