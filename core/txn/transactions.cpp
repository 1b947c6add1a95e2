#include "core/txn/transactions.hpp"

#include <algorithm>

#include "core/ledger/internal_topics.hpp"
#include "core/replica/replica_transactions.hpp"
#include "core/txn/marker_desk.hpp"
#include "core/txn/txn_shard.hpp"

namespace reprise {
namespace {

constexpr std::chrono::milliseconds vouch_timeout{3000};
// The marker of the producer's last transaction often lands during the first.
constexpr int most_questions_for_a_voucher = 3;

Result<void> check_transactional_id(const std::string& id) {
  if (!id.empty()) return {};
  return fail(ErrorCode::invalid_request, "the transactional id is empty");
}

// A producer is to hear of its own faults, and to try again after any other.
Error for_a_writer(const Error& error) {
  switch (error.code) {
    case ErrorCode::producer_fenced:
      return {ErrorCode::invalid_producer_epoch, error.message};
    case ErrorCode::invalid_producer_id_mapping:
    case ErrorCode::transaction_abortable:
    case ErrorCode::concurrent_transactions:
      return error;
    default:
      return fail(ErrorCode::coordinator_not_available,
                  "the transaction's coordinator gives no word: {}", error.message);
  }
}

std::vector<Voucher> blank_vouchers(std::span<const Replica* const> replicas) {
  std::vector<Voucher> vouchers;
  vouchers.reserve(replicas.size());
  for (const Replica* replica : replicas) vouchers.push_back(replica->blank_voucher());
  return vouchers;
}

}  // namespace

struct Transactions::Parts {
  Parts(const CoordinatorHost& host, const TxnSettings& settings)
      : links(host.peers, host.image),
        desk(host),
        courier(host, links),
        allotment(host.env.log, TxnSettings::max_bytes_name, settings.max_bytes),
        shards(host, transactions_topic, [this, &host, &settings](std::shared_ptr<Ledger> ledger) {
          return std::make_shared<TxnShard>(host, settings, courier, allotment, std::move(ledger));
        }) {}

  BrokerLinks links;
  MarkerDesk desk;
  MarkerCourier courier;
  Allotment allotment;
  Shards shards;
};

Transactions::Transactions(const CoordinatorHost& host, const TxnSettings& settings)
    : host_(host), settings_(settings), parts_(std::make_unique<Parts>(host_, settings_)) {
  host_.peers.serve<VouchRequest>([this](const VouchRequest& request) { return answer(request); });
  host_.peers.serve<MarkersRequest>(
      [this](const MarkersRequest& request) { return parts_->desk.take(request); });
}

Transactions::~Transactions() = default;

void Transactions::on_metadata(bool topics_changed) {
  parts_->shards.on_metadata(topics_changed);
  parts_->courier.on_metadata();
}

Result<std::optional<Voucher>> Transactions::vouch(const Replica& replica,
                                                   const TxnProducer& producer,
                                                   TxnProtocol protocol) {
  if (!replica.needs_voucher(producer.id, producer.epoch)) return std::nullopt;
  const Replica* const only[] = {&replica};
  return TRY(vouch(only, producer, protocol)).front();
}

Result<std::vector<Voucher>> Transactions::vouch(std::span<const Replica* const> replicas,
                                                 const TxnProducer& producer,
                                                 TxnProtocol protocol) {
  TRY(check_transactional_id(producer.transactional_id));
  const bool is_guarded = host_.env.safeguards.guard_against(Safeguard::hanging_transaction);
  if (protocol == TxnProtocol::first && !is_guarded) return blank_vouchers(replicas);

  VouchRequest request{.producer = producer, .protocol = protocol};
  request.partitions.reserve(replicas.size());
  for (const Replica* replica : replicas) request.partitions.push_back(replica->id());

  for (int asked = 0; asked < most_questions_for_a_voucher; ++asked) {
    std::vector<Voucher> vouchers = blank_vouchers(replicas);
    const Result<VouchResponse> response = ask_coordinator(request);
    if (!response) return for_a_writer(response.error());

    bool is_void = false;
    for (std::size_t i = 0; i < replicas.size(); ++i) {
      const ProducerState* known = replicas[i]->log()->producers().find(producer.id);
      if (is_deposed(response->coordinator_epoch, known)) {
        host_.env.probes.reached("a deposed coordinator vouches for a write");
        return fail(ErrorCode::coordinator_not_available, "the coordinator has changed");
      }
      is_void = is_void || has_marker_since(vouchers[i], known);
    }
    if (!is_void) return vouchers;
  }
  return fail(ErrorCode::concurrent_transactions, "the producer's markers are still arriving");
}

Result<VouchResponse> Transactions::ask_coordinator(const VouchRequest& request) {
  const BrokerImage* coordinator =
      TRY(coordinator_of(host_.image, transactions_topic, request.producer.transactional_id));
  const PeerLink link = TRY(parts_->links.to(coordinator->id));
  return link.call(request, host_.env.clock.after(vouch_timeout));
}

// A topic is enlisted by name. Unless we know it by its id too, we might go on to learn that an
// earlier topic of that name was deleted, and send no marker.
Result<VouchResponse> Transactions::answer(const VouchRequest& request) {
  std::vector<TopicPartition> names;
  names.reserve(request.partitions.size());
  for (const PartitionId& partition : request.partitions) {
    if (host_.image.partition(partition) == nullptr) {
      return fail(ErrorCode::unknown_topic_id, "it has not heard of the partition");
    }
    names.push_back({host_.image.topic(partition.topic)->name, partition.index});
  }
  return TRY(shard_of(request.producer.transactional_id))
      ->vouch(request.producer, names, request.protocol);
}

Result<ProducerIdentity> Transactions::init_producer(const TxnProducer& claimed,
                                                     std::chrono::milliseconds timeout) {
  TRY(check_transactional_id(claimed.transactional_id));
  if (timeout.count() <= 0 || timeout > settings_.max_timeout) {
    return fail(ErrorCode::invalid_transaction_timeout, "the timeout is not from 1 to {} ms",
                settings_.max_timeout.count());
  }
  return TRY(shard_of(claimed.transactional_id))->init(claimed, timeout);
}

Result<void> Transactions::enlist(const TxnProducer& producer,
                                  std::span<const TopicPartition> partitions) {
  return TRY(shard_of(producer.transactional_id))->enlist(producer, partitions);
}

Result<std::set<TopicPartition>> Transactions::enlisted(const TxnProducer& producer) {
  return TRY(shard_of(producer.transactional_id))->enlisted(producer);
}

Result<ProducerIdentity> Transactions::end(const TxnProducer& producer, bool commit,
                                           TxnProtocol protocol) {
  return TRY(shard_of(producer.transactional_id))->end(producer, commit, protocol);
}

Result<Transaction> Transactions::describe(const std::string& transactional_id) {
  return TRY(shard_of(transactional_id))->describe(transactional_id);
}

Result<void> Transactions::for_each(
    const std::function<void(const std::string&, const Transaction&)>& visit) {
  const std::vector<std::shared_ptr<Shard>> shards = TRY(parts_->shards.all());
  for (const std::shared_ptr<Shard>& shard : shards) static_cast<TxnShard&>(*shard).for_each(visit);
  return {};
}

Result<std::shared_ptr<TxnShard>> Transactions::shard_of(const std::string& transactional_id) {
  TRY(check_transactional_id(transactional_id));
  return parts_->shards.find<TxnShard>(transactional_id);
}

}  // namespace reprise
