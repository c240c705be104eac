"""Everything that a menu offers. Importing a module adds its commands to the table, in the menus' order."""

from importlib import import_module

for _module in (
    "file",
    "edit",
    "hints",
    "tools",
    "review",
    "vocabulary",
    "learning",
    "methods",
    "sequences",
    "audit",
    "team",
    "go",
    "view",
    "help",
):
    import_module(f"{__name__}.{_module}")
