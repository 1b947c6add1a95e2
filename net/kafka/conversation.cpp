#include "net/kafka/conversation.hpp"

#include <optional>
#include <utility>

#include "core/base/text.hpp"
#include "net/kafka/apis.hpp"
#include "net/kafka/client_throttle.hpp"
#include "net/kafka/consumer_session.hpp"
#include "net/kafka/doorman.hpp"
#include "net/kafka/node_authority.hpp"
#include "net/kafka/produce_pipeline.hpp"
#include "net/peer/answerer.hpp"
#include "net/wire/api_versions.hpp"

namespace reprise::kafka {
namespace {

// The client has left or gone quiet, which is nobody's fault.
bool is_ordinary_end(ErrorCode code) {
  return code == ErrorCode::network_exception || code == ErrorCode::request_timed_out;
}

Error unreadable(const wire::Api& api, const wire::RequestHeader& header, const Error& error) {
  return fail(error.code, "{} version {} from client {}: {}", api.name, header.version,
              quote(header.client_id.value_or("")), error.message);
}

class Conversation {
 public:
  Conversation(const Context& context, const ListenerSettings& listener, Seating& seating,
               RequestBudget& budget, std::shared_ptr<Connection> connection)
      : context_(context),
        listener_(listener),
        seat_(seating, connection),
        link_(context.env, std::move(connection), context.broker.settings(), budget),
        doorman_(context.env, context.broker, listener, link_),
        pipeline_(context.env, link_) {
    context_.fetch_session = &fetch_session_;
    context_.throttle = &throttle_;
  }

  // Returns why it ended. Whatever was appended by then is answered first.
  Error run() {
    Result<void> served = find_room();
    if (served) served = doorman_.greet();
    while (served) served = serve_next();
    const Result<void> drained = pipeline_.drain();
    link_.close();
    // A pipeline that fails closes the link, so that the reader sees only an ordinary end.
    return !drained && is_ordinary_end(served.code()) ? drained.error() : served.error();
  }

 private:
  Result<void> find_room() {
    if (listener_.is_controller) {
      seat_.give_up();
      return {};
    }
    const bool may_be_a_node = listener_.name == context_.broker.settings().inter_broker_listener;
    if (seat_.status() || !may_be_a_node) return seat_.status();
    seat_.stand();
    return {};
  }

  Result<void> serve_next() {
    throttle_.wait_out(context_.env);
    ClientLink::Frame received = TRY(link_.receive());
    const wire::RequestFrame frame = TRY(wire::decode_request_header(std::move(received.bytes)));
    const wire::RequestHeader& header = frame.header;
    if (!peer_) {
      if (doorman_.begins_login(header)) return log_in(frame);
      TRY(doorman_.let_pass(header));
      context_.principal = doorman_.principal();
    }
    if (std::exchange(is_first_, false)) TRY(admit(header));
    if (peer_) return peer_->take(frame);

    const ServedApi* served = find_api(header.api_key);
    if (served == nullptr) {
      return fail(ErrorCode::invalid_request, "client {} asks for API {}, which is not served",
                  quote(header.client_id.value_or("")), header.api_key);
    }
    context_.version = header.version;
    if (!served->api.versions.contains(header.version)) return refuse_version(served->api, header);
    if (served->answer != nullptr) return answer(*served, frame);
    return produce(frame, std::move(received.charge));
  }

  Result<void> log_in(const wire::RequestFrame& handshake) {
    TRY(pipeline_.drain());
    return doorman_.log_in(handshake);
  }

  // A node's pass stands in place of a client id.
  Result<void> admit(const wire::RequestHeader& first) {
    if (peer::is_peer_request(first)) {
      TRY(require_node(context_, listener_, first.client_id.value_or("")));
      peer_.emplace(context_.env, context_.broker.peers(), [this](std::vector<Chunk> reply) {
        Result<void> sent = link_.send(std::move(reply));
        if (!sent) link_.close();
        return sent;
      });
      seat_.give_up();
      link_.exempt_from_budget();
      return {};
    }
    if (listener_.is_controller) {
      return fail(ErrorCode::invalid_request,
                  "client {} is on {}, which is for Reprise's nodes; point it to a broker",
                  quote(first.client_id.value_or("")), listener_.name);
    }
    return seat_.status();
  }

  Result<void> produce(const wire::RequestFrame& frame, RequestBudget::Charge charge) {
    const Result<wire::ProduceRequest> request = wire::decode_request<wire::ProduceRequest>(frame);
    if (!request) return unreadable(wire::ProduceRequest::api, frame.header, request.error());
    const wire::Correlation correlation{frame.header.correlation_id, frame.header.version};
    PendingProduce pending{context_, *request};
    pending.tell_throttle_time(
        throttle_.charge(context_of(frame), Traffic::produce, frame.rest.size()));
    return pipeline_.push(std::move(pending), correlation, std::move(charge));
  }

  Result<void> answer(const ServedApi& served, const wire::RequestFrame& frame) {
    TRY(pipeline_.drain());
    std::vector<Chunk> reply;
    const Result<void> answered = served.answer(context_of(frame), frame, reply);
    if (!answered) return unreadable(served.api, frame.header, answered.error());
    return link_.send(std::move(reply));
  }

  // It lasts as long as the frame.
  Context context_of(const wire::RequestFrame& frame) const {
    Context context = context_;
    if (frame.header.client_id) context.client_id = *frame.header.client_id;
    return context;
  }

  // Only ApiVersions has a response that a client of any version can read.
  Result<void> refuse_version(const wire::Api& api, const wire::RequestHeader& header) {
    if (api.key != wire::ApiVersionsRequest::api.key) {
      return unreadable(api, header,
                        fail(ErrorCode::unsupported_version, "only versions {} to {} are served",
                             api.versions.oldest, api.versions.newest));
    }
    TRY(pipeline_.drain());
    std::vector<Chunk> reply;
    TRY(refuse_api_versions(header.correlation_id, reply));
    return link_.send(std::move(reply));
  }

  Context context_;
  const ListenerSettings& listener_;
  Seat seat_;
  bool is_first_ = true;
  ConsumerSession fetch_session_;
  ClientThrottle throttle_;
  ClientLink link_;
  Doorman doorman_;
  ProducePipeline pipeline_;
  std::optional<peer::Answerer> peer_;
};

}  // namespace

void converse(const Env& env, Broker& broker, const ListenerSettings& listener, Seating& seating,
              RequestBudget& budget, std::shared_ptr<Connection> connection) {
  const std::string peer = to_string(connection->peer());
  const std::string host = connection->peer().host;
  const Context context{
      .env = env, .broker = broker, .listener = listener.name, .client_host = host};
  const Error end = Conversation{context, listener, seating, budget, std::move(connection)}.run();
  if (is_ordinary_end(end.code)) {
    env.log.debug("the connection from {} has ended: {}", peer, end.message);
  } else {
    env.log.warning("closed the connection from {}: {}", peer, end.message);
  }
}

}  // namespace reprise::kafka
