// Small jobs that a client does from start to finish.
#pragma once

#include <vector>

#include "net/client/admin.hpp"
#include "net/client/delivery.hpp"

namespace reprise::sim {

struct WholeLog {
  Offset start;
  std::vector<Record> records;
};

// Reads a partition from its start to its end, and begins again if retention overtakes it.
Result<WholeLog> read_whole_log(const Env& env, SettingValues config,
                                const TopicPartition& partition, Instant deadline);

// Writes one record through a new producer with these settings.
Result<Offset> write_one(const Env& env, const SettingValues& config,
                         client::ProducerRecord record);

}  // namespace reprise::sim
