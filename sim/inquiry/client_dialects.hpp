// What real client libraries call their settings, and what they assume, in the terms of the
// simulator's own client.
#pragma once

#include "sim/inquiry/question.hpp"

namespace reprise::sim {

// Each adds the names that it cannot model to `unmodelled`.
Result<ProducerPlan> model_producer(const Question& question, std::vector<std::string>& unmodelled);
Result<ConsumerPlan> model_consumer(const Question& question, std::vector<std::string>& unmodelled);

}  // namespace reprise::sim
