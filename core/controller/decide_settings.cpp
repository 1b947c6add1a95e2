#include "core/controller/decide.hpp"
#include "core/controller/draft.hpp"
#include "core/metadata/topic_settings.hpp"

namespace reprise {
namespace {

SettingValues edited(SettingValues values, const SettingEdits& edits) {
  if (edits.replace_all) values.clear();
  for (const auto& [name, value] : edits.values) {
    if (value) {
      values[name] = *value;
    } else {
      values.erase(name);
    }
  }
  return values;
}

}  // namespace

Result<Decision> judge(const Grounds& grounds, const EditTopicSettings& change) {
  const TopicImage& topic = *TRY(topic_named(grounds.image, change.topic));
  const SettingValues values = edited(topic.settings, change.edits);
  TRY(check_topic_values(values));
  if (values == topic.settings) return Decision{};

  Draft draft{grounds};
  draft.add(TopicSettingsReplaced{topic.id, as_list(values)});
  draft.revise_topic(topic);
  return draft.finish();
}

Result<Decision> judge(const Grounds& grounds, const EditBrokerSettings& change) {
  if (change.broker != NodeId{} && grounds.image.broker(change.broker) == nullptr) {
    return fail(ErrorCode::invalid_request, "there is no broker {}", change.broker);
  }
  const SettingValues& current = grounds.image.broker_settings(change.broker);
  const SettingValues values = edited(current, change.edits);
  TRY(check_dynamic_broker_values(values));
  if (values == current) return Decision{};

  Draft draft{grounds};
  draft.add(BrokerSettingsReplaced{change.broker, as_list(values)});
  draft.revise_all();
  return draft.finish();
}

Decision review_settings(const Grounds& grounds) {
  Draft draft{grounds};
  draft.revise_all();
  return draft.finish();
}

}  // namespace reprise
