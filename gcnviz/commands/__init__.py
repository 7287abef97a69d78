"""The subcommands. Each imports what it needs when run, so that --help stays instant."""
