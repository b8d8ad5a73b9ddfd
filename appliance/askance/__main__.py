from askance._cli import main

main()
