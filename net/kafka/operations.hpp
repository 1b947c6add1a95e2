#pragma once

#include <cstdint>
#include <initializer_list>

namespace reprise::kafka {

// What an ACL may allow, numbered as on the wire.
enum class Operation : std::uint8_t {
  read = 3,
  write = 4,
  create = 5,
  remove = 6,
  alter = 7,
  describe = 8,
  cluster_action = 9,
  describe_configs = 10,
  alter_configs = 11,
  idempotent_write = 12,
};

constexpr std::int32_t operation_bits(std::initializer_list<Operation> operations) {
  std::int32_t bits = 0;
  for (const Operation operation : operations) bits |= 1 << static_cast<int>(operation);
  return bits;
}

// With no authorizer, everybody may do everything.
constexpr std::int32_t all_topic_operations = operation_bits(
    {Operation::read, Operation::write, Operation::create, Operation::remove, Operation::alter,
     Operation::describe, Operation::describe_configs, Operation::alter_configs});
constexpr std::int32_t all_group_operations =
    operation_bits({Operation::read, Operation::remove, Operation::describe,
                    Operation::describe_configs, Operation::alter_configs});
constexpr std::int32_t all_cluster_operations = operation_bits(
    {Operation::create, Operation::alter, Operation::describe, Operation::cluster_action,
     Operation::describe_configs, Operation::alter_configs, Operation::idempotent_write});

}  // namespace reprise::kafka
