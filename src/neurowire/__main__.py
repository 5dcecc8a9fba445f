from neurowire.cli.app import main

main()
