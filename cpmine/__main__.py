from cpmine.cli import main

main()
