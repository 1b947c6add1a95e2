// The JSON that is posted to the console. What is wrong with it is an invalid_request that names
// the member. A 64-bit number may come as a string, because JavaScript cannot hold it otherwise.
#pragma once

#include <string>
#include <string_view>

#include "net/admin/offset_reset.hpp"
#include "net/admin/settings.hpp"
#include "net/client/admin.hpp"
#include "net/client/delivery.hpp"
#include "net/console/search.hpp"

namespace reprise::console {

struct Credentials {
  std::string user;
  std::string password;
};

struct ResetWish {
  std::string group;
  std::vector<admin::ResetTopic> topics;
  admin::ResetTarget target;
};

struct SettingsWish {
  std::string topic;
  admin::SettingChanges changes;
};

Result<Credentials> read_credentials(std::string_view body);
Result<client::NewTopic> read_new_topic(std::string_view body);
Result<SettingsWish> read_settings_wish(std::string_view body);
Result<Search> read_search(std::string_view body);
Result<client::ProducerRecord> read_new_record(std::string_view body);
Result<ResetWish> read_reset_wish(std::string_view body);
Result<admin::ResetPlan> read_reset_plan(std::string_view body);

}  // namespace reprise::console
