#include <utility>

#include "net/client/producer.hpp"
#include "sim/cluster/payload.hpp"
#include "sim/cluster/workloads.hpp"

namespace reprise::sim {
namespace {

// The life of one client::Producer.
class ProducerSession {
 public:
  ProducerSession(const Env& env, Cluster& cluster, const ProducerPlan& plan,
                  const client::ProducerSettings& settings, int index)
      : env_(env),
        cluster_(cluster),
        history_(cluster.history()),
        plan_(plan),
        index_(index),
        first_record_(history_.sends.size()),
        waits_for_all_(settings.acks == client::Acks::all),
        producer_(env, settings) {}

  // A producer that dies never learns the fate of what it had sent.
  ~ProducerSession() {
    for (std::size_t id = first_record_; id < history_.sends.size(); ++id) {
      Send& send = history_.sends[id];
      if (send.producer == index_ && send.outcome == Outcome::pending) {
        settle(send, Outcome::unknown);
      }
    }
  }

  void run(Actor& self) {
    const Instant end = plan_.lifetime ? env_.clock.now() + *plan_.lifetime : Instant::max();
    const auto mean_pause =
        static_cast<std::int64_t>(1e9 * static_cast<double>(plan_.burst) / plan_.rate);
    while (env_.clock.now() < end) {
      if (!self.pause(env_, Duration{env_.random.between(0, 2 * mean_pause)})) break;
      for (std::int64_t i = 0; i < plan_.burst && !self.stop_asked(); ++i) send_record();
    }
    producer_.flush();
  }

 private:
  std::size_t draw_size() {
    const auto odds = static_cast<std::uint64_t>(plan_.large_one_in);
    const bool is_large = plan_.large_size > 0 && env_.random.one_in(odds);
    const std::int64_t mean = is_large ? plan_.large_size : plan_.size;
    return static_cast<std::size_t>(env_.random.between(mean / 2, mean + mean / 2));
  }

  void send_record() {
    const RecordId id{std::ssize(history_.sends)};
    client::ProducerRecord record = make_record(id, draw_size(), env_.random);
    record.topic = plan_.topic;

    Send send = describe_record(record);
    send.topic = plan_.topic;
    send.producer = index_;
    send.session = static_cast<int>(first_record_);
    send.at = cluster_.world().now();
    history_.sends.push_back(std::move(send));

    const auto note = [this, id](const client::Delivery& delivery) { note_delivery(id, delivery); };
    const Result<void> taken = producer_.send(std::move(record), note);
    if (!taken) fail(send_of(id), taken.error(), Outcome::refused);
  }

  void note_delivery(RecordId id, const client::Delivery& delivery) {
    cluster_.world().record("delivery", id.value, delivery.offset.value);
    send_of(id).partition = delivery.partition;
    if (delivery.error) {
      return fail(send_of(id), *delivery.error,
                  delivery.maybe_written ? Outcome::unknown : Outcome::refused);
    }
    settle(send_of(id), Outcome::acknowledged);
    history_.log({plan_.topic, delivery.topic_id}, delivery.partition)
        .acknowledgements.push_back(
            {id, delivery.offset, delivery.timestamp, cluster_.world().now(), waits_for_all_});
  }

  Send& send_of(RecordId id) { return history_.sends[static_cast<std::size_t>(id.value)]; }

  void fail(Send& send, const Error& error, Outcome outcome) {
    send.is_unacceptable = error.code == ErrorCode::message_too_large ||
                           error.code == ErrorCode::record_list_too_large ||
                           error.code == ErrorCode::invalid_timestamp;
    settle(send, outcome);
  }

  void settle(Send& send, Outcome outcome) {
    send.outcome = outcome;
    send.answered_at = cluster_.world().now();
  }

  const Env& env_;
  Cluster& cluster_;
  History& history_;
  const ProducerPlan& plan_;
  const int index_;
  const std::size_t first_record_;
  const bool waits_for_all_;
  client::Producer producer_;
};

}  // namespace

Actor::Part producer_part(Cluster& cluster, const ProducerPlan& plan, int index) {
  const auto settings = producer_settings(cluster.client_config(plan.config)).value();
  return [&cluster, plan, settings, index](const Env& env, Actor& self) {
    while (!self.stop_asked()) ProducerSession{env, cluster, plan, settings, index}.run(self);
  };
}

}  // namespace reprise::sim
