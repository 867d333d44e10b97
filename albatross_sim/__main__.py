from albatross_sim.cli.app import main

main()
