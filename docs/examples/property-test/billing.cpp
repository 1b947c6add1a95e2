#include "billing.hpp"

namespace billing {

using namespace std::chrono_literals;

void run(const reprise::Context& context, Commit commit, const std::function<bool()>& is_running) {
  reprise::Producer producer{context};
  reprise::Consumer consumer{context,
                             {{"group.id", "billing"},
                              {"auto.offset.reset", "earliest"},
                              {"enable.auto.commit", "false"},
                              {"session.timeout.ms", "6000"},
                              {"heartbeat.interval.ms", "1000"}}};
  consumer.subscribe({"orders"}).value();

  while (is_running()) {
    const std::vector<reprise::ConsumerRecord> orders = consumer.poll(500ms).value();
    if (orders.empty()) continue;
    // The bug: from here on nobody will be given these orders again, even if we die.
    if (commit == Commit::before_processing) consumer.commit().value();

    context.sleep_for(100ms);  // Stands for the work of pricing them.
    std::vector<reprise::PendingDelivery> invoices;
    invoices.reserve(orders.size());
    for (const reprise::ConsumerRecord& order : orders) {
      invoices.push_back(producer.send({.topic = "invoices", .key = order.key, .value = "due"}));
    }
    for (const reprise::PendingDelivery& invoice : invoices) invoice.value();

    if (commit == Commit::after_processing) consumer.commit().value();
  }
}

}  // namespace billing
