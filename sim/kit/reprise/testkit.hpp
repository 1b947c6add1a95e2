// The whole test kit. Link Reprise::testkit; docs/test-kit.md is its manual.
#pragma once

#include <reprise/cluster.hpp>
#include <reprise/matchers.hpp>
#include <reprise/properties.hpp>
