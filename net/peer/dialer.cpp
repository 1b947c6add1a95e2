#include "net/peer/dialer.hpp"

#include <limits>
#include <map>
#include <optional>
#include <utility>

#include "core/env/wait.hpp"
#include "net/login/dial.hpp"
#include "net/peer/frames.hpp"
#include "net/wire/frame_reader.hpp"

namespace reprise::peer {
namespace {

// Memory follows what has arrived, and a replica's fetch may bring a batch of any size.
constexpr std::size_t max_reply_bytes = std::numeric_limits<std::int32_t>::max();

// One connection, shared by its callers. It has no task: whoever waits reads for all.
class Stream {
 public:
  Stream(const Env& env, std::shared_ptr<Connection> connection, std::string pass)
      : env_(env),
        connection_(std::move(connection)),
        pass_(std::move(pass)),
        frames_(*connection_, max_reply_bytes),
        sending_(connection_->send(frame_request(knock, 0, pass_, {}).value())) {}

  bool is_usable() {
    take_in_replies();
    return status_ && last_id_ < std::numeric_limits<std::int32_t>::max();
  }

  Result<Bytes> exchange(const PeerApi& api, std::vector<Chunk> request, Instant deadline) {
    const Expected expected{*this, ++last_id_};
    std::vector<Chunk> frame = TRY(frame_request(api, expected.id, pass_, std::move(request)));
    const Alarm alarm{env_, deadline};
    TRY(wait_for_turn(deadline));
    sending_ = connection_->send(std::move(frame));
    return wait_for_reply(expected.id, deadline);
  }

 private:
  // While this lives, the reply is kept when it comes.
  struct Expected {
    Expected(Stream& on, std::int32_t correlation_id) : stream(on), id(correlation_id) {
      stream.replies_[id];
    }
    Expected(const Expected&) = delete;
    Expected& operator=(const Expected&) = delete;
    ~Expected() { stream.replies_.erase(id); }

    Stream& stream;
    std::int32_t id;
  };

  Result<void> wait_for_turn(Instant deadline) {
    while (!sending_.ready()) TRY(pause(sending_.completion(), deadline));
    return status_;
  }

  Result<Bytes> wait_for_reply(std::int32_t id, Instant deadline) {
    for (;;) {
      take_in_replies();
      if (std::optional<Bytes>& reply = replies_.at(id)) return std::move(*reply);
      TRY(status_);
      TRY(pause(frames_.progress(), deadline));
    }
  }

  Result<void> pause(Signal& signal, Instant deadline) {
    if (env_.clock.now() >= deadline) {
      end({ErrorCode::network_exception, "another request to the same node has timed out"});
      return fail(ErrorCode::request_timed_out, "{} does not answer",
                  to_string(connection_->peer()));
    }
    const Watch watch{signal, env_.tasks.current()};
    env_.tasks.park();
    return {};
  }

  void take_in_replies() {
    if (!status_) return;
    const Result<void> read = read_what_has_arrived();
    if (!read) end({ErrorCode::network_exception, read.error().message});
  }

  Result<void> read_what_has_arrived() {
    while (std::optional<Bytes> frame = TRY(frames_.poll())) {
      Reply reply = TRY(open_reply(std::move(*frame)));
      const auto expected = replies_.find(reply.correlation_id);
      if (expected != replies_.end()) expected->second = std::move(reply.body);
    }
    return {};
  }

  // Closing fails the operations under way, which wakes all who wait for them.
  void end(Error reason) {
    if (!status_) return;
    status_ = std::move(reason);
    connection_->close();
  }

  const Env& env_;
  const std::shared_ptr<Connection> connection_;
  const std::string pass_;
  wire::FrameReader frames_;
  Future<void> sending_;
  std::map<std::int32_t, std::optional<Bytes>> replies_;
  std::int32_t last_id_ = 0;
  Result<void> status_;
};

class WireLine final : public Line {
 public:
  WireLine(const Env& env, Address address, PeerRole role, std::shared_ptr<const Papers> papers)
      : env_(env), address_(std::move(address)), role_(role), papers_(std::move(papers)) {}

  Result<Bytes> exchange(const PeerApi& api, std::vector<Chunk> request,
                         Instant deadline) override {
    const std::shared_ptr<Stream> stream = TRY(connected(deadline));
    return stream->exchange(api, std::move(request), deadline);
  }

 private:
  // Callers that find no connection together each make one, and all use the first.
  Result<std::shared_ptr<Stream>> connected(Instant deadline) {
    if (stream_ && stream_->is_usable()) return stream_;
    std::shared_ptr<Connection> connection = TRY(dial(deadline));
    if (!stream_ || !stream_->is_usable()) {
      const bool needs_pass = role_ == PeerRole::broker && papers_->pass_for;
      stream_ = std::make_shared<Stream>(env_, std::move(connection),
                                         needs_pass ? papers_->pass_for(address_) : "");
    }
    return stream_;
  }

  // To callers, a node that refuses our login is one that cannot be reached for now.
  Result<std::shared_ptr<Connection>> dial(Instant deadline) {
    const Login& login = role_ == PeerRole::broker ? papers_->to_brokers : papers_->to_controllers;
    Result<login::Dialled> dialled = login::dial(env_, address_, login, "peer", deadline);
    if (dialled) return std::move(dialled->connection);
    const auto& [code, message] = dialled.error();
    if (is_retriable(code) || code == ErrorCode::broker_not_available) return dialled.error();
    if (std::exchange(last_refusal_, message) != message) env_.log.warning("{}", message);
    return Error{ErrorCode::network_exception, message};
  }

  const Env& env_;
  const Address address_;
  const PeerRole role_;
  const std::shared_ptr<const Papers> papers_;
  std::shared_ptr<Stream> stream_;
  std::string last_refusal_;
};

}  // namespace

Dialer dialer(const Env& env, Papers papers) {
  const auto shared = std::make_shared<const Papers>(std::move(papers));
  return [&env, shared](const Address& address, PeerRole role) {
    return std::make_shared<WireLine>(env, address, role, shared);
  };
}

}  // namespace reprise::peer
