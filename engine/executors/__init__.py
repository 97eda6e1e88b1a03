"""Where tasks run: on threads or in processes, behind one small interface."""
