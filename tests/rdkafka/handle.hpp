// librdkafka's objects with owners, for the programs that use it as their client.
#pragma once

#include <map>
#include <memory>
#include <string>

#include <librdkafka/rdkafka.h>

namespace reprise::rdkafka {

template <auto destroy>
struct Destroy {
  void operator()(auto* object) const { destroy(object); }
};

template <typename T, auto destroy>
using Owned = std::unique_ptr<T, Destroy<destroy>>;

using Event = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;
using Message = Owned<rd_kafka_message_t, rd_kafka_message_destroy>;
using Queue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;

using Settings = std::map<std::string, std::string>;

// Throws, unless there is no error.
void check(rd_kafka_resp_err_t error, const char* doing);

// A producer or a consumer, and the topic that it works on. A producer's delivery reports come as
// events on its main queue.
class Handle {
 public:
  Handle(rd_kafka_type_t type, const Settings& settings, const std::string& topic);

  rd_kafka_t* handle() const { return handle_.get(); }
  rd_kafka_topic_t* topic() const { return topic_.get(); }

 private:
  Owned<rd_kafka_t, rd_kafka_destroy> handle_;
  Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> topic_;
};

// By default librdkafka takes a minute to give up on a frozen broker, and seconds to look for a new
// leader. With these it is the cluster that a client waits for.
Settings quick_to_notice_failures();

}  // namespace reprise::rdkafka
