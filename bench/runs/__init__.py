"""A run: its spec, its execution, the journal that lets it resume, and the commands that replay it."""
