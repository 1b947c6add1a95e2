#pragma once

#include <boost/intrusive/list.hpp>

#include "core/env/tasks.hpp"

namespace reprise {

class Signal;

// While this lives, the signal wakes the task. Either may be destroyed first.
class Watch : public boost::intrusive::list_base_hook<
                  boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  Watch(Signal& signal, Task& task);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

 private:
  friend Signal;
  Task& task_;
};

// Says that some state has changed. It remembers nothing: waiters look at the state itself.
class Signal {
 public:
  void notify() {
    for (Watch& watch : watches_) watch.task_.wake();
  }

 private:
  friend Watch;
  boost::intrusive::list<Watch, boost::intrusive::constant_time_size<false>> watches_;
};

}  // namespace reprise
