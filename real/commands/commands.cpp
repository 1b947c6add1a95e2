#include "real/commands/commands.hpp"

namespace reprise::cli {

std::vector<Command> operator_commands() {
  return {topic_command(),
          produce_command(),
          consume_command(),
          group_command(),
          cluster_command(),
          user_command(),
          acl_command(),
          quota_command(),
          command_family("log", "Read a data folder offline, changing nothing",
                         {log_dump_command(), log_verify_command()})};
}

}  // namespace reprise::cli
