#include "core/log/log.hpp"
#include "core/replica/headroom.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/partitions.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

std::int64_t bytes_in_segments(const Log& log) {
  std::int64_t bytes = 0;
  for (const auto& segment : log.segments()) bytes += segment->summary().size;
  return bytes;
}

}  // namespace

// No replica lags as this API counts it: none knows of a high watermark beyond its own end.
wire::DescribeLogDirsResponse handle(const Context& context,
                                     const wire::DescribeLogDirsRequest& request) {
  if (const auto permitted = permit(context, Operation::describe, the_cluster); !permitted) {
    return {.error = permitted.code()};
  }
  const Broker& broker = context.broker;
  wire::DescribeLogDirsResponse::Directory directory{.path = broker.settings().log_dir};
  if (broker.health().code() == ErrorCode::kafka_storage_error) {
    directory.error = ErrorCode::kafka_storage_error;
    return {.directories = {directory}};
  }
  if (const DiskSpace& space = broker.headroom().space(); space.total > 0) {
    directory.total_bytes = space.total;
    directory.usable_bytes = space.free;
  }

  for (const auto& [name, indexes] : existing_partitions(broker.image(), request.topics)) {
    const TopicId id = broker.image().topic(name)->id;
    wire::DescribeLogDirsResponse::Topic held{name};
    for (const std::int32_t index : indexes) {
      const std::shared_ptr<Replica> replica = broker.replica({id, index});
      if (replica != nullptr) {
        held.partitions.push_back({index, bytes_in_segments(*replica->log())});
      }
    }
    if (!held.partitions.empty()) directory.topics.push_back(std::move(held));
  }
  return {.directories = {std::move(directory)}};
}

}  // namespace reprise::kafka
