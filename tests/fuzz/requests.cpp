// Requests go through a whole node, which must then still serve, and recover from a crash. The
// input is requests with a mark between them, so that one can grow without a size being mended.
#include <fmt/format.h>

#include "core/env/wait.hpp"
#include "core/record/records.hpp"
#include "net/wire/channel.hpp"
#include "tests/fuzz/batches.hpp"
#include "tests/fuzz/furnished.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/net/wire/any_message.hpp"

namespace reprise::fuzz {
namespace {

constexpr ByteView request_mark = "NEXT";

void mend_batches_in(std::string& request) {
  const auto frame = wire::decode_request_header(Bytes{nullptr, request});
  constexpr wire::Api api = wire::ProduceRequest::api;
  if (!frame || frame->header.api_key != api.key) return;
  if (!api.versions.contains(frame->header.version)) return;
  const auto produce = wire::decode_request<wire::ProduceRequest>(*frame);
  if (!produce) return;
  for (const auto& topic : produce->topics) {
    for (const auto& [index, records] : topic.partitions) {
      if (!records || records->empty()) continue;
      mend_batch({request.data() + (records->data() - request.data()), records->size()});
    }
  }
}

// A request that is still waiting is left to it, so that the next can meet it there.
class Caller {
 public:
  explicit Caller(const Env& env) : env_(env) {}

  // Returns whether it was answered.
  bool send(std::string request) {
    mend_batches_in(request);
    std::string size;
    append_big_endian(size, static_cast<std::int32_t>(request.size()));
    if (!connection_) connection_ = await(env_, env_.network.connect(Stage::kafka)).value();
    Result<void> outcome = await(env_, connection_->send({Bytes{size + request}}));
    if (outcome) outcome = await_answer();
    if (!outcome) left_.push_back(std::exchange(connection_, nullptr));
    return outcome.ok();
  }

 private:
  Result<void> await_answer() {
    wire::FrameReader frames{*connection_, 1 << 30};
    TRY(frames.receive(env_, env_.clock.after(std::chrono::milliseconds{300})));
    return {};
  }

  const Env& env_;
  std::shared_ptr<Connection> connection_;
  std::vector<std::shared_ptr<Connection>> left_;
};

bool send_all(const Env& env, ByteView input) {
  Caller caller{env};
  bool is_any_answered = false;
  while (!input.empty()) {
    const ByteView request = input.substr(0, input.find(request_mark));
    if (caller.send(std::string{request})) is_any_answered = true;
    input.remove_prefix(std::min(input.size(), request.size() + request_mark.size()));
  }
  return is_any_answered;
}

// The coordinators have loaded all that they had stored, if they can list it.
bool lists_everything(const Env& env) {
  const Instant deadline = env.clock.after(std::chrono::seconds{30});
  wire::Channel channel = wire::Channel::connect(env, Stage::kafka, deadline).value();
  const auto groups = channel.call(wire::ListGroupsRequest{}, 0, deadline);
  const auto transactions = channel.call(wire::ListTransactionsRequest{}, 0, deadline);
  return groups && groups->error == ErrorCode::none && transactions &&
         transactions->error == ErrorCode::none;
}

std::string complaints_of(const Stage& stage) {
  return fmt::format("; it has logged:\n{}", fmt::join(stage.complaints(), "\n"));
}

const wire::Plausible& plausible_values() {
  const auto make = [] {
    const Record record{.timestamp = {1000}, .key = Bytes{"x"}, .value = Bytes{"x"}};
    return wire::Plausible{{"x", "y", "z", "", "1", "-1", "*", "x.*", "__consumer_offsets",
                            "consumer", "range", "User:x", "user", "producer_byte_rate",
                            "retention.ms", "segment.bytes", "cleanup.policy", "compact"},
                           furnished().topic,
                           build_batch({&record, 1}).encode()};
  };
  static const wire::Plausible values = make();
  return values;
}

template <class Request>
std::string plausible_request(std::mt19937_64& random) {
  const auto [oldest, newest] = Request::api.versions;
  const auto version = static_cast<Version>(oldest + random() % (newest - oldest + 1));
  Request request;
  wire::Filler{random(), version, &plausible_values()}(request);
  std::vector<Chunk> chunks;
  wire::encode_request(chunks, request, {1, version}, "x").value();
  return std::string{wire::joined(chunks).view().substr(wire::frame_prefix_size)};
}

template <class... Request>
std::string any_of_these(wire::Requests<Request...> /*all*/, std::mt19937_64& random) {
  constexpr std::array makers{plausible_request<Request>...};
  return makers[random() % makers.size()](random);
}

}  // namespace

bool take_requests(ByteView input) {
  Stage stage{furnished().files};
  stage.start().value();
  bool is_any_answered = false;
  stage.visit([&](const Env& env) { is_any_answered = send_all(env, input); });

  const Result<void> restarted = stage.start();
  require(restarted.ok(), "the node starts again" + complaints_of(stage));
  bool is_whole = false;
  stage.visit([&](const Env& env) { is_whole = lists_everything(env); });
  require(is_whole, "the node loads all that it has stored" + complaints_of(stage));
  return is_any_answered;
}

std::string invent_requests(std::uint64_t seed) {
  std::mt19937_64 random{seed};
  std::string input;
  for (int left = 12; left > 0; --left) {
    input += any_of_these(wire::EveryRequest{}, random);
    input += request_mark;
  }
  return input;
}

Seeds seeds_of_requests() {
  Seeds seeds;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) seeds.push_back(invent_requests(seed));
  return seeds;
}

}  // namespace reprise::fuzz
