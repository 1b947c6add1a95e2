reprise_test(world sim_world)
