#include "billing.hpp"

#include <reprise/testkit.hpp>

namespace kit = reprise::testkit;

void every_order_is_invoiced(billing::Commit commit) {
  const kit::Plan plan = *kit::under_faults({.topics = {{"orders", 2}, {"invoices"}},
                                             .feeds = {{.topic = "orders", .rate = 20}},
                                             .group = "billing"});
  const kit::Outcome outcome = kit::run(plan, [&](kit::App& app) {
    billing::run(app.context(), commit, [&] { return app.is_running(); });
  });
  kit::require(outcome, kit::delivers_at_least_once("orders", "invoices"));
}

RC_GTEST_PROP(Billing, EveryOrderIsInvoiced, ()) {
  every_order_is_invoiced(billing::Commit::after_processing);
}

RC_GTEST_PROP(HastyBilling, EveryOrderIsInvoiced, ()) {
  every_order_is_invoiced(billing::Commit::before_processing);
}
