"""The tools. Each gesture is a generator that starts with a press and is sent the pointer's later events."""
