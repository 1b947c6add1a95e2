#include "net/kafka/admin_request.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/leader_finder.hpp"
#include "net/kafka/partitions.hpp"

namespace reprise::kafka {

wire::DeleteRecordsResponse handle(const Context& context,
                                   const wire::DeleteRecordsRequest& request) {
  using Wanted = wire::DeleteRecordsRequest::Partition;
  using Answer = wire::DeleteRecordsResponse::Partition;
  const AdminRequest admin{context, request.timeout_ms};
  LeaderFinder leaders{context, Operation::remove};

  const auto trim = [&](const std::string& topic, const Wanted& wanted) -> Result<Offset> {
    const std::shared_ptr<Replica> replica = TRY(leaders.find(topic, wanted.index));
    if (wanted.offset < wire::DeleteRecordsRequest::high_watermark) {
      return Error{ErrorCode::offset_out_of_range};
    }
    return context.broker.delete_records(*replica, wanted.offset, admin.time_left());
  };
  const auto answer = [&](const std::string& topic, const Wanted& wanted) {
    const Result<Offset> start = trim(topic, wanted);
    return Answer{wanted.index, start ? *start : Offset{}, start.code()};
  };
  return {.topics = answer_each<Answer>(context.env, request.topics, answer)};
}

}  // namespace reprise::kafka
