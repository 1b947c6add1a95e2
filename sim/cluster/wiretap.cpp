#include "sim/cluster/wiretap.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "core/base/big_endian.hpp"
#include "core/env/wait.hpp"
#include "net/wire/messages.hpp"

namespace reprise::sim {
namespace {

constexpr auto known_apis = std::to_array<wire::Api>(
    {wire::AlterConfigsRequest::api, wire::ApiVersionsRequest::api,
     wire::CreatePartitionsRequest::api, wire::CreateTopicsRequest::api,
     wire::DeleteRecordsRequest::api, wire::DeleteTopicsRequest::api,
     wire::DescribeClusterRequest::api, wire::DescribeConfigsRequest::api, wire::FetchRequest::api,
     wire::IncrementalAlterConfigsRequest::api, wire::InitProducerIdRequest::api,
     wire::ListOffsetsRequest::api, wire::MetadataRequest::api, wire::ProduceRequest::api});

std::string_view api_name(std::int16_t key) {
  const auto* api = std::ranges::find(known_apis, key, &wire::Api::key);
  return api == known_apis.end() ? "" : api->name;
}

// Passes a result on the moment that it arrives, through `change`. It poses as a task to hear of
// that, since a real one would take a turn in the schedule.
template <class T>
class Relay final : private Task {
 public:
  Future<T> pass(Future<T> source, std::function<void(T&)> change) {
    watch_.reset();
    source_ = std::move(source);
    change_ = std::move(change);
    if (source_->ready()) return changed_result();
    promise_.emplace();
    watch_.emplace(source_->completion(), static_cast<Task&>(*this));
    return promise_->future();
  }

 private:
  Result<T> changed_result() {
    Result<T> result = source_->take();
    if (result) change_(*result);
    return result;
  }

  void wake() override { promise_->complete(changed_result()); }
  void cancel() override {}
  bool cancelled() const override { return false; }

  std::optional<Future<T>> source_;
  std::function<void(T&)> change_;
  std::optional<Promise<T>> promise_;
  std::optional<Watch> watch_;
};

// Follows one direction of a stream, and shows the first eight bytes of each frame at its end.
class FrameScanner {
 public:
  void scan(const Chunk& chunk, const std::function<void(const char* head)>& on_frame) {
    const Bytes* bytes = std::get_if<Bytes>(&chunk);
    for (std::size_t done = 0, size = size_of(chunk); done < size;) {
      const std::size_t count = std::min(size - done, frame_size() - passed_);
      if (bytes != nullptr) {
        head_ += bytes->view().substr(done, std::min(count, head_size - head_.size()));
      }
      done += count;
      passed_ += count;
      if (passed_ < frame_size()) continue;
      head_.resize(head_size);
      on_frame(head_.data() + prefix_size);
      head_.clear();
      passed_ = 0;
    }
  }

 private:
  static constexpr std::size_t prefix_size = 4;
  static constexpr std::size_t head_size = 12;

  std::size_t frame_size() const {
    if (head_.size() < prefix_size) return prefix_size;
    return prefix_size + load_big_endian<std::uint32_t>(head_.data());
  }

  std::string head_;
  std::size_t passed_ = 0;
};

class TappedConnection final : public Connection {
 public:
  TappedConnection(std::shared_ptr<Connection> inner, Triggers& triggers)
      : triggers_(triggers), inner_(std::move(inner)) {}

  Future<Bytes> receive(std::size_t at_least, std::size_t at_most) override {
    return receiving_.pass(inner_->receive(at_least, at_most), [this](const Bytes& bytes) {
      requests_.scan(bytes, [this](const char* head) { on_request(head); });
    });
  }

  Future<void> send(std::vector<Chunk> chunks) override {
    for (const Chunk& chunk : chunks) {
      responses_.scan(chunk, [this](const char* head) { on_response(head); });
    }
    return inner_->send(std::move(chunks));
  }

  void close() override { inner_->close(); }
  Address peer() const override { return inner_->peer(); }

 private:
  void on_request(const char* head) {
    const std::string_view api = api_name(load_big_endian<std::int16_t>(head));
    unanswered_.emplace_back(load_big_endian<std::int32_t>(head + 4), api);
    triggers_.announce(EventKind::request, api);
  }

  // Requests with acks=0 are passed over.
  void on_response(const char* head) {
    while (!unanswered_.empty()) {
      const auto [correlation_id, api] = unanswered_.front();
      unanswered_.pop_front();
      if (correlation_id == load_big_endian<std::int32_t>(head)) {
        return triggers_.announce(EventKind::response, api);
      }
    }
  }

  Triggers& triggers_;
  FrameScanner requests_;
  FrameScanner responses_;
  std::deque<std::pair<std::int32_t, std::string_view>> unanswered_;
  Relay<Bytes> receiving_;
  std::shared_ptr<Connection> inner_;  // Last, so that its end is still relayed.
};

class TappedListener final : public Listener {
 public:
  TappedListener(std::shared_ptr<Listener> inner, Triggers& triggers)
      : triggers_(triggers), inner_(std::move(inner)) {}

  Future<std::shared_ptr<Connection>> accept() override {
    return accepting_.pass(inner_->accept(), [this](std::shared_ptr<Connection>& connection) {
      connection = std::make_shared<TappedConnection>(std::move(connection), triggers_);
    });
  }

  Address address() const override { return inner_->address(); }

 private:
  Triggers& triggers_;
  Relay<std::shared_ptr<Connection>> accepting_;
  std::shared_ptr<Listener> inner_;
};

}  // namespace

Wiretap::Wiretap(const Env& env, Triggers& triggers)
    : env_(env), triggers_(triggers), tapped_{env.clock,  env.disk,  *this,
                                              env.random, env.tasks, env.workers,
                                              env.log,    *this,     env.safeguards} {}

Future<std::shared_ptr<Listener>> Wiretap::listen(Address address) {
  std::shared_ptr<Listener> listener = TRY(await(env_, env_.network.listen(std::move(address))));
  return Result<std::shared_ptr<Listener>>{
      std::make_shared<TappedListener>(std::move(listener), triggers_)};
}

Future<std::shared_ptr<Connection>> Wiretap::connect(Address address) {
  return env_.network.connect(std::move(address));
}

void Wiretap::reached(std::string_view branch) {
  env_.probes.reached(branch);
  triggers_.announce(EventKind::reached, branch);
}

std::vector<std::string_view> api_names() {
  std::vector<std::string_view> names;
  names.reserve(known_apis.size());
  for (const wire::Api& api : known_apis) names.push_back(api.name);
  return names;
}

}  // namespace reprise::sim
