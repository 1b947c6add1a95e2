reprise_test(runtime real_runtime sim_world)
