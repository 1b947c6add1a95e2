// The commands that work on a cluster or on its files.
#pragma once

#include <vector>

#include "real/commands/command.hpp"

namespace reprise::cli {

std::vector<Command> operator_commands();

Command topic_command();
Command produce_command();
Command consume_command();
Command group_command();
Command cluster_command();
Command user_command();
Command acl_command();
Command quota_command();

// Parts of `cluster`.
Command cluster_rebalance_command();
Command cluster_decommission_command();
Command cluster_moves_command();
Command cluster_voters_command();
Command cluster_local_command();

// Parts of `log`.
Command log_dump_command();
Command log_verify_command();

// `outline` gives the whole program, with no actions.
Command completion_command(std::function<Command()> outline);

}  // namespace reprise::cli
