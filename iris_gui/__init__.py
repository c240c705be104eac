"""The window: it shows state and turns gestures into edits. All computation is in `iris_core`."""
