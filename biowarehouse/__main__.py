from biowarehouse.cli import main

main(prog_name="biowarehouse")
