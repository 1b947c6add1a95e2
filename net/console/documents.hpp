// The JSON that the console answers with. Offsets and timestamps are strings, because JavaScript's
// numbers cannot hold 64 bits, and null where they are unknown.
#pragma once

#include <span>
#include <string>

#include "net/admin/groups.hpp"
#include "net/admin/health.hpp"
#include "net/admin/offset_reset.hpp"
#include "net/admin/settings.hpp"
#include "net/client/delivery.hpp"
#include "net/console/search.hpp"
#include "net/console/visits.hpp"

namespace reprise::console {

std::string error_document(const Error& error);
// The visit is null for one who has yet to sign in.
std::string session_document(const Entrance& entrance, const Visit* visit, bool is_simulated);
std::string cluster_document(const admin::Health& health);
std::string topics_document(std::span<const admin::TopicView> topics);
std::string topic_document(const admin::TopicView& topic);
std::string settings_document(std::span<const admin::SettingView> settings);
std::string findings_document(const Findings& findings);
std::string delivery_document(const client::Delivery& delivery);
std::string groups_document(std::span<const admin::GroupView> groups);
std::string group_document(const admin::GroupView& group);
std::string plan_document(const admin::ResetPlan& plan);

}  // namespace reprise::console
