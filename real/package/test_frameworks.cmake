# Only the test kit's headers need these, so the client can be had without them. They are global,
# because with FetchContent the kit is linked in another directory than this.
if(NOT TARGET GTest::gmock)
  find_package(GTest QUIET GLOBAL)
endif()
if(NOT TARGET rapidcheck)
  find_package(rapidcheck QUIET GLOBAL)
endif()
