// Every API that net/wire describes.
#pragma once

#include "net/wire/alter_configs.hpp"
#include "net/wire/api_versions.hpp"
#include "net/wire/create_partitions.hpp"
#include "net/wire/create_topics.hpp"
#include "net/wire/delete_records.hpp"
#include "net/wire/delete_topics.hpp"
#include "net/wire/describe_cluster.hpp"
#include "net/wire/describe_configs.hpp"
#include "net/wire/fetch.hpp"
#include "net/wire/find_coordinator.hpp"
#include "net/wire/incremental_alter_configs.hpp"
#include "net/wire/init_producer_id.hpp"
#include "net/wire/list_offsets.hpp"
#include "net/wire/metadata.hpp"
#include "net/wire/offset_for_leader_epoch.hpp"
#include "net/wire/produce.hpp"
