#pragma once

#include <functional>

#include "core/group/group.hpp"
#include "core/txn/transactions.hpp"

namespace reprise {

// The groups that one broker coordinates, and their offsets.
class Groups {
 public:
  // A change is refused at once while nothing could be committed.
  enum class Intent { look, change };

  Groups(const CoordinatorHost& host, const GroupSettings& settings, Transactions& transactions);

  void on_metadata(bool topics_changed);

  const GroupHost& host() const { return group_host_; }

  // Calls `event(Group*, GroupStep&)`, which returns a Result and must not wait. The group is null
  // if there is none; a successor in the step creates it. Whatever the event returns, the step is
  // carried out, and this returns once all that the group has written is committed.
  template <class Event>
  auto visit(const std::string& id, Intent intent, Event event)
      -> std::invoke_result_t<Event, Group*, GroupStep&> {
    std::optional<std::invoke_result_t<Event, Group*, GroupStep&>> answer;
    TRY(run(id, intent,
            [&](Group* group, GroupStep& step) { answer.emplace(event(group, step)); }));
    return std::move(*answer);
  }

 private:
  Result<void> run(const std::string& id, Intent intent,
                   const std::function<void(Group*, GroupStep&)>& event);

  const GroupSettings settings_;
  const GroupHost group_host_;
};

}  // namespace reprise
