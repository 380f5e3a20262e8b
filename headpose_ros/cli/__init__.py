"""The `headpose` command, one file a subcommand."""
