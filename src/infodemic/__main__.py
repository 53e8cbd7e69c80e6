from infodemic.cli.main import main

main()
