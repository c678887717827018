from mules_league.cli import main

main()
