reprise_library(world core_fiber)
