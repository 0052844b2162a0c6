"""The files that a fit leaves behind. The command line is their interface."""
