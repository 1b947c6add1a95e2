#include "core/txn/marker_courier.hpp"

#include <utility>

#include "core/env/wait.hpp"

namespace reprise {
namespace {

constexpr int most_trips_to_a_broker = 16;
constexpr std::size_t most_markers_in_a_trip = 1024;
constexpr std::chrono::milliseconds trip_timeout{3000};
constexpr std::chrono::milliseconds marker_retry_pause{50};
constexpr std::chrono::minutes between_complaints{1};

}  // namespace

MarkerCourier::MarkerCourier(const CoordinatorHost& host, BrokerLinks& links)
    : host_(host), env_(host.env), links_(links), tasks_(host.env) {
  tasks_.spawn([this] { keep_sorting(); });
}

void MarkerCourier::send(const std::shared_ptr<MarkerErrand>& errand,
                         const std::set<TopicPartition>& to) {
  invariant(!to.empty(), "an errand has somewhere to go");
  errand->missing = to.size();
  const MarkerOrder order{.marker = errand->marker, .raised_epoch = errand->raised_epoch};
  const Instant complain_at = env_.clock.after(between_complaints);
  for (const TopicPartition& partition : to) {
    unsorted_.push_back({errand, partition, order, complain_at});
  }
  changed_.notify();
}

void MarkerCourier::on_metadata() {
  if (failed_.empty()) return;
  retry_at_ = env_.clock.now();
  changed_.notify();
}

void MarkerCourier::keep_sorting() {
  const auto retry_is_due = [this] { return !failed_.empty() && env_.clock.now() >= retry_at_; };
  for (;;) {
    wait(env_, changed_, [&] { return !unsorted_.empty() || !failed_.empty(); });
    wait_until(env_, changed_, retry_at_, [&] { return !unsorted_.empty() || retry_is_due(); });
    if (retry_is_due()) {
      for (Parcel& parcel : std::exchange(failed_, {})) sort(std::move(parcel));
    }
    for (Parcel& parcel : std::exchange(unsorted_, {})) sort(std::move(parcel));
    for (auto& [broker, route] : routes_) set_out(broker, route);
  }
}

void MarkerCourier::sort(Parcel parcel) {
  if (parcel.errand.expired()) return;
  const TopicImage* topic = host_.image.topic(parcel.to.topic);
  const PartitionState* state = topic != nullptr ? topic->partition(parcel.to.partition) : nullptr;
  // A coordinator has heard of every partition that it, or one before it, has enlisted.
  if (state == nullptr) {
    env_.probes.reached("a marker's topic has been deleted");
    return tick_off(parcel);
  }
  if (!state->leader.known()) return try_later(std::move(parcel), ErrorCode::leader_not_available);

  MarkerOrder& order = parcel.order;
  const PartitionId partition{topic->id, parcel.to.partition};
  if (order.partition != partition || order.leader_epoch != state->leader_epoch) {
    order.appended_at = {};
  }
  order.partition = partition;
  order.leader_epoch = state->leader_epoch;
  routes_[state->leader].waiting.push_back(std::move(parcel));
}

void MarkerCourier::set_out(NodeId broker, Route& route) {
  while (!route.waiting.empty() && route.trips < most_trips_to_a_broker) {
    std::vector<Parcel> parcels;
    while (!route.waiting.empty() && parcels.size() < most_markers_in_a_trip) {
      parcels.push_back(std::move(route.waiting.front()));
      route.waiting.pop_front();
    }
    ++route.trips;
    tasks_.spawn([this, broker, &route, parcels = std::move(parcels)]() mutable {
      make_trip(broker, std::move(parcels));
      --route.trips;
      // They have waited long enough for their leaders to have changed.
      for (Parcel& parcel : route.waiting) unsorted_.push_back(std::move(parcel));
      route.waiting.clear();
      changed_.notify();
    });
  }
}

void MarkerCourier::make_trip(NodeId broker, std::vector<Parcel> parcels) {
  const Result<MarkersResponse> response = call(broker, parcels);
  if (!response || response->receipts.size() != parcels.size()) {
    env_.probes.reached("a request for markers fails");
    const ErrorCode why = response ? ErrorCode::corrupt_message : response.code();
    for (Parcel& parcel : parcels) try_later(std::move(parcel), why);
    return;
  }
  for (std::size_t i = 0; i < parcels.size(); ++i) {
    take_receipt(std::move(parcels[i]), response->receipts[i]);
  }
}

Result<MarkersResponse> MarkerCourier::call(NodeId broker, const std::vector<Parcel>& parcels) {
  const PeerLink link = TRY(links_.to(broker));
  const BrokerImage* self = host_.image.broker(host_.peers.self());
  if (self == nullptr) return fail(ErrorCode::broker_not_available, "this broker is unregistered");

  MarkersRequest request{.sender = self->id, .serial = {self->epoch, ++requests_sent_}};
  request.orders.reserve(parcels.size());
  for (const Parcel& parcel : parcels) request.orders.push_back(parcel.order);
  return link.call(request, env_.clock.after(trip_timeout));
}

void MarkerCourier::take_receipt(Parcel parcel, const MarkerReceipt& receipt) {
  // Where the producer has moved on to a later epoch, nothing is left for this marker to end.
  if (receipt.error == ErrorCode::none || receipt.error == ErrorCode::invalid_producer_epoch) {
    return tick_off(parcel);
  }
  if (receipt.appended_at.known()) {
    env_.probes.reached("a marker is slow to commit");
    parcel.order.appended_at = receipt.appended_at;
  }
  try_later(std::move(parcel), receipt.error);
}

void MarkerCourier::try_later(Parcel parcel, ErrorCode why) {
  if (env_.clock.now() >= parcel.complain_at) {
    parcel.complain_at = env_.clock.after(between_complaints);
    env_.log.warning("the transaction of producer {} cannot end in {}, because of {}",
                     parcel.order.marker.producer, to_string(parcel.to), name_of(why));
  }
  if (failed_.empty()) retry_at_ = env_.clock.after(marker_retry_pause);
  failed_.push_back(std::move(parcel));
}

void MarkerCourier::tick_off(const Parcel& parcel) {
  const std::shared_ptr<MarkerErrand> errand = parcel.errand.lock();
  if (errand != nullptr && --errand->missing == 0) errand->on_done();
}

}  // namespace reprise
