"""The `iris-batch` command. Each subcommand is a module, whose docstring is its line of help."""
