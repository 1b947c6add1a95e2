// The whole client. Link Reprise::client; docs/client.md is its manual.
#pragma once

#include <reprise/admin.hpp>
#include <reprise/consumer.hpp>
#include <reprise/producer.hpp>
