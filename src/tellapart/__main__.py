from tellapart.cli import main

main()
