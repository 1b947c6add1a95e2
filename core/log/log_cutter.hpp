// How a Log loses its tail, or all that it holds. The order is always the same: the log changes in
// memory, a checkpoint records that, and only then are files cut or removed. For the checkpoint
// must never promise more than the files hold, and the journal must forget the tail, or recovery
// would put it back. Logs that are cut together share that checkpoint.
//
// A crash after it may leave some of a tail in place, as if the cut had been at a later offset. The
// files of a log that starts afresh could pass for its new tail, so there the checkpoint declares
// them void, and a second one takes that back when they are gone. So it is with a damaged tail, in
// which recovery could not tell a rotten epoch from a new one.
#pragma once

#include <functional>

#include "core/log/log.hpp"

namespace reprise {

class LogCutter {
 public:
  using Job = std::function<Result<void>(LogCutter&)>;

  // After any earlier job, and in a task of the Committer's: a caller that is cancelled leaves no
  // cut half done.
  static Result<void> run(Log& log, Job job);

  Result<void> truncate(Offset offset);
  Result<void> restart_at(const LogOrigin& origin);
  Result<void> salvage();

 private:
  // What a log will end with.
  struct Stump {
    std::shared_ptr<Segment> segment;
    Producers producers;
  };

  explicit LogCutter(Log& log) : env_(log.env_), log_(log) {}

  Result<void> conclude(const Result<void>& outcome);
  Result<Stump> stump_at_base(Segment& segment);
  Result<Stump> stump_below(Offset offset);
  Result<void> cut_to(Stump stump);
  Result<void> start_afresh(const LogOrigin& origin);
  Result<void> drop_damage();
  void reopen();

  Result<void> wait_for_committer();
  void replace_tail(std::shared_ptr<Segment> last, Offset from);
  Result<void> save();
  Result<void> change_files(const std::function<Result<void>()>& change);

  const Env& env_;
  Log& log_;
};

}  // namespace reprise
