from lsqbench.cli.app import main

main()
